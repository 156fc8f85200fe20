"""What the readers of numbers, times and booleans have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

Column: TypeAlias = pa.Array | pa.ChunkedArray

STRING = pa.large_string()
_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}

# In a text or a category these stay words.
MISSING_WORDS = {"", "-", "–", "—", ".", "?", "na", "n/a", "#n/a", "<na>", "nan", "none", "null"}


@dataclass(frozen=True)
class Notation:
    """How a table spells numbers and dates, as far as that is known."""

    decimal: str | None = None
    """The decimal mark, if the user gave it."""
    decimal_seen: str | None = None
    """The decimal mark that the table's first rows show."""
    expects_point: bool = True
    """Whether 1.234 is a fraction when nothing shows the decimal mark."""
    date_order: Literal["dmy", "mdy"] | None = None

    @property
    def mark(self) -> str | None:
        return self.decimal or self.decimal_seen


class BadCell(Exception):
    """A cell that can't be read. The caller knows its field, and where its batch starts."""

    def __init__(self, index: int, value: object, problem: str) -> None:
        self.index = index
        self.problem = f"{quoted(value)} {problem}"


def quoted(value: object) -> str:
    """A value, short enough for a message."""
    text = str(value)
    return f'"{text[:60]}{"..." if text[60:] else ""}"'


def refuse(where: Column, column: Column, problem: str) -> None:
    """Raise for the first cell of `column` at which `where` is true, if there is one."""
    if anywhere(where):
        index = pc.index(where, True).as_py()
        raise BadCell(index, column[index].as_py(), problem)


def anywhere(mask: Column) -> bool:
    return bool(pc.any(mask).as_py())


def matches(strings: Column, pattern: str) -> Column:
    """Whether the whole of each cell fits an RE2 pattern."""
    return pc.match_substring_regex(strings, f"^(?:{pattern})$")


def blank_out(column: Column, where: Column) -> Column:
    return pc.if_else(where, None, column) if anywhere(where) else column


def without_missing_words(strings: Column) -> Column:
    """Trimmed cells, with null for "NA" and its like."""
    trimmed = pc.utf8_trim_whitespace(strings)
    return blank_out(trimmed, pc.is_in(pc.ascii_lower(trimmed), pa.array(MISSING_WORDS, STRING)))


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
