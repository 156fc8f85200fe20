"""What the readers of numbers, times and booleans have in common."""

from collections.abc import Callable
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from textop.schema.spelling import MISSING_WORDS

Column: TypeAlias = pa.Array | pa.ChunkedArray

STRING = pa.large_string()
_MISSING_WORDS = pa.array(sorted(MISSING_WORDS), STRING)
_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}

Notation: TypeAlias = dict[str, str]
"""How a field is spelt, as far as is known: its `decimal` mark, `unit` and `dateOrder`.

Once nothing more can be learned, `usual` is the decimal mark to expect in such a table.
"""


class BadCell(Exception):
    """A cell that can't be read. The caller knows its field, and where its batch starts."""

    def __init__(self, index: int, value: object, problem: str) -> None:
        self.index = index
        self.problem = f"{quoted(value)} {problem}"


class Undecided(BadCell):
    """A cell has two readings, and its field's notation doesn't say which."""


def quoted(value: object) -> str:
    """A value, short enough for a message."""
    text = str(value)
    return f'"{text[:60]}{"..." if text[60:] else ""}"'


def refuse(where: Column, column: Column, problem: str, kind: type[BadCell] = BadCell) -> None:
    """Raise for the first cell of `column` at which `where` is true, if there is one."""
    if anywhere(where):
        index = pc.index(where, True).as_py()
        raise kind(index, column[index].as_py(), problem)


def anywhere(mask: Column) -> bool:
    return bool(pc.any(mask).as_py())


def first(column: Column, where: Column) -> Any:
    """The first value at which `where` is true, or None."""
    return column[pc.index(where, True).as_py()].as_py() if anywhere(where) else None


def matches(strings: Column, pattern: str) -> Column:
    """Whether the whole of each cell fits an RE2 pattern."""
    return pc.match_substring_regex(strings, f"^(?:{pattern})$")


def blank_out(column: Column, where: Column) -> Column:
    return pc.if_else(where, None, column) if anywhere(where) else column


def without_missing_words(strings: Column) -> Column:
    """Trimmed cells, with null for "NA" and its like."""
    trimmed = pc.utf8_trim_whitespace(strings)
    return blank_out(trimmed, pc.is_in(pc.utf8_lower(trimmed), _MISSING_WORDS))


def in_seconds(column: Column) -> Column:
    """Timestamps, times of day or durations as float64."""
    ticks = column.cast(pa.int64()).cast(pa.float64(), safe=False)
    return pc.divide(ticks, _PER_SECOND[column.type.unit])


def map_distinct(column: Column, read: Callable[[Any], Any], result: pa.DataType) -> Column:
    """`read` on each cell that isn't null, called once for each distinct value."""
    distinct = pc.unique(column)
    before = distinct.to_pylist()
    after = [None if value is None else read(value) for value in before]
    if column.type == result and after == before:
        return column
    return pa.array(after, result).take(pc.index_in(column, distinct))
