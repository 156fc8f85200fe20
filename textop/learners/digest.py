"""Blocks of any width as the few dense columns that trees can use."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from textop.features import Block, MatrixVar
from textop.features.blocks import dense, dense_var
from textop.graph import SparseVar, Var, concat
from textop.learners.examples import Examples


@dataclass(frozen=True)
class Digest:
    """Some columns of the blocks whose positions are the keys."""

    columns: dict[int, np.ndarray]

    @classmethod
    def fit(cls, examples: Examples, count: int) -> Digest:
        targets = examples.targets - examples.targets.mean(axis=0)
        scores = [
            np.square(b.values.T @ targets).sum(axis=1) / ((b.values**2).sum(axis=0) + 1e-9)
            if b.is_sparse
            else np.full(b.width, np.inf)
            for b in examples.blocks
        ]
        least = np.sort(np.concatenate(scores))[-count:][0]
        kept = {at: np.flatnonzero(own >= least)[:count] for at, own in enumerate(scores)}
        return cls({at: columns for at, columns in kept.items() if len(columns)})

    def apply(self, blocks: Sequence[Block]) -> np.ndarray:
        return np.hstack([dense(blocks[at].values[:, own]) for at, own in self.columns.items()])

    def export(self, blocks: Sequence[MatrixVar]) -> Var:
        picked = [_pick(blocks[at], own) for at, own in self.columns.items()]
        return concat([dense_var(block) for block in picked], axis=1)


def _pick(block: MatrixVar, columns: np.ndarray) -> MatrixVar:
    return block.select(columns) if isinstance(block, SparseVar) else block[:, columns]
