"""Blocks of feature values, and how they are put side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from textop.errors import DataError
from textop.features.steps import Encoding, Matrix, MatrixVar
from textop.graph import SparseVar, Var, concat
from textop.schema.blocks import Holds

MAX_DENSE_VALUES = 1_000_000_000


@dataclass(frozen=True)
class Block:
    """The float32 columns that one encoding gives for some rows."""

    encoding: Encoding
    values: Matrix

    @property
    def is_sparse(self) -> bool:
        return bool(sparse.issparse(self.values))

    @property
    def holds(self) -> Holds:
        return self.encoding.step.holds or ("terms" if self.is_sparse else "embedding")

    @property
    def width(self) -> int:
        return int(self.values.shape[1])


def side_by_side(blocks: Sequence[Block], *, as_sparse: bool | None = None) -> Matrix:
    """One matrix: CSR if every block is sparse and dense otherwise, unless told which."""
    if all(block.is_sparse for block in blocks) if as_sparse is None else as_sparse:
        parts = [sparse.csr_array(block.values) for block in blocks]
        return parts[0] if len(parts) == 1 else sparse.hstack(parts, format="csr")
    check_dense_size(blocks[0].values.shape[0], sum(block.width for block in blocks))
    return np.hstack([dense(block.values) for block in blocks])


def side_by_side_var(
    blocks: Sequence[MatrixVar], widths: Sequence[int], *, as_sparse: bool
) -> MatrixVar:
    """`side_by_side` in the graph."""
    if as_sparse:
        return SparseVar.hstack([as_sparse_var(*pair) for pair in zip(blocks, widths, strict=True)])
    return concat([dense_var(block) for block in blocks], axis=1)


def as_sparse_var(block: MatrixVar, width: int) -> SparseVar:
    return block if isinstance(block, SparseVar) else SparseVar.from_dense(block, width)


def dense_var(block: MatrixVar) -> Var:
    return block.to_dense() if isinstance(block, SparseVar) else block


def stack_rows(parts: Sequence[Matrix]) -> Matrix:
    if len(parts) == 1:
        return parts[0]
    if sparse.issparse(parts[0]):
        return sparse.vstack(parts, format="csr")
    check_dense_size(sum(map(len, parts)), parts[0].shape[1])
    return np.concatenate(parts)


def from_entries(entries: Sequence[np.ndarray], shape: tuple[int, int]) -> sparse.csr_array:
    """The matrix that a graph gives as rows, columns and values."""
    rows, columns, values = entries
    return sparse.csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape)


def dense(matrix: Matrix) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def check_dense_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_DENSE_VALUES:
        raise DataError(
            f"{rows:,} rows of {columns:,} features are more than the {MAX_DENSE_VALUES:,} values "
            "that a dense result may hold. Lower maxVocabSize, transform fewer rows at a time, "
            "or keep the result sparse (only sparse kinds, or an .npz output)."
        )
