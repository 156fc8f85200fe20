"""JSON Lines files: one object a line."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from textop.errors import DataError
from textop.tables.cells import Notation
from textop.tables.encodings import as_utf8
from textop.tables.files import File, reading
from textop.tables.grid import SAMPLE_ROWS
from textop.tables.memory import cells_under
from textop.tables.numbers import decimal_shown
from textop.tables.source import BATCH_BYTES, BATCH_ROWS, Chunk, Source, column_names


class JsonLinesSource(Source):
    """Arrow's own reader would refuse a field that is 1 in one row and "A" in another."""

    keeps_types = False

    def __init__(self, file: File, *, encoding: str | None) -> None:
        self._file, self._encoding = as_utf8(file, encoding)
        # A key may first appear on any line.
        self._keys = list({key: None for record, _ in self._records() for key in record})
        if not self._keys:
            raise DataError(f"{file.name} is empty. A table needs at least one field.")
        self.columns = column_names(self._keys)
        first = [record.values() for record, _ in islice(self._records(), SAMPLE_ROWS)]
        self.notation = Notation(decimal_seen=decimal_shown(first))

    @property
    def description(self) -> str:
        return f"JSON Lines, {self._encoding}"

    def _chunks(self, positions: list[int]) -> Iterator[Chunk]:
        def chunk() -> Chunk:
            return Chunk([cells_under(at, self._keys, records) for at in positions], len(records))

        records: list[dict[str, Any]] = []
        size = 0
        for record, length in self._records():
            records.append(record)
            size += length
            if size > BATCH_BYTES or len(records) == BATCH_ROWS:
                yield chunk()
                records, size = [], 0
        yield chunk()

    def _records(self) -> Iterator[tuple[dict[str, Any], int]]:
        """Each row, with the length of its line."""
        with reading(self._file.name), self._file.path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                # A JSON array is no stream, but it is what many programs export.
                is_array = number == 1 and line.lstrip().startswith("[")
                if line.isspace():
                    continue
                try:
                    records = json.loads(line + lines.read()) if is_array else [json.loads(line)]
                except (ValueError, RecursionError):
                    records = [None]
                for record in records:
                    if not isinstance(record, dict):
                        raise DataError(
                            f"{self._file.name}, line {number:,} is not a JSON object. "
                            'Write each row on one line, as {"field": value, ...}.'
                        )
                    yield record, len(line) // len(records)
