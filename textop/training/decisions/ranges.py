"""A range around a predicted number, by conformalized quantile regression on held-out rows.

Its ends are regressed on the prediction and on two linear summaries of the features: how high the
goal is, and how far predictions miss it. A last margin, from rows that the regression has not
seen, makes the range hold the promised share.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from textop.datasets.goals import Goal
from textop.errors import DataError
from textop.features import Block, MatrixVar
from textop.graph import Var, concat, op
from textop.learners.amounts import Scale, is_skewed
from textop.learners.design import Design
from textop.learners.examples import Examples, assign_folds
from textop.learners.projection import Projection
from textop.learners.ridge import fit_ridge

_MOST_ROWS = 4000  # in one quantile regression, which is a linear program
_LEAST_TAIL = 4  # rows beyond an end, without which it can't be made to vary
_LEAST_SKILL = 0.01  # the R² below which a summary is noise


@dataclass(frozen=True)
class Range:
    scale: Scale
    least: float
    """A prediction below it has no place on the scale."""
    limits: tuple[float, float]
    summaries: list[Projection]
    centres: np.ndarray
    weights: np.ndarray
    """The inputs, their parts above the centres, and 1 × the two ends, less the prediction."""

    def export(self, predicted: Var, blocks: Sequence[MatrixVar]) -> list[Var]:
        level = _to_scale(predicted.maximum(self.least), self.scale, op.Log)
        inputs = concat([level, *(s.export(blocks) for s in self.summaries)], axis=1) - self.centres
        ends = concat([inputs, inputs.maximum(0)], axis=1) @ self.weights[:-1] + self.weights[-1]
        ends = _in_units(level + ends, self.scale, op.Exp)
        low, high = ends[:, :1].minimum(predicted), ends[:, 1:].maximum(predicted)
        return [op.Clip(end, *self.limits).reshape(-1) for end in (low, high)]


def fit_range(
    coverage: float, goal: Goal, predicted: np.ndarray, blocks: Sequence[Block], groups: np.ndarray
) -> tuple[Range, dict[str, np.ndarray]]:
    """Also the `low` and `high` of these rows, each from a regression that had not seen it."""
    actual, rows = goal.values, len(goal)
    if (needed := math.ceil((rows + 1) * coverage - 1e-9)) > rows:
        raise DataError(
            f"--interval {coverage:g} is more than the {rows:,} held-out rows can promise. "
            "The best that they support is "
            f"--interval {math.floor(rows / (rows + 1) * 1000) / 1000:g}."
        )
    is_logarithmic = bool(np.ptp(actual)) and is_skewed((actual - actual.mean()) / actual.std())
    scale = (
        Scale.of(actual, True, shift=1)
        if is_logarithmic
        else Scale(None, actual.mean(), actual.std() or 1)
    )
    least = float(actual.min()) if is_logarithmic else -np.inf
    level, height = (_to_scale(v, scale, np.log) for v in (predicted.clip(least), actual))
    summaries, inputs = _summaries(Examples(blocks, height, 0, groups), level)
    centres = inputs.mean(axis=0)
    design = np.column_stack([inputs - centres, (inputs - centres).clip(0), np.ones(rows)])

    def weights(among: np.ndarray) -> np.ndarray:
        tails = (1 - coverage) / 2, (1 + coverage) / 2
        own = design[among], (height - level)[among], goal.counts[among]
        return np.column_stack([_quantile_fit(*own, tail) for tail in tails])

    folds, ends = assign_folds(groups, height, 3, 0), np.zeros((rows, 2))
    for fold in np.unique(folds):
        ends[folds == fold] = design[folds == fold] @ weights(folds != fold)
    ends += level[:, None]
    widening = _widening(ends, height, goal.counts, needed / rows)
    limits, ends = _limits(actual), _in_units(ends @ widening, scale, np.exp)
    low, high = np.minimum(ends[:, 0], predicted), np.maximum(ends[:, 1], predicted)
    fitted = Range(scale, least, limits, summaries, centres, weights(folds >= 0) @ widening)
    return fitted, {"low": low.clip(*limits), "high": high.clip(*limits)}


def _widening(ends: np.ndarray, height: np.ndarray, counts: np.ndarray, share: float) -> np.ndarray:
    """The matrix that moves each row's ends, by shares of its own width, to hold `share` of rows.

    Where many rows lie at the lowest value, none may be left below, and the top end makes up.
    """
    widths = (ends[:, 1] - ends[:, 0]).clip(1e-9)

    def margin(outside: np.ndarray, within: float) -> float:
        found = np.quantile(outside, within - 1e-12, weights=counts, method="inverted_cdf")
        return float(np.clip(found, -0.45, 10)) + 1e-4  # so that rounding loses no tied row

    below, above = (ends[:, 0] - height) / widths, (height - ends[:, 1]) / widths
    down = margin(below, (1 + share) / 2)
    up = margin(np.where(below > down, 10, above), share)
    return np.array([[1 + down, -up], [-down, 1 + up]])


def _summaries(examples: Examples, level: np.ndarray) -> tuple[list[Projection], np.ndarray]:
    """Those that have any skill, and the rows' inputs: the level, and each of them held out."""
    design, splits = Design(examples.blocks), examples.splits()
    summaries, inputs = [], [level]
    misses = examples.goal - level
    for target in (examples.goal, abs(misses - np.median(misses))):
        projection, held_out = fit_ridge(design, target, splits)
        if np.square(held_out - target).mean() < (1 - _LEAST_SKILL) * target.var():
            summaries.append(projection)
            inputs.append(held_out)
    return summaries, np.column_stack(inputs)


def _quantile_fit(
    design: np.ndarray, target: np.ndarray, counts: np.ndarray, share: float
) -> np.ndarray:
    """The penalty is about what chance gives a useless input, so few rows get one width for all."""
    from sklearn.linear_model import QuantileRegressor

    if len(target) * min(share, 1 - share) < _LEAST_TAIL:
        return np.append(np.zeros(design.shape[1] - 1), np.quantile(target, share))
    some = np.random.default_rng(0).permutation(len(target))[:_MOST_ROWS]
    spreads = design[some, :-1].std(axis=0) + 1e-9
    fit = QuantileRegressor(quantile=share, alpha=np.sqrt(share * (1 - share) / len(some)) / 2)
    fit.fit(design[some, :-1] / spreads, target[some], counts[some] / counts[some].mean())
    return np.append(fit.coef_ / spreads, fit.intercept_)


def _limits(actual: np.ndarray) -> tuple[float, float]:
    """Zero for a goal that is never negative; and an end that many rows share, as ratings do."""
    low, high = (
        float(end) if np.sum(actual == end) >= max(3, 0.01 * len(actual)) else beyond
        for end, beyond in ((actual.min(), -np.inf), (actual.max(), np.inf))
    )
    return max(low, 0.0) if actual.min() >= 0 else low, high


def _to_scale(values: Any, scale: Scale, log: Any) -> Any:
    values = values if scale.origin is None else log(values - scale.origin)
    return (values - scale.mean) / scale.spread


def _in_units(values: Any, scale: Scale, exp: Any) -> Any:
    values = values * scale.spread + scale.mean
    return values if scale.origin is None else exp(values) + scale.origin
