"""Linear summaries of wide blocks, for trees to build on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textop.features import Block
from textop.learners.design import Design
from textop.learners.examples import Examples
from textop.learners.projection import Projection
from textop.learners.relevance import column_weights, is_wide
from textop.learners.ridge import fit_ridge
from textop.learners.svm import Margins
from textop.numerics.linalg import randomized_svd

_COMPONENTS = 32
_TOLERANCE = 0.15  # loose, since trees only compare a summary with thresholds
_CUTS = (0.2, 0.7)  # quantiles; the words that mark a very low goal may not mirror a high one's


class Summary(NamedTuple):
    projection: Projection
    training: np.ndarray
    """Its values for the training rows. If it was fitted to the goal, each row was held out."""


def leanest_blocks(blocks: Sequence[Block]) -> list[int]:
    """Of each field's wide blocks, the one with the fewest entries: words, and not characters."""
    wide = [at for at, block in enumerate(blocks) if is_wide(block)]
    wide.sort(key=lambda at: -blocks[at].values.size)
    return sorted({blocks[at].encoding.field: at for at in wide}.values())


def summaries(examples: Examples) -> list[Summary]:
    """Predictions of the goal from several sets of blocks, and the main directions of the words."""
    lean = leanest_blocks(examples.blocks)
    if not lean:
        return []
    supervised = (
        _class_summaries(examples) if examples.class_count > 2 else _ridge_summaries(examples, lean)
    )
    design = Design(examples.blocks, lean)
    axes = randomized_svd(design.matrix, _COMPONENTS, seed=examples.seed, iterations=2)[2].T
    unsupervised = [Summary(design.projection(axes), design.times(axes))] if axes.size else []
    return [*supervised, *unsupervised]


def _ridge_summaries(examples: Examples, lean: list[int]) -> list[Summary]:
    blocks, splits, goal = examples.blocks, examples.splits(), examples.goal.astype(np.float64)
    wide = [at for at, block in enumerate(blocks) if is_wide(block)]
    narrow = [at for at in range(len(blocks)) if at not in wide]
    sets = dict.fromkeys([(*wide, *narrow), *((at,) for at in wide), tuple(narrow)])
    tasks = [(chosen, goal) for chosen in sets if chosen]
    if not examples.class_count:
        cuts = np.unique(np.quantile(goal, _CUTS))
        tasks += [((*lean, *narrow), (goal >= cut) * 1.0) for cut in cuts[cuts > goal.min()]]

    def summary(task: tuple[Sequence[int], np.ndarray]) -> Summary:
        projection, held_out = fit_ridge(Design(blocks, task[0]), task[1], splits, _TOLERANCE)
        return Summary(projection, held_out.reshape(-1, 1))

    return [summary(task) for task in tasks]


def _class_summaries(examples: Examples) -> list[Summary]:
    """Each class's margin."""

    def margins(rows: Examples) -> Projection:
        design = Design(rows.blocks, weighting=column_weights(rows, rows.class_count, 0.5))
        return Margins(0.2).fit_design(design, rows).projection

    held_out = np.zeros((len(examples), examples.class_count), np.float32)
    for is_held in examples.splits(3).T:
        if len(np.unique(examples.goal[~is_held])) > 1:
            seen, held = (examples.take(np.flatnonzero(rows)) for rows in (~is_held, is_held))
            held_out[is_held] = margins(seen).apply(held.blocks)
    return [Summary(margins(examples), held_out)]
