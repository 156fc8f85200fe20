"""Learning from a table that is only ever seen a chunk at a time.

A fit is a generator: it yields a `Pass`, and is sent that pass's summary of the whole table.
So the same fit runs over a file or a cluster, and many fields share each reading of the rows.
"""

from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

import pyarrow as pa

from textop.common.generators import in_rounds

Result = TypeVar("Result")

ROW = "textop_row"
"""The column of a chunk that holds each row's position in the whole table."""


class Pass(NamedTuple):
    """One reading of every chunk. Both functions may be sent to other processes."""

    summarize: Callable[[pa.Table], Any]
    merge: Callable[[Sequence[Any]], Any]
    """Several summaries as one, which may be merged again."""


Passes: TypeAlias = Generator[Pass, Any, Result]


def together(fits: Sequence[Passes[Any]]) -> Passes[list[Any]]:
    """Several fits in as many passes as the longest needs."""

    def join(wanted: dict[int, Pass]) -> tuple[Pass, Callable[[Any], dict[int, Any]]]:
        distinct = list(dict.fromkeys(wanted.values()))
        joint = Pass(partial(_summarize_each, distinct), partial(_merge_each, distinct))
        return joint, lambda found: {at: found[distinct.index(one)] for at, one in wanted.items()}

    return in_rounds(fits, join)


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
