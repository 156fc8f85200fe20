"""A table that can be read any number of times, whole or in batches."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from textop.errors import DataError, suggest
from textop.outputs import printable
from textop.schema.spelling import comparable
from textop.tables.cells import Notation
from textop.tables.conversion import ValueType, convert

BATCH_ROWS = 16_384
BATCH_BYTES = 2**21


class Chunk(NamedTuple):
    """Consecutive rows of some columns, as they are stored."""

    columns: Sequence[Any]
    rows: int


class Source(ABC):
    """A table's rows, wherever they are kept. `open_table` makes one."""

    columns: list[str]
    """The headers, trimmed."""
    notation = Notation()
    header_advice = ""
    """What to try when a column is not found, in case the header was misplaced."""
    keeps_types = True
    """False where cells have types but columns don't, so that a raw column is given as text."""

    @property
    @abstractmethod
    def description(self) -> str:
        """How the table was understood. Skipped rows are counted once it has been read."""

    @abstractmethod
    def _chunks(self, positions: list[int]) -> Iterator[Chunk]:
        """All rows of the columns at `positions`, a bounded number at a time."""

    def present(self, names: Sequence[str]) -> list[str]:
        """Those of the fields that have a column, whatever its case and spacing."""
        headers = set(map(comparable, self.columns)) if names else set()
        return [name for name in names if comparable(name) in headers]

    def read(self, wanted: Mapping[str, ValueType]) -> pa.Table:
        """All rows of the wanted columns, each converted to its type."""
        return self._convert(self._whole(self._positions(wanted)), wanted, first_row=1)

    def read_if_under(self, size: int, wanted: Mapping[str, ValueType]) -> pa.Table | None:
        """What `read` gives, or None as soon as the wanted columns prove to take `size` bytes."""
        chunks = []
        for chunk in self._chunks(self._positions(wanted)):
            chunks.append(chunk)
            if (size := size - sum(map(_size_of, chunk.columns))) <= 0:
                return None
        return self._convert(_stacked(chunks, len(wanted)), wanted, first_row=1)

    def batches(self, wanted: Mapping[str, ValueType]) -> Iterator[pa.Table]:
        """What `read` gives, in one or more pieces, without holding it all in memory."""
        first_row = 1
        for chunk in self._chunks(self._positions(wanted)):
            if chunk.rows:
                yield self._convert(chunk, wanted, first_row)
                first_row += chunk.rows
        if first_row == 1:
            yield self.read(wanted)

    def _whole(self, positions: list[int]) -> Chunk:
        """Converting a column whole lets any row settle how its numbers or dates are spelt."""
        return _stacked(list(self._chunks(positions)), len(positions))

    def _convert(self, chunk: Chunk, wanted: Mapping[str, ValueType], first_row: int) -> pa.Table:
        if not wanted:
            return pa.table({"": pa.nulls(chunk.rows)}).select([])
        columns = [
            convert(
                column,
                "text" if kind == "raw" and not self.keeps_types else kind,
                name,
                notation=self.notation,
                first_row=first_row,
            )
            for column, (name, kind) in zip(chunk.columns, wanted.items(), strict=True)
        ]
        return pa.Table.from_arrays(columns, names=list(wanted))

    def _positions(self, wanted: Mapping[str, ValueType]) -> list[int]:
        try:
            return [position_of(name, self.columns) for name in wanted]
        except DataError as error:
            raise DataError(f"{error}{self.header_advice}", field=error.field) from None


def position_of(name: str, headers: list[str]) -> int:
    """Where the field `name` is: under that header, or one that differs in case or spacing."""
    wanted = comparable(name)
    if headers.count(name) == 1:
        return headers.index(name)
    alike = [at for at, header in enumerate(headers) if comparable(header) == wanted]
    if len(alike) == 1:
        return alike[0]
    if alike:
        message = f'The table has {len(alike)} columns called "{name}". Rename all but one.'
    else:
        message = f'The table has no column "{name}". {suggest(name, headers) if headers else ""}'
    raise DataError(printable(message.strip()), field=name)


def column_names(headers: Sequence[object]) -> list[str]:
    return [str(header).strip() or f"column {at}" for at, header in enumerate(headers, 1)]


def _size_of(column: Any) -> int:
    if isinstance(column, list):
        return 8 * len(column) + sum(len(cell) for cell in column if isinstance(cell, str))
    return int(column.nbytes)


def _stacked(chunks: list[Chunk], width: int) -> Chunk:
    columns = [_joined([chunk.columns[at] for chunk in chunks]) for at in range(width)]
    return Chunk(columns, sum(chunk.rows for chunk in chunks))


def _joined(pieces: list[Any]) -> Any:
    if not pieces or isinstance(pieces[0], list):
        return [cell for piece in pieces for cell in piece]
    arrays = [array for piece in pieces for array in getattr(piece, "chunks", [piece])]
    if all(piece.type == pieces[0].type for piece in pieces):
        return pa.chunked_array(arrays, pieces[0].type)
    return [cell for array in arrays for cell in array.to_pylist()]
