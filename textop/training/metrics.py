"""How good predictions are. Each row counts as much as its weight."""

import numpy as np

from textop.datasets.goals import Goal

_TOP = 3


def constant_prediction(goal: Goal) -> np.ndarray:
    """The one row of predictions that best suits these rows."""
    return np.average(goal.targets, axis=0, weights=goal.counts)


def likeliest(goal: Goal, predicted: np.ndarray) -> np.ndarray:
    """What is predicted where no cut has been set."""
    if goal.task == "labels":
        return predicted >= 0.5
    return predicted[:, 0] if goal.classes is None else predicted.argmax(axis=1)


def metrics(
    goal: Goal, predicted: np.ndarray, chosen: np.ndarray | None = None
) -> dict[str, float | None]:
    """The headline metric comes first. `chosen` is each row's class or labels."""
    chosen = likeliest(goal, predicted) if chosen is None else chosen
    measure = {"number": _of_numbers, "labels": _of_labels}.get(goal.task, _of_classes)
    with np.errstate(divide="ignore", invalid="ignore"):
        return {name: plain(value) for name, value in measure(goal, predicted, chosen).items()}


def ranked(is_hit: np.ndarray, scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each distinct score from the highest: how many misses and hits have it."""
    ranks = np.unique(-scores, return_inverse=True)[1]
    return np.array([np.bincount(ranks, counts * side) for side in (~is_hit, is_hit)])


def roc_auc(is_hit: np.ndarray, scores: np.ndarray, counts: np.ndarray) -> float:
    """The chance that a positive row outscores a negative one; a tie counts half."""
    misses, hits = ranked(is_hit, scores, counts)
    return float(misses @ (hits.cumsum() - hits / 2) / (hits.sum() * misses.sum()))


def average_precision(is_hit: np.ndarray, scores: np.ndarray, counts: np.ndarray) -> float:
    misses, hits = ranked(is_hit, scores, counts)
    return float(hits @ (hits.cumsum() / (hits + misses).cumsum()) / hits.sum())


def confusion(goal: Goal, chosen: np.ndarray, counts: np.ndarray | None = None) -> np.ndarray:
    """Actual classes × predicted classes."""
    count = len(goal.classes or [])
    return np.bincount(goal.values * count + chosen, counts, count * count).reshape(count, count)


def tallies(goal: Goal, chosen: np.ndarray) -> np.ndarray:
    """For each class or label: the rows that are rightly given it, are given it, and have it."""
    if goal.task == "labels":
        return np.array([goal.counts @ m for m in (goal.targets & chosen, chosen, goal.targets)])
    cells = confusion(goal, chosen, goal.counts)
    return np.array([cells.diagonal(), cells.sum(axis=0), cells.sum(axis=1)])


def _of_numbers(goal: Goal, _: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    actual, shares = goal.values, goal.counts / goal.counts.sum()
    squared = shares @ np.square(predicted - actual)
    (variance, shared), (_, own) = np.cov(actual, predicted, aweights=shares, ddof=0)
    return {
        "r2": 1 - squared / variance if np.ptp(actual) else np.nan,
        "rmse": np.sqrt(squared),
        "mae": shares @ abs(predicted - actual),
        "pearson": shared / np.sqrt(variance * own)
        if np.ptp(actual) and np.ptp(predicted)
        else np.nan,
    }


def _of_classes(goal: Goal, predicted: np.ndarray, chosen: np.ndarray) -> dict[str, float]:
    (hits, given, actual), counts = tallies(goal, chosen), goal.counts
    is_pair, own = len(hits) == 2, predicted[np.arange(len(goal)), goal.values]
    # Two classes are judged by the second; more, by the mean over those that occur.
    judged = np.array([1]) if is_pair else np.flatnonzero(actual)
    auc = np.mean([roc_auc(goal.values == at, predicted[:, at], counts) for at in judged])
    found = {
        **({"rocAuc": auc} if is_pair else {}),
        "accuracy": hits.sum() / actual.sum(),
        "rocAuc": auc,
        "precision": (hits / given if is_pair else np.nan_to_num(hits / given))[judged].mean(),
        "recall": (hits / actual)[judged].mean(),
        "f1": (2 * hits / (given + actual))[judged].mean(),
        "logLoss": np.average(-np.log(np.maximum(own, 1e-7)), weights=counts),
    }
    if is_pair:
        found["averagePrecision"] = average_precision(goal.values == 1, predicted[:, 1], counts)
    elif len(hits) > _TOP:
        best = np.argsort(-predicted, axis=1, kind="stable")[:, :_TOP]
        found["top3Accuracy"] = np.average((best == goal.values[:, None]).any(1), weights=counts)
    return found


def _of_labels(goal: Goal, predicted: np.ndarray, chosen: np.ndarray) -> dict[str, float]:
    (hits, given, actual), targets = tallies(goal, chosen), goal.targets
    judged = np.flatnonzero(actual)
    ranking = [average_precision(targets[:, at], predicted[:, at], goal.counts) for at in judged]
    return {
        "macroF1": (2 * hits / (given + actual))[judged].sum() / len(judged),
        "microF1": 2 * hits.sum() / (given + actual).sum(),
        "precision": np.nan_to_num(hits / given)[judged].sum() / len(judged),
        "recall": (hits / actual)[judged].sum() / len(judged),
        "averagePrecision": np.sum(ranking) / len(judged),
        "exactMatch": np.average((targets == chosen).all(axis=1), weights=goal.counts),
    }


def plain(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
