"""A transform's results as a file."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy import sparse

from textop.errors import DataError
from textop.features.blocks import dense
from textop.model.model import Model, beside
from textop.model.npz import write_npz
from textop.registry.scheduling import workers
from textop.tables import TableLike, write_table

MAX_TABLE_COLUMNS = 100_000
_BATCH_VALUES = 8_000_000

Piece = tuple[pa.Table, pa.Table]
"""Rows of the graph's inputs, and the columns that are copied to the output."""


def write_features(
    model: Model,
    table: TableLike,
    path: Path | None,
    keep: Sequence[str],
    scheduler: str | None = None,
) -> int:
    """Write a table, or for .npz a SciPy matrix, and give the number of rows."""
    width, written = len(model.feature_names), 0
    is_matrix = path is not None and path.suffix.lower() == ".npz"
    if is_matrix and keep:
        raise DataError("An .npz file holds only numbers. Drop --keep, or write .parquet.")
    if not is_matrix:
        _check_width(width)

    def pieces() -> Iterator[Piece]:
        nonlocal written
        for piece in _pieces(model, table, keep, is_matrix=is_matrix):
            written += len(piece[0])
            yield piece

    with workers(scheduler) as mapper:
        if path and is_matrix:
            write_npz(mapper(partial(_as_matrix, model), pieces()), width, path)
        else:
            write_table(mapper(partial(_as_table, model), pieces()), path)
    return written


def feature_table(model: Model, table: TableLike, keep: Sequence[str] = ()) -> pa.Table:
    """What `textop transform` writes: identifiers, `keep` fields, then a column a feature."""
    _check_width(len(model.feature_names))
    pieces = _pieces(model, table, keep, is_matrix=False)
    return pa.concat_tables(_as_table(model, piece) for piece in pieces)


def _check_width(width: int) -> None:
    if width > MAX_TABLE_COLUMNS:
        raise DataError(
            f"{width:,} features are more than the {MAX_TABLE_COLUMNS:,} columns that a "
            "table may have. Write an .npz file, or lower maxVocabSize."
        )


def _pieces(
    model: Model, table: TableLike, keep: Sequence[str], *, is_matrix: bool
) -> Iterator[Piece]:
    stays_sparse = is_matrix and model.is_sparse
    for rows, copied in model.read(table, keep, identify=not is_matrix):
        size = max(1, len(rows) if stays_sparse else _BATCH_VALUES // len(model.feature_names))
        for start in range(0, max(len(rows), 1), size):
            yield rows.slice(start, size), copied.slice(start, size)


def _as_matrix(model: Model, piece: Piece) -> sparse.csr_array:
    return sparse.csr_array(model.features(piece[0]))


def _as_table(model: Model, piece: Piece) -> pa.Table:
    rows, copied = piece
    columns = np.ascontiguousarray(dense(model.features(rows)).T)
    return beside(copied, dict(zip(model.feature_names, columns, strict=True)))
