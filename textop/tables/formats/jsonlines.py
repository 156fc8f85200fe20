"""JSON Lines files: one object a line."""

import json
from collections.abc import Iterator
from typing import Any

from textop.errors import DataError
from textop.tables.formats.files import File, encoding_name
from textop.tables.formats.memory import chunk_of
from textop.tables.source import BATCH_BYTES, BATCH_ROWS, Chunk, Source, column_names


class JsonLinesSource(Source):
    """Arrow's own reader would refuse a field that is 1 in one row and "A" in another."""

    keeps_types = False

    def __init__(self, file: File, encoding: str) -> None:
        super().__init__(f"JSON Lines, {encoding_name(encoding)}")
        self._file, self._encoding = file, encoding
        # A key may first appear on any line.
        self._keys = list({key: None for record, _ in self._records() for key in record})
        if not self._keys:
            raise DataError(f"{file.name} is empty. A table needs at least one field.")
        self.columns = column_names(self._keys)

    def _chunks(self, positions: list[int]) -> Iterator[Chunk]:
        records: list[dict[str, Any]] = []
        size, first_row = 0, 1
        for record, length in self._records():
            records.append(record)
            if (size := size + length) > BATCH_BYTES or len(records) == BATCH_ROWS:
                yield chunk_of(records, self._keys, positions, first_row)
                records, size, first_row = [], 0, first_row + len(records)
        yield chunk_of(records, self._keys, positions, first_row)

    def _records(self) -> Iterator[tuple[dict[str, Any], int]]:
        """Each row, with the length of its line."""
        with self._file.text(self._encoding) as lines:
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
