"""Linear functions of blocks, in the kernel and in the graph."""

from __future__ import annotations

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


@dataclass(frozen=True)
class Projection:
    """`sum(block @ weights) + offset`."""

    parts: Sequence[Part]
    offset: np.ndarray

    def apply(self, blocks: Sequence[Block]) -> np.ndarray:
        products = (
            pick(blocks[at].values, columns) @ weights.astype(np.float64)
            for at, weights, columns in self.parts
        )
        return reduce(add, products) + self.offset

    def export(self, blocks: Sequence[MatrixVar], *, precisely: bool = False) -> Var:
        """`precisely` is slower, and sums in double precision however many columns there are."""

        def product(at: int, weights: np.ndarray, columns: np.ndarray | None) -> Var:
            block = pick_var(blocks[at], columns)
            if precisely and isinstance(block, SparseVar):
                return block.dot(weights, np.float64)
            return block @ weights

        return reduce(add, (product(*part) for part in self.parts)) + self.offset


def pick(values: Matrix, columns: np.ndarray | None) -> Matrix:
    return values if columns is None else values[:, columns]


def pick_var(block: MatrixVar, columns: np.ndarray | None) -> MatrixVar:
    if columns is None:
        return block
    return block.select(columns) if isinstance(block, SparseVar) else block[:, columns]
