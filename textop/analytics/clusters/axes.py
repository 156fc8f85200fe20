"""The coordinates that a field gives a row. Each has a kernel and a graph, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from textop.features import Matrix
from textop.graph import Var, op

_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class TermAxes:
    """The sum of the vectors of a row's terms, at length 1: a long text is like a short one."""

    blocks: list[int]
    vectors: list[np.ndarray]
    """Terms × axes, for each of the blocks."""

    def place(self, blocks: Sequence[Matrix]) -> np.ndarray:
        pairs = zip(self.blocks, self.vectors, strict=True)
        sums = np.sum([presence(blocks[at]) @ vectors for at, vectors in pairs], axis=0)
        return np.asarray(sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), _TINY))

    def export(self, blocks: Sequence[Any]) -> Var:
        first, *others = (
            blocks[at].with_values(op.Abs(op.Sign(blocks[at].values))) @ vectors
            for at, vectors in zip(self.blocks, self.vectors, strict=True)
        )
        sums: Var = sum(others, first)
        return sums / op.Sqrt((sums * sums).sum(1, keepdims=True)).maximum(_TINY)


@dataclass(frozen=True, eq=False)
class CategoryAxes:
    """An axis for each of the commonest values."""

    block: int
    columns: np.ndarray

    def place(self, blocks: Sequence[Any]) -> np.ndarray:
        return np.asarray(blocks[self.block][:, self.columns].toarray(), np.float64)

    def export(self, blocks: Sequence[Any]) -> Var:
        chosen: Var = blocks[self.block].select(self.columns).to_dense()
        return chosen.astype(np.float64)


@dataclass(frozen=True, eq=False)
class NumberAxes:
    """Dense columns with their tails pulled in, so that an outlier is no cluster."""

    block: int
    low: np.ndarray
    high: np.ndarray

    def place(self, blocks: Sequence[Matrix]) -> np.ndarray:
        return np.asarray(np.clip(blocks[self.block], self.low, self.high) - self.low)

    def export(self, blocks: Sequence[Any]) -> Var:
        numbers: Var = blocks[self.block].astype(np.float64)
        return numbers.maximum(self.low).minimum(self.high) - self.low


Axes: TypeAlias = TermAxes | CategoryAxes | NumberAxes


def presence(block: Matrix) -> csr_array:
    return csr_array(block != 0, dtype=np.float64)
