"""Tables out, a batch at a time."""

import os
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path

import pyarrow as pa

from textop.common.outputs import check_writable, replacing
from textop.errors import TextopError
from textop.tables.writing.delimited import print_csv, write_delimited
from textop.tables.writing.excel import write_excel
from textop.tables.writing.plain import as_json, plain_rows


def write_table(batches: Iterable[pa.Table], path: str | os.PathLike[str] | None) -> None:
    """Write the format that the suffix names, whole or not at all; with no path, print CSV."""
    if path is None:
        print_csv(batches)
        return
    write = _writer(path)
    with replacing(path) as draft:
        write(batches, draft)


def check_table_path(path: str | os.PathLike[str]) -> None:
    """Raise now what `write_table` would raise after long work."""
    _writer(path)
    check_writable(path, Path(path).suffix.lower())


def _writer(path: str | os.PathLike[str]) -> Callable[[Iterable[pa.Table], Path], None]:
    if write := _WRITERS.get(Path(path).suffix.lower()):
        return write
    raise TextopError(f"Can't tell what to write to {path}. End it in {', '.join(_WRITERS)}.")


def _write_parquet(batches: Iterable[pa.Table], path: Path) -> None:
    import pyarrow.parquet as pq

    rest = iter(batches)
    first = next(rest, pa.table({}))
    with pq.ParquetWriter(path, first.schema) as writer:
        for batch in chain([first], rest):
            try:
                alike = batch if batch.schema == first.schema else batch.cast(first.schema)
            except pa.ArrowException as error:
                raise TextopError(
                    f"A column changes its type midway ({error}). Write CSV instead."
                ) from None
            writer.write_table(alike)


def _write_json_lines(batches: Iterable[pa.Table], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for batch in batches:
            for row in plain_rows(batch):
                file.write(as_json(dict(zip(batch.column_names, row, strict=True))) + "\n")


_WRITERS: dict[str, Callable[[Iterable[pa.Table], Path], None]] = {
    ".csv": write_delimited,
    ".tsv": write_delimited,
    ".parquet": _write_parquet,
    ".jsonl": _write_json_lines,
    ".xlsx": write_excel,
}
