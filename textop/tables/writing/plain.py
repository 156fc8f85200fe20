"""Columns of any type, as the values that a text file or a sheet can hold."""

import json
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from textop.tables.cells import STRING, Column, blank_out
from textop.tables.conversion import convert


def as_strings(column: Column) -> Column:
    if pa.types.is_nested(column.type):
        return pa.array([None if v is None else as_json(v) for v in column.to_pylist()], STRING)
    return convert(column, "text", "")


def plain_rows(batch: pa.Table) -> Iterator[tuple[object, ...]]:
    """Rows of finite numbers, booleans, strings and None."""

    def plain(column: Column) -> Column:
        if pa.types.is_floating(column.type):
            # By way of its shortest spelling, a float32 0.1 doesn't become 0.10000000149.
            numbers = column.cast(STRING).cast(pa.float64())
            return blank_out(numbers, pc.invert(pc.is_finite(numbers)))
        is_plain = pa.types.is_integer(column.type) or column.type == pa.bool_()
        return column if is_plain else as_strings(column)

    return zip(*(plain(column).to_pylist() for column in batch.columns), strict=True)


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
