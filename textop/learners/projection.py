"""Linear functions of blocks, in the kernel and in the graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from textop.features import Block, Matrix, MatrixVar
from textop.graph import SparseVar, Var


class Part(NamedTuple):
    block: int
    weights: np.ndarray
    columns: np.ndarray | None = None
    """The block's columns that have weights; None for all."""
    bounds: np.ndarray | None = None
    """The least and the greatest value of each dense column, to which it is clipped."""

    def apply(self, blocks: Sequence[Block]) -> np.ndarray:
        values = pick(blocks[self.block].values, self.columns)
        if self.bounds is not None:
            values = np.clip(values, *self.bounds)
        return values @ self.weights.astype(np.float64)

    def export(self, blocks: Sequence[MatrixVar], precisely: bool) -> Var:
        values = pick_var(blocks[self.block], self.columns)
        if isinstance(values, SparseVar):
            return values.dot(self.weights, np.float64 if precisely else np.float32)
        if self.bounds is not None:
            values = values.maximum(self.bounds[0]).minimum(self.bounds[1])
        return values @ self.weights


@dataclass(frozen=True)
class Projection:
    """`sum(block @ weights) + offset`."""

    parts: Sequence[Part]
    offset: np.ndarray

    def apply(self, blocks: Sequence[Block]) -> np.ndarray:
        return reduce(add, (part.apply(blocks) for part in self.parts)) + self.offset

    def export(self, blocks: Sequence[MatrixVar], *, precisely: bool = False) -> Var:
        """`precisely` is slower, and sums in double precision however many columns there are."""
        return reduce(add, (part.export(blocks, precisely) for part in self.parts)) + self.offset


def pick(values: Matrix, columns: np.ndarray | None) -> Matrix:
    return values if columns is None else values[:, columns]


def pick_var(block: MatrixVar, columns: np.ndarray | None) -> MatrixVar:
    if columns is None:
        return block
    return block.select(columns) if isinstance(block, SparseVar) else block[:, columns]
