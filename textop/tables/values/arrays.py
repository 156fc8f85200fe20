"""Any column held in memory, as an Arrow array."""

import sys
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from textop.common.threads import POOL
from textop.errors import DataError
from textop.schema.spelling import spell
from textop.tables.values.cells import STRING, BadCell, Column

_SPANS = ("interval", "period")
_MIXED = (pa.ArrowException, TypeError, ValueError, OverflowError)


def to_arrow(column: Any, name: str, *, of_numbers: bool = False) -> Column:
    """The column in its own type, or as text if its cells have no type in common."""
    if isinstance(column, pa.Array | pa.ChunkedArray):
        return column
    if isinstance(column, list | tuple):
        return _from_cells(column, of_numbers)
    if isinstance(column, str | bytes | Mapping | Set) or not _is_iterable(column):
        raise DataError(
            f"{name}: expected a column of values, such as a list, not a {type(column).__name__}.",
            field=name,
        )
    if len(getattr(column, "shape", ())) > 1:
        return to_arrow(_only_column(column, name), name, of_numbers=of_numbers)
    if hasattr(type(column), "to_arrow") and str(column.dtype) != "Object":
        return column.to_arrow()
    if _holds_spans(column):
        column = sys.modules["pandas"].Categorical(column).rename_categories(str)
    if _has_own_type(column):
        with suppress(*_MIXED):
            return pa.array(column, from_pandas=True)
    return _from_cells(column.tolist() if hasattr(column, "tolist") else list(column), of_numbers)


def _is_iterable(column: Any) -> bool:
    is_sparse_matrix = hasattr(type(column), "nnz")
    is_array_like = bool(getattr(column, "shape", isinstance(column, Iterable)))
    return is_array_like and not is_sparse_matrix


def _has_own_type(column: Any) -> bool:
    """Arrow would cut NumPy's fixed-width strings at a NUL, and guess at mixed objects."""
    dtype = getattr(column, "dtype", None)
    if isinstance(dtype, np.dtype):
        return dtype.kind not in "OUST"
    return hasattr(dtype, "na_value")  # One of pandas's own.


def _holds_spans(column: Any) -> bool:
    """Whether it holds pandas's intervals, as from `cut`, or periods. Arrow can't spell them."""
    dtype = getattr(column, "dtype", None)
    return str(getattr(getattr(dtype, "categories", None), "dtype", dtype)).startswith(_SPANS)


def _only_column(table: Any, name: str) -> Any:
    if table.shape[1:] != (1,):
        raise DataError(f"{name}: expected one column, not the shape {table.shape}.", field=name)
    if isinstance(table, pa.Table | pa.RecordBatch):
        return table.column(0)
    if hasattr(table, "iloc"):
        return table.iloc[:, 0]
    return table.to_series() if hasattr(table, "to_series") else np.asarray(table)[:, 0]


def _from_cells(cells: list[Any] | tuple[Any, ...], of_numbers: bool) -> Column:
    if cells and isinstance(cells[0], str):
        with suppress(*_MIXED):
            return pa.array(cells, STRING, from_pandas=True, memory_pool=POOL)
    kinds = set(map(type, cells)) - {type(None)}
    # Given a mixture, Arrow would make True a number, or a time a date.
    if kinds <= {int, float} or (len(kinds) == 1 and not kinds & {list, tuple, dict}):
        with suppress(*_MIXED):
            return pa.array(cells, STRING if kinds == {str} else None, from_pandas=True)
    present = [None if _is_missing(cell) else cell for cell in cells]
    if len(set(map(type, present)) - {type(None)}) < len(kinds):
        return _from_cells(present, of_numbers)
    if of_numbers:
        present = [_without_mark(c) if isinstance(c, float | np.floating) else c for c in present]
    return pa.array([as_text(cell, index) for index, cell in enumerate(present)], STRING)


def _without_mark(number: float | np.floating) -> str:
    """1.234 as 1234e-3, which reads the same whatever decimal mark the cells around it use."""
    digits, _, exponent = f"{number:.17e}".partition("e")
    return f"{digits.replace('.', '')}e{int(exponent) - 17}" if exponent else digits


def _is_missing(cell: object) -> bool:
    if isinstance(cell, float | np.floating | np.datetime64):
        return bool(cell != cell)
    pandas = sys.modules.get("pandas")
    return cell is None or (pandas is not None and (cell is pandas.NA or cell is pandas.NaT))


def as_text(cell: object, index: int) -> str | None:
    """Any single value as valid text."""
    if cell is None:
        return None
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, list | tuple | Mapping | Set | np.ndarray):
        raise BadCell(index, type(cell).__name__, "is not a single value. Give one value a cell.")
    text = spell(cell.item() if isinstance(cell, np.number | np.bool_) else cell)
    # Half of a surrogate pair, as a cut-off emoji leaves, becomes U+FFFD.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
