"""How far the main metric might be from its value on very many rows."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from textop.datasets.goals import Goal

_RESAMPLES = 400
_MOST_VALUES = 40_000_000  # rows × resamples

Metric: TypeAlias = Callable[[np.ndarray], float]
"""Its value when each row counts so many times."""


def main_metric(goal: Goal, predicted: np.ndarray, chosen: np.ndarray) -> Metric:
    """R² for a number, ROC AUC for two classes, accuracy for more, and macro F1 for labels."""
    unweighted = _metric(goal, predicted, chosen)
    return lambda times: unweighted(times * goal.counts)


def _metric(goal: Goal, predicted: np.ndarray, chosen: np.ndarray) -> Metric:
    actual = goal.values
    if goal.task == "labels":
        occurs = goal.targets.any(axis=0)
        has, given = goal.targets[:, occurs] * 1.0, chosen[:, occurs] * 1.0
        hits, either = 2 * has * given, has + given
        return lambda w: np.nanmean(w @ hits / (w @ either)) if (w @ either).any() else np.nan
    if goal.classes is None:
        errors, centred = np.square(predicted[:, 0] - actual), actual - actual.mean()
        return lambda w: 1 - w @ errors / (w @ centred**2 - (w @ centred) ** 2 / w.sum())
    if predicted.shape[1] > 2:
        is_right = chosen == actual
        return lambda w: w @ is_right / w.sum()
    ranks = np.unique(predicted[:, 1], return_inverse=True)[1]

    def auc(weights: np.ndarray) -> float:
        false, true = (np.bincount(ranks, weights * (actual == side)) for side in (0, 1))
        return float(true @ (false.cumsum() - false / 2) / (true.sum() * false.sum()))

    return auc


def resampled(metric: Metric, groups: np.ndarray) -> np.ndarray:
    """Its values as whole groups are drawn again, since the rows of one err together."""
    random, groups = np.random.default_rng(0), np.unique(groups, return_inverse=True)[1]
    count = int(np.clip(_MOST_VALUES // len(groups), 80, _RESAMPLES))
    with np.errstate(divide="ignore", invalid="ignore"):
        values = [metric(random.poisson(1, groups.max() + 1)[groups] * 1.0) for _ in range(count)]
    return np.array(values)[np.isfinite(values)]


def interval(goal: Goal, metric: Metric, groups: np.ndarray) -> list[float] | None:
    """The 95% bootstrap interval, or None if these rows leave the metric undefined."""
    if len(np.unique(goal.values)) < 2 or len(values := resampled(metric, groups)) < 10:
        return None
    low, high = np.quantile(values, [0.025, 0.975])
    if goal.classes is not None:
        # No mistake in n rows shows only that the rate is below about 3 in n.
        is_pair = len(goal.classes) == 2 and goal.task != "labels"
        rarest = np.bincount(goal.values).min() if is_pair else len(goal)
        margin = min(3 / min(rarest, len(np.unique(groups))), 0.5)
        low, high = min(low, 1 - margin), max(high, margin)
    return [float(low), float(high)]
