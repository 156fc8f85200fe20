"""A Parquet file, or a folder of them."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from textop.errors import DataError
from textop.tables.formats.files import File, reading
from textop.tables.source import BATCH_BYTES, BATCH_ROWS, Chunk, Source, column_names, position_of
from textop.tables.values.cells import STRING

_DAMAGE = (pa.ArrowException, UnicodeError)


class ParquetSource(Source):
    """In a folder, files are read in the order of their paths, and `key=value` names a column."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._paths = _files_in(file) if file.path.is_dir() else [file.path]
        with reading(file.name, *_DAMAGE):
            stored = pq.read_schema(self._paths[0]).names
        self.columns = self._columns_of(self._paths[0], stored)
        super().__init__("Parquet" + (f", {len(self._paths):,} files" if self._paths[1:] else ""))

    def _chunks(self, positions: list[int]) -> Iterator[Chunk]:
        for path in self._paths:
            name = str(Path(self._file.name, path.relative_to(self._file.path)))
            with (
                reading(name, *_DAMAGE),
                pq.ParquetFile(path, buffer_size=BATCH_BYTES, pre_buffer=False) as parquet,
            ):
                yield from self._chunks_of(parquet, path, name, positions)

    def _chunks_of(
        self, parquet: pq.ParquetFile, path: Path, name: str, positions: list[int]
    ) -> Iterator[Chunk]:
        stored, partitions = parquet.schema_arrow.names, self._partitions(path)
        keys, headers = list(dict.fromkeys([*stored, *partitions])), self._columns_of(path, stored)
        try:
            wanted = [keys[position_of(self.columns[at], headers)] for at in positions]
        except DataError as error:
            raise DataError(f"{name}: {error}", field=error.field) from None
        needed = [key for key in dict.fromkeys(wanted) if key in stored]
        for batch in _batches(parquet, needed):
            batch.validate(full=True)
            rows = batch.num_rows
            yield Chunk(
                [
                    batch[key] if key in stored else pa.array([partitions[key]] * rows, STRING)
                    for key in wanted
                ],
                rows,
            )

    def _columns_of(self, path: Path, stored: list[str]) -> list[str]:
        return column_names(stored + [key for key in self._partitions(path) if key not in stored])

    def _partitions(self, path: Path) -> dict[str, str | None]:
        folders = path.relative_to(self._file.path).parts[:-1]
        pairs = [folder.split("=", 1) for folder in folders if "=" in folder]
        return {
            unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            for key, value in pairs
        }


def _files_in(folder: File) -> list[Path]:
    def in_counting_order(path: Path) -> list[str]:
        return [
            piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"(\d+)", str(path))
        ]

    paths = [
        path
        for path in folder.path.rglob("*")
        if path.suffix.lower() in (".parquet", ".parq", ".pq", "")
        and path.is_file()
        and not any(part[0] in "._" for part in path.relative_to(folder.path).parts)
    ]
    if not paths:
        raise DataError(f"The folder {folder.name} has no Parquet files. Name a file instead.")
    return sorted(paths, key=in_counting_order)


def _batches(parquet: pq.ParquetFile, columns: list[str]) -> Iterator[pa.RecordBatch | pa.Table]:
    """Group by group, since some writers leave the footer's total of rows wrong."""
    yield parquet.schema_arrow.empty_table()  # so that a file of no rows still has its types
    for at in range(parquet.num_row_groups):
        group = parquet.metadata.row_group(at)
        rows = min(BATCH_ROWS, 4 * BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1))
        yield from parquet.iter_batches(max(rows, 1), [at], columns, use_threads=False)
