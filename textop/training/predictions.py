"""Rows with a known goal, beside what a model that had not seen them predicted."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from textop.datasets.goals import Goal
from textop.modelfile.file import probability_names
from textop.tables import as_frame
from textop.training.decisions.cuts import cut_table
from textop.training.intervals import interval, main_metric
from textop.training.metrics import confusion, likeliest, metrics, plain, tallies

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Predictions:
    goal: Goal
    """`goal.values` are the actual values, and `goal.rows` their places in the table."""
    predicted: np.ndarray
    """Rows × 1 for a number, or rows × classes of probabilities."""
    baseline: np.ndarray
    """The same from a constant: the training rows' mean, or their share of each class."""
    groups: np.ndarray
    decided: dict[str, np.ndarray] = field(default_factory=dict)
    """What a decision adds: the `chosen` classes or labels, `sure`, or `low` and `high`."""

    @property
    def chosen(self) -> np.ndarray:
        """Each row's number, the position of its class, or whether it is given each label."""
        return self.decided.get("chosen", likeliest(self.goal, self.predicted))

    def take(self, at: np.ndarray) -> Predictions:
        decided = {name: values[at] for name, values in self.decided.items()}
        return Predictions(
            self.goal.take(at), self.predicted[at], self.baseline[at], self.groups[at], decided
        )

    def to_table(self) -> pa.Table:
        """`row` from 0, `actual`, and the columns that `score` gives."""
        goal, names = self.goal, probability_names(self.goal.classes or [])
        columns = {
            "row": goal.rows,
            "actual": goal.written(),
            "prediction": goal.written(self.chosen),
        }
        columns |= {name: values for name, values in self.decided.items() if name != "chosen"}
        return pa.table(
            columns | dict(zip(names, self.predicted.T.astype(np.float32), strict=False))
        )

    def to_frame(self) -> pd.DataFrame:
        return as_frame([self.to_table()], None)

    def summary(self) -> dict[str, Any]:
        """JSON, with null for a metric that these rows leave undefined."""
        goal = self.goal
        # Folds' constants differ a little, which is no skill: rank by their mean.
        constant = np.broadcast_to(self.baseline.mean(0), self.baseline.shape)
        # For F1, the best constant answer is every label.
        every = np.ones(constant.shape, bool) if goal.task == "labels" else None
        baseline = metrics(goal, constant, every)
        ends = interval(goal, main_metric(goal, self.predicted, self.chosen), self.groups)
        summary: dict[str, Any] = {
            "rows": len(goal),
            "metrics": metrics(goal, self.predicted, self.chosen),
            "baseline": baseline,
            "interval": ends,
            "beatsBaseline": bool(ends and ends[0] > (next(iter(baseline.values())) or 0)),
            **self._rates(),
        }
        if goal.classes is None:
            return summary
        hits, given, actual = tallies(goal, self.chosen)
        rows = tallies(replace(goal, weights=None), self.chosen)[2]
        with np.errstate(invalid="ignore"):
            by_class = zip(goal.classes, rows, hits / given, hits / actual, strict=True)
        summary["byClass"] = [
            {"class": name, "rows": int(n), "precision": plain(p), "recall": plain(r)}
            for name, n, p, r in by_class
        ]
        if goal.task != "labels":
            summary["confusionMatrix"] = confusion(goal, self.chosen).tolist()
        return summary

    def cuts(self) -> list[dict[str, Any]]:
        """For two classes: some cuts, each with the option that picks it."""
        return cut_table(self.goal, self.predicted, self.groups)

    def _rates(self) -> dict[str, float | None]:
        actual, shares = self.goal.values, self.goal.counts / self.goal.counts.sum()
        if (sure := self.decided.get("sure")) is not None:
            right = shares[sure] @ (self.chosen == actual)[sure]
            share = float(shares @ sure)
            return {"sureShare": share, "sureAccuracy": float(right / share) if share else None}
        if "low" in self.decided:
            low, high = self.decided["low"], self.decided["high"]
            return {
                "coverage": float(shares @ ((low <= actual) & (actual <= high))),
                "medianWidth": float(np.median(high - low)),
            }
        return {}
