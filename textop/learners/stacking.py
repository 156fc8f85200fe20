"""Blocks of any width as the few dense columns that trees can use."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from textop.features import Block, MatrixVar
from textop.features.blocks import dense, dense_var
from textop.graph import SparseVar, Var, concat
from textop.learners.examples import Examples
from textop.learners.interface import Learner, Predictor
from textop.learners.projection import Projection, pick, pick_var
from textop.learners.relevance import is_wide, relevances
from textop.learners.summaries import leanest_blocks, summaries

_CATEGORIES = 100  # columns taken from the narrow sparse blocks


@dataclass(frozen=True)
class Stacking:
    """A dense block of the numbers, the best sparse columns, and linear predictions of the goal."""

    terms: int
    """Columns taken from the wide blocks."""
    with_predictions: bool = True

    def fit(self, examples: Examples) -> tuple[StackedFeatures, Examples]:
        """With the rows' own blocks, in which each row was held out of its predictions."""
        found = summaries(examples) if self.with_predictions else []
        columns = _best_columns(examples, self.terms)
        blocks = _side_by_side(examples.blocks, columns, [summary.training for summary in found])
        features = StackedFeatures(columns, [summary.projection for summary in found])
        return features, replace(examples, blocks=blocks)


@dataclass(frozen=True)
class StackedFeatures:
    """Puts the dense block first, and after it the blocks that it is made from."""

    columns: dict[int, np.ndarray | None]
    projections: Sequence[Projection]

    def apply(self, blocks: Sequence[Block]) -> list[Block]:
        return _side_by_side(blocks, self.columns, [p.apply(blocks) for p in self.projections])

    def export(self, blocks: Sequence[MatrixVar]) -> list[MatrixVar]:
        # A last bit can send a row down another branch. So the graph sums in double precision
        # the very float32 features that the kernel has, and both then round to the same float32.
        blocks = [
            block.with_values(block.values.astype(np.float32).astype(np.float64))
            if isinstance(block, SparseVar)
            else block
            for block in blocks
        ]
        picked = [dense_var(pick_var(blocks[at], own)) for at, own in self.columns.items()]
        projected = [p.export(blocks, precisely=True).astype(np.float32) for p in self.projections]
        return [concat([*picked, *projected], axis=1), *blocks]


@dataclass(frozen=True)
class Stacked(Learner):
    stacking: Stacking
    learner: Learner

    def fit(self, examples: Examples) -> Predictor:
        features, stacked = self.stacking.fit(examples)
        return _StackedFit(features, self.learner.fit(stacked), self)


@dataclass(frozen=True)
class _StackedFit(Predictor):
    features: StackedFeatures
    inner: Predictor
    stacked: Stacked

    def predict(self, blocks: Sequence[Block]) -> np.ndarray:
        return self.inner.predict(self.features.apply(blocks))

    def export(self, blocks: Sequence[MatrixVar]) -> Var:
        return self.inner.export(self.features.export(blocks))

    def tuned(self) -> Learner:
        return replace(self.stacked, learner=self.inner.tuned() or self.stacked.learner)


def _side_by_side(
    blocks: Sequence[Block], columns: dict[int, np.ndarray | None], projected: Sequence[np.ndarray]
) -> list[Block]:
    picked = [dense(pick(blocks[at].values, own)) for at, own in columns.items()]
    return [replace(blocks[0], values=np.hstack([*picked, *projected], dtype=np.float32)), *blocks]


def _best_columns(examples: Examples, terms: int) -> dict[int, np.ndarray | None]:
    """By block: all of a dense one, and the sparse columns with the most information."""
    blocks, found = examples.blocks, relevances(examples)
    columns: dict[int, np.ndarray | None] = {
        at: None for at in range(len(blocks)) if at not in found
    }
    leanest = leanest_blocks(blocks)
    for group, count in (
        (leanest, terms),
        ([at for at in found if not is_wide(blocks[at])], _CATEGORIES),
    ):
        if not group:
            continue
        gains = np.concatenate([found[at].gain for at in group])
        is_best = np.zeros(len(gains), bool)
        is_best[np.argsort(-gains, kind="stable")[:count]] = True
        ends = np.cumsum([blocks[at].width for at in group])
        for at, own in zip(group, np.split(is_best, ends[:-1]), strict=True):
            if own.any():
                columns[at] = np.flatnonzero(own)
    return columns
