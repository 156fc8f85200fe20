"""A numeric goal, learned on a scale that suits it and predicted within its own range."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize_scalar

from textop.features import Block, MatrixVar
from textop.graph import Var, op
from textop.learners.examples import Examples
from textop.learners.interface import Learner, Predictor

_SKEWED = 1.5  # the skewness from which a few large amounts would decide a fit by least squares
_PRIOR = 5  # rows' worth of belief that a learner's predictions need no shrinking
# The logarithm starts this many median heights below the least amount, so that it tames the large
# amounts without magnifying the differences between small ones.
_SHIFT = 8


@dataclass(frozen=True)
class Scale:
    """The standardised logarithm of the goal's height above `origin`, or the goal if None."""

    origin: float | None
    mean: float = 0
    spread: float = 1

    @classmethod
    def of(cls, goal: np.ndarray, is_logarithmic: bool, shift: float = _SHIFT) -> Scale:
        if not is_logarithmic or not np.ptp(goal):
            return cls(None)
        origin = goal.min() - shift * np.median(goal[goal > goal.min()] - goal.min())
        logarithms = np.log(goal - origin)
        return cls(origin, logarithms.mean(), logarithms.std())

    def apply(self, examples: Examples) -> Examples:
        if self.origin is None:
            return examples
        return replace(
            examples, goal=(np.log(examples.goal - self.origin) - self.mean) / self.spread
        )


def is_skewed(goal: np.ndarray) -> bool:
    """For a standardised goal with more values than a rating has."""
    return bool(np.mean(goal**3) > _SKEWED and len(np.unique(goal)) > 10)


@dataclass(frozen=True)
class Amount(Learner):
    """A learner on the goal's scale, whose prediction is `slope * its own + offset` there."""

    learner: Learner
    is_logarithmic: bool
    slope: float = 1
    offset: float = 0

    def calibrated(self, predicted: np.ndarray, actual: np.ndarray, scale: Scale) -> Amount:
        """With the line that makes held-out predictions on the scale the mean of their rows."""
        if scale.origin is None:
            # Each fold's mean leans away from its held-out rows, so the line has no offset.
            slope = (predicted @ actual + _PRIOR) / (predicted @ predicted + _PRIOR)
            return replace(self, slope=float(np.clip(slope, 0.05, 1)))
        logarithms, heights = predicted * scale.spread, np.exp(actual * scale.spread)

        def offset(slope: float) -> float:
            return float(np.log(heights.sum() / np.exp(slope * logarithms).sum()))

        def deviance(slope: float) -> float:  # Poisson's, in which no one row counts for much
            return -float(heights @ (slope * logarithms + offset(slope)))

        slope = minimize_scalar(deviance, bounds=(0.05, 1.2), method="bounded").x
        return replace(self, slope=float(slope), offset=offset(slope) / scale.spread)

    def in_units(self, predicted: np.ndarray, scale: Scale) -> np.ndarray:
        predicted = predicted * self.slope + self.offset
        if scale.origin is None:
            return predicted
        return np.asarray(np.exp(predicted * scale.spread + scale.mean) + scale.origin)

    def fit(self, examples: Examples) -> Predictor:
        scale = Scale.of(examples.goal, self.is_logarithmic)
        inner = self.learner.fit(scale.apply(examples))
        return _AmountFit(inner, self, scale, examples.goal.min(), examples.goal.max())


@dataclass(frozen=True)
class _AmountFit(Predictor):
    inner: Predictor
    amount: Amount
    scale: Scale
    low: float
    high: float

    def predict(self, blocks: Sequence[Block]) -> np.ndarray:
        return self.amount.in_units(self.inner.predict(blocks), self.scale).clip(
            self.low, self.high
        )

    def export(self, blocks: Sequence[MatrixVar]) -> Var:
        predicted = self.inner.export(blocks) * self.amount.slope + self.amount.offset
        if self.scale.origin is not None:
            predicted = op.Exp(predicted * self.scale.spread + self.scale.mean) + self.scale.origin
        return predicted.maximum(self.low).minimum(self.high)

    def tuned(self) -> Learner:
        return replace(self.amount, learner=self.inner.tuned() or self.amount.learner)
