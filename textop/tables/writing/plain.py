"""Columns of any type, as the values that a text file, a sheet or a DataFrame can hold."""

import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from textop.tables.values.cells import STRING, Column, blank_out
from textop.tables.values.conversion import convert

if TYPE_CHECKING:
    import pandas as pd


def as_frame(batches: Iterable[pa.Table], index: Any = None) -> "pd.DataFrame":
    """With the `index` of the DataFrame that the rows came from, the two align."""
    import pandas as pd

    table = pa.concat_tables(batches)
    # With a gap, pandas would round long identifiers to floats.
    gapped = {c.type for c in table.columns if c.null_count and pa.types.is_integer(c.type)}
    frame = table.to_pandas(types_mapper={kind: pd.ArrowDtype(kind) for kind in gapped}.get)
    return frame if index is None else frame.set_axis(index)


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
