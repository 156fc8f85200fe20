"""Tables that are already in memory."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np
import pyarrow as pa

from textop.errors import DataError
from textop.schema.spelling import comparable
from textop.tables import margins
from textop.tables.source import Chunk, Source, column_names
from textop.tables.values.conversion import ValueType


class MemorySource(Source):
    """A pandas, Polars or Arrow table, or a dict of columns."""

    def __init__(self, table: Any, all_rows: bool, form: str = "in memory") -> None:
        super().__init__(form)
        self._table = table
        self._keys = list(
            table.column_names if isinstance(table, pa.Table) else getattr(table, "columns", table)
        )
        self._kept = range(_common_length(table) if isinstance(table, Mapping) else len(table))
        self.columns = column_names(self._keys)
        if not all_rows and len(self._kept) > 2 and len(self._keys) == len({*self._keys}) > 1:
            self._leave_out_margins()
        if hasattr(table, "iloc"):
            self.index = table.index[self._kept.start : self._kept.stop]

    def _leave_out_margins(self) -> None:
        columns, count = [self._table[key] for key in self._keys], len(self._kept)

        def rows(kept: range) -> list[Any]:
            parts = (_part(column, kept, count) for column in columns)
            lists = (p.to_pylist() if hasattr(p, "to_pylist") else list(p) for p in parts)
            return list(zip(*lists, strict=True))

        def total(at: int) -> float:
            return float(np.nansum(margins.numbers_in(columns[at])))

        self.skipped = margins.leading_rows(rows(self._kept[: margins.EDGE_ROWS]), total)
        kept = self._kept[sum(self.skipped.values()) :]
        trailing = margins.Edge(rows(kept[-margins.EDGE_ROWS :])[::-1], total).totals()
        self.skipped[margins.TOTALS] += trailing
        self._kept = kept[: len(kept) - trailing]

    def _chunks(self, positions: list[int]) -> Iterator[Chunk]:
        columns = [self._table[self._keys[at]] for at in positions]
        yield Chunk([_part(column, self._kept, len(column)) for column in columns], len(self._kept))


class RecordSource(Source):
    """A list of rows, each a dict. A key that a row lacks is a missing value."""

    def __init__(self, records: Sequence[Any]) -> None:
        super().__init__("in memory")
        for row, record in enumerate(records, 1):
            if not isinstance(record, Mapping):
                kind = type(record).__name__
                raise DataError(f"Row {row:,} is a {kind}, not a dict of fields.", row=row)
        self._records, self._keys = records, list({key: None for r in records for key in r})
        self.columns = column_names(self._keys)

    def _positions(self, wanted: Mapping[str, ValueType]) -> list[int]:
        # With no rows there are no keys, yet no field is lacking.
        return super()._positions(wanted) if self._records else []

    def _chunks(self, positions: list[int]) -> Iterator[Chunk]:
        if self._records:
            yield chunk_of(self._records, self._keys, positions, 1)


def chunk_of(
    records: Sequence[Mapping[Any, Any]], keys: list[Any], positions: list[int], first_row: int
) -> Chunk:
    """Each row's values for some of `keys`. A row may spell one in another case, but no worse."""
    columns, others = [], [key for at, key in enumerate(keys) if at not in positions]
    for key in (keys[at] for at in positions):
        columns.append([record.get(key) for record in records])
        lacking = [row for row, record in enumerate(records) if key not in record]
        name = comparable(str(key))
        for other in others if lacking else ():
            spelt = comparable(str(other))
            rows = [row for row in lacking if other in records[row]]
            if spelt == name:
                for row in rows:
                    columns[-1][row] = records[row][other]
            # Two keys that some row has side by side are two fields.
            elif (
                get_close_matches(spelt[:100], [name], 1, 0.75)
                and len(rows) == sum(other in record for record in records) > 0
            ):
                row = first_row + rows[0]
                problem = (
                    f'{key}, row {row:,}: the row has "{other}" in its place. Correct the key.'
                )
                raise DataError(problem, field=str(key), row=row)
    return Chunk(columns, len(records))


def _part(column: Any, rows: range, length: int) -> Any:
    if len(rows) == length:
        return column
    return getattr(column, "iloc", column)[rows.start : rows.stop]


def _common_length(columns: Mapping[Any, Any]) -> int:
    lengths: dict[int, Any] = {}
    for name, column in columns.items():
        if isinstance(column, str | bytes | Mapping | set) or not hasattr(column, "__len__"):
            message = f"{name}: expected a column of values. Give a single row as [{{...}}]."
            raise DataError(message, field=str(name))
        lengths.setdefault(len(column), name)
    if len(lengths) > 1:
        sizes = ", ".join(f"{name} has {length:,}" for length, name in lengths.items())
        raise DataError(f"The columns must have the same number of rows, but {sizes}.")
    return next(iter(lengths), 0)
