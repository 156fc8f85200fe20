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
from textop.learners.views import leanest_blocks, views

_CATEGORIES = 100  # columns taken from the narrow sparse blocks


@dataclass(frozen=True)
class OnDigest(Learner):
    """A learner that is given a dense block first: the numbers, the best sparse columns, and views.

    The blocks that it was made from follow it.
    """

    learner: Learner
    terms: int
    """Columns taken from the wide blocks."""
    with_views: bool = True

    def fit(self, examples: Examples) -> Predictor:
        found = views(examples) if self.with_views else []
        columns = _best_columns(examples, self.terms)
        values = _side_by_side(examples.blocks, columns, [view.training for view in found])
        fitted = self.learner.fit(replace(examples, blocks=values))
        return _DigestFit(columns, [view.projection for view in found], fitted, self)


@dataclass(frozen=True)
class _DigestFit(Predictor):
    columns: dict[int, np.ndarray | None]
    projections: Sequence[Projection]
    inner: Predictor
    learner: OnDigest

    def predict(self, blocks: Sequence[Block]) -> np.ndarray:
        projected = [projection.apply(blocks) for projection in self.projections]
        return self.inner.predict(_side_by_side(blocks, self.columns, projected))

    def export(self, blocks: Sequence[MatrixVar]) -> Var:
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
        return self.inner.export([concat([*picked, *projected], axis=1), *blocks])

    def tuned(self) -> Learner:
        return replace(self.learner, learner=self.inner.tuned() or self.learner.learner)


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
