"""Tables that are already in memory."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from textop.errors import DataError
from textop.schema.spelling import comparable
from textop.tables.conversion import ValueType
from textop.tables.source import BATCH_ROWS, Chunk, Source, column_names


class MemorySource(Source):
    """A pandas, Polars or Arrow table, or a dict of columns."""

    description = "in memory"

    def __init__(self, table: Any) -> None:
        self._table = table
        if isinstance(table, Mapping):
            self._keys, self._rows = list(table), _common_length(table)
        else:
            self._keys, self._rows = list(_headers(table)), len(table)
        self.columns = column_names(self._keys)

    def _column(self, position: int) -> Any:
        if isinstance(self._table, pa.Table):
            return self._table.column(position)
        return self._table[self._keys[position]]

    def _whole(self, positions: list[int]) -> Chunk:
        return Chunk([self._column(position) for position in positions], self._rows)

    def _chunks(self, positions: list[int]) -> Iterator[Chunk]:
        yield self._whole(positions)

    def read_if_under(self, size: int, wanted: Mapping[str, ValueType]) -> pa.Table:
        return self.read(wanted)  # it is held already

    def batches(self, wanted: Mapping[str, ValueType]) -> Iterator[pa.Table]:
        # Converted whole, a list of mixed cells has the same type in every batch.
        table = self.read(wanted)
        for start in range(0, max(self._rows, 1), BATCH_ROWS):
            yield table.slice(start, min(BATCH_ROWS, self._rows - start))


class RecordSource(MemorySource):
    """A list of rows, each a dict. A key that a row lacks is a missing value."""

    def __init__(self, records: Sequence[Any]) -> None:
        for row, record in enumerate(records, 1):
            if not isinstance(record, Mapping):
                kind = type(record).__name__
                raise DataError(f"Row {row:,} is a {kind}, not a dict of fields.", row=row)
        self._table, self._rows = records, len(records)
        self._keys = list({key: None for record in records for key in record})
        self.columns = column_names(self._keys)

    def _positions(self, wanted: Mapping[str, ValueType]) -> list[int]:
        # With no rows there are no keys, yet no field is lacking.
        return super()._positions(wanted) if self._rows else [0] * len(wanted)

    def _column(self, position: int) -> list[Any]:
        return cells_under(position, self._keys, self._table)


def cells_under(position: int, keys: list[Any], records: Sequence[Mapping[Any, Any]]) -> list[Any]:
    """Each row's value for one of `keys`, which some rows may spell in another case."""
    if not records:
        return []
    key = keys[position]
    cells = [record.get(key) for record in records]
    if lacking := [row for row, record in enumerate(records) if key not in record]:
        alike = [other for other in keys if comparable(str(other)) == comparable(str(key))]
        for row in lacking:
            cells[row] = next((records[row][k] for k in alike if k in records[row]), None)
    return cells


def _headers(table: Any) -> Any:
    return table.column_names if isinstance(table, pa.Table) else table.columns


def _common_length(columns: Mapping[Any, Any]) -> int:
    lengths: dict[int, Any] = {}
    for name, column in columns.items():
        if isinstance(column, str | bytes) or not hasattr(column, "__len__"):
            message = f"{name}: expected a column of values. Give a single row as [{{...}}]."
            raise DataError(message, field=str(name))
        lengths.setdefault(len(column), name)
    if len(lengths) > 1:
        sizes = ", ".join(f"{name} has {length:,}" for length, name in lengths.items())
        raise DataError(f"The columns must have the same number of rows, but {sizes}.")
    return next(iter(lengths), 0)
