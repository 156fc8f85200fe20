"""How good predictions are, beside those of a constant."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from textop.datasets.goals import Goal
from textop.learners.probabilities import log_loss
from textop.model import Model
from textop.modelfile.drift import Drift
from textop.modelfile.file import PREDICTION, PROBABILITIES
from textop.training.intervals import interval


@dataclass(frozen=True)
class Predictions:
    """Rows with a known goal, and what a model that had not seen them predicted."""

    goal: Goal
    """`goal.values` are the actual values, and `goal.rows` their places in the table."""
    predicted: np.ndarray
    """Rows × 1 for a number, or rows × classes of probabilities."""
    baseline: np.ndarray
    """The same from a constant: the training rows' mean, or their share of each class."""

    def take(self, positions: np.ndarray) -> Predictions:
        return Predictions(
            self.goal.take(positions), self.predicted[positions], self.baseline[positions]
        )

    def summary(self, groups: np.ndarray | None = None) -> dict[str, Any]:
        """JSON, with null for a metric that these rows leave undefined."""
        goal = self.goal
        summary: dict[str, Any] = {
            "rows": len(goal),
            "metrics": metrics(goal, self.predicted),
            # Folds' constants differ a little, which is no skill: rank by their mean.
            "baseline": metrics(goal, np.broadcast_to(self.baseline.mean(0), self.baseline.shape)),
        }
        ends = interval(goal, self.predicted, np.arange(len(goal)) if groups is None else groups)
        constant = next(iter(summary["baseline"].values()))
        summary |= {"interval": ends, "beatsBaseline": bool(ends and ends[0] > constant)}
        if goal.classes is None:
            return summary
        confusion = _confusion(goal, self.predicted)
        by_class = zip(goal.classes, confusion.sum(1), *_precision_recall(confusion), strict=True)
        return summary | {
            "byClass": [
                {"class": name, "rows": int(rows), "precision": _plain(p), "recall": _plain(r)}
                for name, rows, p, r in by_class
            ],
            "confusionMatrix": confusion.tolist(),
        }


def predictions_of(model: Model, rows: pa.Table, drift: Drift | None = None) -> np.ndarray:
    """What the file predicts, in the shape that a predictor gives."""
    output = PREDICTION if model.metadata.classes is None else PROBABILITIES
    return model.run(rows, [output], drift)[0].reshape(len(rows), -1).astype(np.float64)


def constant_prediction(goal: Goal) -> np.ndarray:
    """The one row of predictions that best suits these rows."""
    if goal.classes is None:
        return goal.values.mean(keepdims=True)
    return np.bincount(goal.values, minlength=len(goal.classes)) / len(goal)


def metrics(goal: Goal, predicted: np.ndarray) -> dict[str, float | None]:
    """The headline metric comes first."""
    with np.errstate(divide="ignore", invalid="ignore"):
        found = (
            _of_numbers(goal, predicted) if goal.classes is None else _of_classes(goal, predicted)
        )
    return {name: _plain(value) for name, value in found.items()}


def roc_auc(is_positive: np.ndarray, scores: np.ndarray) -> float:
    """The chance that a positive row outscores a negative one; a tie counts half."""
    positives, negatives = scores[is_positive], np.sort(scores[~is_positive])
    if not len(positives) or not len(negatives):
        return np.nan
    beaten = sum(np.searchsorted(negatives, positives, side).sum() for side in ("left", "right"))
    return float(beaten / (2 * len(positives) * len(negatives)))


def _of_numbers(goal: Goal, predicted: np.ndarray) -> dict[str, float]:
    actual, predicted = goal.values, predicted[:, 0]
    errors = predicted - actual
    squared = np.square(errors).mean()
    both_vary = np.ptp(actual) and np.ptp(predicted)
    return {
        "r2": 1 - squared / actual.var() if np.ptp(actual) else np.nan,
        "rmse": np.sqrt(squared),
        "mae": abs(errors).mean(),
        "pearson": np.corrcoef(actual, predicted)[0, 1] if both_vary else np.nan,
    }


def _of_classes(goal: Goal, predicted: np.ndarray) -> dict[str, float]:
    confusion = _confusion(goal, predicted)
    precision, recall = _precision_recall(confusion)
    # Two classes are judged by the second; more, by the mean over those that occur.
    judged = np.array([1]) if len(confusion) == 2 else np.flatnonzero(confusion.sum(1))
    if len(confusion) > 2:
        precision = np.nan_to_num(precision)
    hits, totals = confusion.diagonal(), confusion.sum(0) + confusion.sum(1)
    auc = {"rocAuc": np.mean([roc_auc(goal.values == at, predicted[:, at]) for at in judged])}
    return {
        **(auc if len(confusion) == 2 else {}),
        "accuracy": hits.sum() / len(goal),
        **auc,
        "precision": precision[judged].mean(),
        "recall": recall[judged].mean(),
        "f1": (2 * hits / totals)[judged].mean(),
        "logLoss": log_loss(predicted, goal.values),
    }


def _confusion(goal: Goal, predicted: np.ndarray) -> np.ndarray:
    """Actual classes × predicted classes."""
    count = predicted.shape[1]
    cells = goal.values * count + predicted.argmax(axis=1)
    return np.bincount(cells, minlength=count * count).reshape(count, count)


def _precision_recall(confusion: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    with np.errstate(invalid="ignore"):
        return confusion.diagonal() / confusion.sum(0), confusion.diagonal() / confusion.sum(1)


def _plain(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
