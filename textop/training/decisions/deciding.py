"""The decision that `train` is asked for, and the graph's outputs that follow from it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from textop.datasets.dataset import Dataset
from textop.datasets.goals import Goal
from textop.errors import TextopError
from textop.features import MatrixVar, Transform
from textop.graph import Var, const, op, where
from textop.graph.building import Shape
from textop.graph.strings import join
from textop.learners.examples import assign_folds
from textop.modelfile.file import DECISIONS, PREDICTION, PROBABILITIES
from textop.training.decisions.cuts import cut_for, label_cuts
from textop.training.decisions.ranges import Range, fit_range
from textop.training.decisions.rates import Curve
from textop.training.predictions import Predictions

_NEEDS = {
    **dict.fromkeys(["threshold", "precision", "recall"], "two classes"),
    "accuracy": "classes",
    "interval": "a number",
}
_OPTIONS = {
    "two classes": "--threshold, --precision, --recall or --accuracy",
    "classes": "--accuracy",
    "a number": "--interval",
    "sets of labels": "no option: each label's cut is tuned for F1",
}
_MANY_ROWS, _MANY_EVENTS = 20_000, 250


@dataclass(frozen=True)
class Request:
    """One of the options that ask for a decision, or none."""

    option: str | None
    rate: float = 0

    @classmethod
    def of(cls, **options: float | None) -> Request:
        given = {name: rate for name, rate in options.items() if rate is not None}
        if len(given) > 1:
            raise TextopError(f"--{' and --'.join(given)} can't be used together. Give one.")
        for name, rate in given.items():
            if not isinstance(rate, Real) or not 0 < rate < 1:
                raise TextopError(
                    f"--{name}: give a share between 0 and 1, such as 0.9, not {rate!r}."
                )
            return cls(name, float(rate))
        return cls(None)

    def check(self, goal: Goal) -> None:
        what = {"number": "a number", "labels": "sets of labels"}.get(goal.task) or (
            "two classes" if is_pair(goal) else "classes"
        )
        if self.option and not what.endswith(_NEEDS[self.option]):
            count = f"{len(goal.classes or []):,} " * (what == "classes")
            raise TextopError(
                f"--{self.option} is for a goal of {_NEEDS[self.option]}, and {goal.name} has "
                f"{count}{what}. Use {_OPTIONS[what]}."
            )

    def needs_every_row(self, goal: Goal) -> bool:
        """Whether a holdout of a fifth would be too few rows to set a cut or a range on."""
        is_rare = is_pair(goal) and np.bincount(goal.values).min() < _MANY_EVENTS
        if is_rare or self.option == "interval":
            return len(goal) < _MANY_ROWS
        is_promise = self.option not in (None, "threshold")
        return len(goal) < _MANY_ROWS / 4 and (is_promise or goal.task == "labels")

    def settle(
        self, held: Predictions, data: Dataset, transform: Transform
    ) -> tuple[Decision, Predictions]:
        """The decision, and the held-out rows as it decides them."""
        goal, predicted = held.goal, held.predicted
        decision, decided = Decision(self), dict[str, np.ndarray]()
        if goal.task == "labels":
            decision = Decision(self, label_cuts(goal, predicted))
            decided = {"chosen": _labels_by_other_rows(held)}
        elif self.option == "interval":
            blocks = transform.transform(
                data.table.take(np.searchsorted(data.goal.rows, goal.rows))
            )
            ends, decided = fit_range(self.rate, goal, predicted[:, 0], blocks, held.groups)
            decision = Decision(self, range=ends)
        elif self.option:
            is_sure = self.option == "accuracy"
            scores = (predicted.max(axis=1) if is_sure else predicted[:, 1]).astype(np.float32)
            cut = self.rate
            if self.option != "threshold":
                is_hit = goal.values == (held.chosen if is_sure else 1)
                curve = Curve.of(is_hit, scores, goal.counts, held.groups)
                cut = cut_for(self.option, self.rate, curve, len(goal))
            decision = Decision(self, np.array([cut], np.float32))
            decided = {"sure": scores >= cut} if is_sure else {"chosen": (scores >= cut) * 1}
        return decision, replace(held, decided=decided)


@dataclass(frozen=True)
class Decision:
    request: Request
    cuts: np.ndarray | None = None
    """One for each label; or one, on the second class or on the likeliest."""
    range: Range | None = None

    def describe(self) -> dict[str, Any] | None:
        """JSON: the option with its rate, and the `threshold` or `thresholds` that it led to."""
        option, cuts = self.request.option, [] if self.cuts is None else self.cuts.tolist()
        if option is None:
            return {"thresholds": cuts} if cuts else None
        return ({"threshold": cuts[0]} if cuts else {}) | {option: self.request.rate}

    def export(
        self, predicted: Var, blocks: Sequence[MatrixVar], goal: Goal
    ) -> dict[str, tuple[Var, Shape]]:
        if goal.classes is None:
            vectors = {PREDICTION: predicted.reshape(-1)}
            if self.range:
                low, high = self.range.export(predicted, blocks)
                vectors |= {DECISIONS["low"]: low, DECISIONS["high"]: high}
            return {name: (vector, ["N"]) for name, vector in vectors.items()}
        chances, more = predicted.astype(np.float32), dict[str, tuple[Var, Shape]]()
        if goal.task == "labels":
            prediction = _joined(chances >= self.cuts, goal)
        elif _NEEDS.get(self.request.option or "") == "two classes":
            prediction = const(goal.classes)[(chances[:, 1] >= self.cuts).astype(np.int64)]
        else:
            prediction = const(goal.classes)[op.ArgMax(chances, axis=1, keepdims=0)]
        if self.request.option == "accuracy":
            more[DECISIONS["sure"]] = op.ReduceMax(chances, [1], keepdims=0) >= self.cuts, ["N"]
        return {
            PREDICTION: (prediction, ["N"]),
            PROBABILITIES: (chances, ["N", len(goal.classes)]),
            **more,
        }


def is_pair(goal: Goal) -> bool:
    return goal.task != "labels" and len(goal.classes or []) == 2


def _labels_by_other_rows(held: Predictions) -> np.ndarray:
    """Cuts that were tuned on the rows that they are measured on would flatter F1."""
    folds = assign_folds(held.groups, held.goal.values, 5, 0)
    chosen = np.zeros(held.predicted.shape, bool)
    for fold in np.unique(folds):
        others = held.take(np.flatnonzero(folds != fold))
        cuts = label_cuts(others.goal, others.predicted)
        chosen[folds == fold] = held.predicted[folds == fold] >= cuts
    return chosen


def _joined(is_given: Var, goal: Goal) -> Var:
    names = np.array(goal.classes, object)
    is_later = op.CumSum(is_given.astype(np.int64), 1) > 1
    return join(where(is_given, where(is_later, const(goal.separator + names), names), ""))
