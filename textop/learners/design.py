"""Blocks as one scaled matrix, and linear functions of it as functions of the blocks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add

import numpy as np
from scipy import sparse

from textop.features import Block, MatrixVar
from textop.graph import Var
from textop.threads import in_threads, row_spans, thread_count

_DENSE_LENGTH = 0.5
_GRAM_ROWS = 600
_THREADED_ENTRIES = 200_000


@dataclass(frozen=True)
class Projection:
    """`sum(block @ weights) + offset`, over the blocks whose positions are the keys."""

    weights: dict[int, np.ndarray]
    offset: np.ndarray

    def apply(self, blocks: Sequence[Block]) -> np.ndarray:
        products = (blocks[at].values @ w.astype(np.float64) for at, w in self.weights.items())
        return reduce(add, products) + self.offset

    def export(self, blocks: Sequence[MatrixVar]) -> Var:
        return reduce(add, (blocks[at] @ w for at, w in self.weights.items())) + self.offset

    def scaled(self, factor: float) -> Projection:
        weights = {at: w * w.dtype.type(factor) for at, w in self.weights.items()}
        return Projection(weights, self.offset * factor)


class Design:
    """Some blocks side by side, scaled so that one penalty suits them all.

    A sparse block keeps its zeros and gets rows of length 1 on average. A dense one is
    standardised column by column.
    """

    def __init__(self, blocks: Sequence[Block], chosen: Sequence[int] | None = None) -> None:
        self.blocks = {at: blocks[at] for at in (range(len(blocks)) if chosen is None else chosen)}
        self.scalings = {at: _scaling(block) for at, block in self.blocks.items()}
        parts = [_scaled(block, *self.scalings[at]) for at, block in self.blocks.items()]
        self.matrix: sparse.csr_array = sparse.hstack(parts, format="csr")

    def projection(self, weights: np.ndarray, offset: np.ndarray | float = 0.0) -> Projection:
        """`matrix @ weights + offset`, for any rows' blocks."""
        by_block, start = {}, 0
        shift = np.zeros(weights.shape[1]) + offset
        for at, block in self.blocks.items():
            centre, scale = self.scalings[at]
            own = weights[start : start + block.width] * scale.reshape(-1, 1)
            by_block[at] = own.astype(np.float32) if block.is_sparse else own
            shift -= centre @ own
            start += block.width
        return Projection(by_block, shift)

    def combine_rows(self, amounts: np.ndarray) -> np.ndarray:
        """`matrix.T @ amounts`."""
        return reduce(add, in_threads(lambda part: part[1].T @ amounts[part[0]], self._parts))

    def times(self, weights: np.ndarray) -> np.ndarray:
        """`matrix @ weights`."""
        return np.concatenate(in_threads(lambda part: part[1] @ weights, self._parts))

    def kernel(self, amounts: np.ndarray) -> np.ndarray:
        """`matrix @ matrix.T @ amounts`, which is all that the solvers ask of the features."""
        if len(amounts) <= _GRAM_ROWS:
            return self._gram @ amounts
        return self.times(self.combine_rows(amounts))

    @cached_property
    def _gram(self) -> np.ndarray:
        return (self.matrix @ self.matrix.T).toarray()

    @cached_property
    def _parts(self) -> list[tuple[slice, sparse.csr_array]]:
        """A run of rows for each thread, sharing the matrix's memory."""
        matrix, parts = self.matrix, []
        for rows in row_spans(
            matrix.indptr, max(matrix.nnz // thread_count() + 1, _THREADED_ENTRIES)
        ):
            offsets = matrix.indptr[rows.start : rows.stop + 1]
            cells = slice(offsets[0], offsets[-1])
            arrays = matrix.data[cells], matrix.indices[cells], offsets - offsets[0]
            parts.append((rows, sparse.csr_array(arrays, (len(offsets) - 1, matrix.shape[1]))))
        return parts


def _scaling(block: Block) -> tuple[np.ndarray, np.ndarray]:
    """What is taken from each column, and what it is then multiplied by."""
    values = block.values
    if isinstance(values, np.ndarray):
        spread = values.std(axis=0, dtype=np.float64) * np.sqrt(block.width) / _DENSE_LENGTH
        varies = values.min(axis=0) < values.max(axis=0)
        return values.mean(axis=0, dtype=np.float64), varies / np.where(varies, spread, 1)
    squares = np.einsum("i,i->", values.data, values.data, dtype=np.float64)
    length = np.sqrt(squares / np.count_nonzero(np.diff(values.indptr))) if squares else 1
    return np.zeros(block.width), np.full(block.width, 1 / length)


def _scaled(block: Block, centre: np.ndarray, scale: np.ndarray) -> sparse.csr_array:
    values = block.values
    if isinstance(values, np.ndarray):
        return sparse.csr_array(((values - centre) * scale).astype(np.float32))
    return values if abs(scale[0] - 1) < 1e-6 else values * np.float32(scale[0])
