"""Blocks as one scaled matrix, and linear functions of it as functions of the blocks."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, reduce
from operator import add
from typing import NamedTuple

import numpy as np
from scipy import sparse

from textop.common.threads import in_threads, thread_count
from textop.features import Block
from textop.learners.projection import Part, Projection, pick
from textop.numerics.linalg import row_parts, threaded_product

_DENSE_LENGTH = 0.5
_GRAM_ROWS = 600
_THREADED_ENTRIES = 200_000


class Design:
    """Some blocks side by side, scaled so that one penalty suits them all.

    A sparse block keeps its zeros and gets rows of length 1 on average. A dense one is
    standardised column by column. `weighting` then multiplies the columns of some sparse blocks,
    and those that it multiplies by 0 are left out.
    """

    def __init__(
        self,
        blocks: Sequence[Block],
        chosen: Sequence[int] | None = None,
        weighting: Mapping[int, np.ndarray] | None = None,
    ) -> None:
        self.blocks = {at: blocks[at] for at in (range(len(blocks)) if chosen is None else chosen)}
        self.scalings = {
            at: _Scaling.of(block, (weighting or {}).get(at)) for at, block in self.blocks.items()
        }
        parts = [self.scalings[at].apply(block) for at, block in self.blocks.items()]
        self.matrix: sparse.csr_array = sparse.hstack(parts, format="csr")

    def spread(self, by_block: Callable[[Block], float]) -> np.ndarray:
        """For each column of the matrix, the value of its block."""
        widths = [len(scaling.scale) for scaling in self.scalings.values()]
        return np.repeat([by_block(block) for block in self.blocks.values()], widths)

    def projection(self, weights: np.ndarray, offset: np.ndarray | float = 0.0) -> Projection:
        """`matrix @ weights + offset`, for any rows' blocks."""
        parts, start = [], 0
        shift = np.zeros(weights.shape[1]) + offset
        for at, (columns, centre, scale, bounds) in self.scalings.items():
            own = weights[start : start + len(scale)] * scale.reshape(-1, 1)
            start += len(scale)
            if self.blocks[at].is_sparse:
                own = own.astype(np.float32, copy=False)
            else:
                shift -= centre @ own
            if len(own):
                parts.append(Part(at, own, columns, bounds))
        return Projection(parts, shift)

    def combine_rows(self, amounts: np.ndarray) -> np.ndarray:
        """`matrix.T @ amounts`."""
        return reduce(add, in_threads(lambda part: part[1].T @ amounts[part[0]], self._parts))

    @cached_property
    def times(self) -> Callable[[np.ndarray], np.ndarray]:
        """`matrix @ weights`."""
        return threaded_product(self.matrix, self._entries_a_thread)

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
        return row_parts(self.matrix, self._entries_a_thread)

    @property
    def _entries_a_thread(self) -> int:
        return max(self.matrix.nnz // thread_count() + 1, _THREADED_ENTRIES)


class _Scaling(NamedTuple):
    """Which columns are kept (None for all), what is taken from each, and its factor."""

    columns: np.ndarray | None
    centre: np.ndarray
    scale: np.ndarray
    bounds: np.ndarray | None = None

    @classmethod
    def of(cls, block: Block, weighting: np.ndarray | None) -> _Scaling:
        values = block.values
        if isinstance(values, np.ndarray):
            spread = values.std(axis=0, dtype=np.float64) * np.sqrt(block.width) / _DENSE_LENGTH
            bounds = np.stack([values.min(axis=0), values.max(axis=0)])
            varies = bounds[0] < bounds[1]
            centre = values.mean(axis=0, dtype=np.float64)
            # A field's own number is extrapolated. A text a hundred times as long must not be.
            is_derived = block.holds != "number"
            scale = varies / np.where(varies, spread, 1)
            return cls(None, centre, scale, bounds if is_derived else None)
        squares = np.einsum("i,i->", values.data, values.data, dtype=np.float64)
        length = np.sqrt(squares / np.count_nonzero(np.diff(values.indptr))) if squares else 1
        scale = ((np.ones(block.width) if weighting is None else weighting) / length).astype(
            np.float32
        )
        return cls(None if scale.all() else np.flatnonzero(scale), np.zeros(0), scale[scale != 0])

    def apply(self, block: Block) -> sparse.csr_array:
        values = pick(block.values, self.columns)
        if isinstance(values, np.ndarray):
            return sparse.csr_array(((values - self.centre) * self.scale).astype(np.float32))
        if np.allclose(self.scale, 1, rtol=1e-6):
            return values
        scaled = values.data * self.scale.take(values.indices)
        return sparse.csr_array((scaled, values.indices, values.indptr), values.shape)
