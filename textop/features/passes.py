"""Learning from a table that is only ever seen a chunk at a time.

A fit is a generator: it yields a `Pass`, and is sent that pass's summary of the whole table.
So the same fit runs over a file or a cluster, and many fields share each reading of the rows.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

import pyarrow as pa

Result = TypeVar("Result")

ROW = "textop_row"
"""The column of a chunk that holds each row's position in the whole table."""


class Pass(NamedTuple):
    """One reading of every chunk. Both functions may be sent to other processes."""

    summarize: Callable[[pa.Table], Any]
    merge: Callable[[Sequence[Any]], Any]
    """Several summaries as one, which may be merged again."""


Passes: TypeAlias = Generator[Pass, Any, Result]


def complete(fit: Passes[Result], run: Callable[[Pass], Any]) -> Result:
    """Run each pass that the fit asks for, and give its result."""
    summary = None
    while True:
        try:
            wanted = fit.send(summary)
        except StopIteration as end:
            return end.value
        summary = run(wanted)


def together(fits: Sequence[Passes[Any]]) -> Passes[list[Any]]:
    """Several fits in as many passes as the longest needs."""
    results: list[Any] = [None] * len(fits)
    summaries: dict[int, Any] = dict.fromkeys(range(len(fits)))
    while True:
        wanted = {}
        for at in list(summaries):
            try:
                wanted[at] = fits[at].send(summaries.pop(at))
            except StopIteration as end:
                results[at] = end.value
        if not wanted:
            return results
        distinct = list(dict.fromkeys(wanted.values()))
        joint = Pass(partial(_summarize_each, distinct), partial(_merge_each, distinct))
        found = dict(zip(distinct, (yield joint), strict=True))
        summaries = {at: found[one] for at, one in wanted.items()}


def _summarize_each(passes: Sequence[Pass], chunk: pa.Table) -> list[Any]:
    return [one.summarize(chunk) for one in passes]


def _merge_each(passes: Sequence[Pass], summaries: Sequence[list[Any]]) -> list[Any]:
    by_pass = zip(*summaries, strict=True)
    return [one.merge(parts) for one, parts in zip(passes, by_pass, strict=True)]


def distinct_values(values_of: Callable[[pa.Table], Any]) -> Pass:
    """The pass that gathers the distinct values of an array made from each chunk."""
    return Pass(
        lambda chunk: values_of(chunk).unique(), lambda parts: pa.chunked_array(parts).unique()
    )
