"""A transform's results as a file."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy import sparse

from textop.errors import DataError
from textop.features.blocks import dense, stack_rows
from textop.model.model import Model, beside
from textop.outputs import replacing
from textop.tables import TableLike, write_table

MAX_TABLE_COLUMNS = 100_000
_BATCH_VALUES = 8_000_000


def write_features(model: Model, table: TableLike, path: Path | None, keep: Sequence[str]) -> int:
    """Write a table, or for .npz a SciPy matrix, and give the number of rows."""
    names, written = model.feature_names, 0

    def pieces(*, identify: bool) -> Iterator[tuple[pa.Table, pa.Table]]:
        nonlocal written
        size = max(1, _BATCH_VALUES // len(names))
        for rows, copied in model.read(table, keep, identify=identify):
            written += len(rows)
            for start in range(0, max(len(rows), 1), size):
                yield rows.slice(start, size), copied.slice(start, size)

    if path is not None and path.suffix.lower() == ".npz":
        if keep:
            raise DataError("An .npz file holds only numbers. Drop --keep, or write .parquet.")
        parts = [sparse.csr_array(model.features(rows)) for rows, _ in pieces(identify=False)]
        with replacing(path) as draft, draft.open("wb") as file:
            sparse.save_npz(file, stack_rows(parts), compressed=False)
        return written
    if len(names) > MAX_TABLE_COLUMNS:
        raise DataError(
            f"{len(names):,} features are more than the {MAX_TABLE_COLUMNS:,} columns that a "
            "table may have. Write an .npz file, or lower maxVocabSize."
        )

    def as_table(rows: pa.Table, copied: pa.Table) -> pa.Table:
        columns = np.ascontiguousarray(dense(model.features(rows)).T)
        return beside(copied, dict(zip(names, columns, strict=True)))

    write_table((as_table(*piece) for piece in pieces(identify=True)), path)
    return written
