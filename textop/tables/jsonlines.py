"""JSON Lines files: one object a line."""

import json
from collections.abc import Iterator
from typing import Any

from textop.errors import DataError
from textop.tables.encodings import as_utf8
from textop.tables.files import File, reading
from textop.tables.source import BATCH_BYTES, BATCH_ROWS, Chunk, Source, column_names


class JsonLinesSource(Source):
    """Arrow's reader is of no use here: it refuses a field that is 1 in one row and "A" in another."""

    keeps_types = False

    def __init__(self, file: File, *, encoding: str | None) -> None:
        self._file, self._encoding = as_utf8(file, encoding)
        # A key may first appear on any line.
        self._keys = list({key: None for record, _ in self._records() for key in record})
        if not self._keys:
            raise DataError(f"{file.name} is empty. A table needs at least one field.")
        self.columns = column_names(self._keys)

    @property
    def description(self) -> str:
        return f"JSON Lines, {self._encoding}"

    def _chunks(self, positions: list[int]) -> Iterator[Chunk]:
        def chunk() -> Chunk:
            return Chunk(
                [[r.get(self._keys[at]) for r in records] for at in positions], len(records)
            )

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
                if line.isspace():
                    continue
                try:
                    record = json.loads(line)
                except (ValueError, RecursionError):
                    record = None
                if not isinstance(record, dict):
                    raise DataError(
                        f"{self._file.name}, line {number:,} is not a JSON object. "
                        'Write each row on one line, as {"field": value, ...}.'
                    )
                yield record, len(line)
