"""Making a learner as sure of itself as held-out rows bear out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from textop.features import Block, MatrixVar
from textop.graph import Var, op
from textop.learners.examples import Examples
from textop.learners.interface import Learner, Predictor
from textop.learners.probabilities import softmax

_FLOOR = 0.003  # spread over the classes, since a tree gives some of them no chance at all
_PENALTY = 0.1  # on moving the two powers, against a log loss summed over rows


@dataclass(frozen=True)
class Calibration:
    """Probabilities in proportion to `given ** sharpness * shares ** prior`.

    With two classes this is Platt scaling. It has two parameters however many classes there are.
    """

    sharpness: float
    prior: float

    @classmethod
    def fit(cls, given: np.ndarray, classes: np.ndarray, shares: np.ndarray) -> Calibration:
        """`shares` are, for each row, those of the rows that its prediction was fitted on.

        Counted with the row itself, the share of a rare class would give that class away.
        """
        terms = np.stack([_logarithm(given), np.log(shares)])
        # As if one more row had been of any class, so that no mistake so far isn't certainty.
        targets = shares / (len(classes) + 1)
        targets[np.arange(len(classes)), classes] += len(classes) / (len(classes) + 1)

        def loss(powers: np.ndarray) -> tuple[float, np.ndarray]:
            chances, moved = softmax(np.tensordot(powers, terms, 1)), powers - (1, 0)
            surprise = -np.vdot(targets, np.log(chances + 1e-300)) + _PENALTY * moved @ moved / 2
            gradient = np.tensordot(terms, chances - targets) + _PENALTY * moved
            return surprise / len(classes), gradient / len(classes)

        # Some sharpness is always kept, so that rows stay in the learner's order. The shares may
        # be taken out, but they count no more than once.
        best = minimize(loss, (1, 0), jac=True, bounds=[(0.05, 30), (-30, 1)], tol=1e-5)
        return cls(float(best.x[0]), float(best.x[1]))

    def apply(self, given: np.ndarray, shares: np.ndarray) -> np.ndarray:
        return softmax(_logarithm(given) * self.sharpness + self.prior * np.log(shares))

    def export(self, given: Var, shares: np.ndarray) -> Var:
        logarithm = op.Log(given + _FLOOR / len(shares))
        return op.Softmax(logarithm * self.sharpness + self.prior * np.log(shares), axis=1)


def _logarithm(given: np.ndarray) -> np.ndarray:
    return np.log(given.astype(np.float64) + _FLOOR / given.shape[1])


@dataclass(frozen=True)
class Calibrated(Learner):
    """A learner with the powers that were found for it on held-out rows."""

    learner: Learner
    calibration: Calibration

    def fit(self, examples: Examples) -> Predictor:
        return _CalibratedFit(self.learner.fit(examples), self.calibration, examples.shares)


@dataclass(frozen=True)
class _CalibratedFit(Predictor):
    inner: Predictor
    calibration: Calibration
    shares: np.ndarray

    def predict(self, blocks: Sequence[Block]) -> np.ndarray:
        return self.calibration.apply(self.inner.predict(blocks), self.shares)

    def export(self, blocks: Sequence[MatrixVar]) -> Var:
        return self.calibration.export(self.inner.export(blocks), self.shares)
