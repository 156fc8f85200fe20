"""A column of any type, as the type that a field needs."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, Literal

import pyarrow as pa
import pyarrow.compute as pc

from textop.common.outputs import printable
from textop.errors import DataError
from textop.schema.spelling import spell
from textop.tables.values.arrays import as_text, to_arrow
from textop.tables.values.categories import to_booleans, to_categories, to_levels
from textop.tables.values.cells import STRING, BadCell, Column, Notation, blank_out, map_distinct
from textop.tables.values.labels import LIST_MARK, join_lists, to_labels
from textop.tables.values.numbers import shown_by_numbers, to_numbers
from textop.tables.values.times import shown_by_times, to_dates, to_times

ValueType = Literal[
    "text", "category", "level", "labels", "number", "boolean", "time", "date", "raw"
]
"""A category is respelt, as `1` for `1.0`. A level is a category as it is written.

A time puts rows in order, and so is in UTC. A date is the time on the clock.
"""
STRING_TYPES = ("text", "category", "level", "labels")
SPELT_TYPES = ("number", "time", "date")
"""Those that have a notation."""

MAX_TEXT_BYTES = 10_000_000  # scoring one such row can take a gigabyte


def _to_text(column: Column, notation: Notation) -> Column:
    texts = column if column.type == STRING else map_distinct(column, spell, STRING)
    if texts.nbytes > MAX_TEXT_BYTES:
        too_long = pc.index(pc.greater(pc.binary_length(texts), MAX_TEXT_BYTES), True).as_py()
        if too_long >= 0:
            problem = f"is over the limit of {MAX_TEXT_BYTES // 10**6} MB. Shorten or split it."
            raise BadCell(too_long, texts[too_long], problem)
    return texts


_READERS: dict[str, Callable[[Column, Notation], Column]] = {
    "text": _to_text,
    "category": to_categories,
    "level": to_levels,
    "number": to_numbers,
    "boolean": to_booleans,
    "time": to_times,
    "date": to_dates,
    "labels": to_labels,
    "raw": lambda column, _: column,
}


def convert(column: Any, value_type: ValueType, field_name: str) -> Column:
    """A list, array, Series or one-column table as an Arrow column, with null for missing.

    Text and categories are large_string, numbers and times float64, and booleans bool.
    A raw column keeps its type.

    >>> convert([1.0, None, " b "], "category", "grade").to_pylist()
    ['1', None, 'b']
    """
    with naming(field_name):
        cells = as_cells(column, value_type, field_name)
        return as_values(*shown_by(cells, value_type, {"usual": "."}), value_type)


def as_cells(column: Any, value_type: ValueType, field_name: str) -> Column:
    """In Arrow, but with numbers and times still as they are spelt."""
    column = join_lists(column) if value_type == "labels" else column
    array = to_arrow(column, field_name, of_numbers=value_type == "number")
    if value_type == "raw":
        return array
    if pa.types.is_decimal(array.type) and value_type not in STRING_TYPES:
        return array.cast(STRING).cast(pa.float64())
    if array.type == pa.float32() and value_type != "number":
        array = array.cast(STRING).cast(pa.float64())  # 0.1, and not 0.10000000149011612
    return _simplified(array)


def shown_by(cells: Column, value_type: ValueType, known: Notation) -> tuple[Column, Notation]:
    """The cells, perhaps read already; and their field's notation, with what they add to it."""
    learn = shown_by_numbers if value_type == "number" else shown_by_times
    return (
        learn(cells, known)
        if value_type in SPELT_TYPES and cells.type == STRING
        else (cells, known)
    )


def as_values(cells: Column, notation: Notation, value_type: ValueType) -> Column:
    return _READERS[value_type](cells, notation)


@contextmanager
def naming(field_name: str, first_row: int = 1) -> Iterator[None]:
    """Give a bad cell its field and its row."""
    try:
        yield
    except BadCell as cell:
        row = first_row + cell.index
        message = printable(f"{field_name}, row {row:,}: {cell.problem}")
        raise DataError(message, field=field_name, row=row) from None


def _simplified(column: Column) -> Column:
    """Arrow's many types as a few: large_string, float64 without NaN, integers, bool and times."""
    kind = column.type
    if kind == STRING or pa.types.is_integer(kind) or kind == pa.bool_():
        return column
    if pa.types.is_floating(kind):
        numbers = column if kind == pa.float64() else column.cast(pa.float64())
        return blank_out(numbers, pc.is_nan(numbers))
    if pa.types.is_temporal(kind):
        return column
    if pa.types.is_decimal(kind):
        return map_distinct(column, spell, STRING)
    if pa.types.is_dictionary(kind):
        whole = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
        return _simplified(whole.dictionary).take(whole.indices)
    if not isinstance(kind, pa.BaseExtensionType):
        with suppress(pa.ArrowException):
            return column.cast(STRING)
    return pa.array([as_text(cell, at) for at, cell in enumerate(column.to_pylist())], STRING)


def text_fields(types: Mapping[str, ValueType]) -> list[str]:
    """The fields that are read as free text, whatever their opTypes."""
    return [name for name, value_type in types.items() if value_type == "text"]


def as_written(column: Column, value_type: ValueType) -> Column:
    """A converted column as a person would read it."""
    if value_type == "date":
        return column.cast(pa.int64(), safe=False).cast(pa.timestamp("s"))
    if value_type == "labels":
        return pc.replace_substring(pc.utf8_trim(column, LIST_MARK), LIST_MARK, ", ")
    return column
