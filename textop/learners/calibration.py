"""Making a learner as sure of itself as held-out rows bear out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from textop.features import Block, MatrixVar
from textop.graph import Var, op
from textop.learners.examples import Examples
from textop.learners.interface import Learner, Predictor
from textop.learners.probabilities import softmax

_FLOOR = 0.003  # spread over the classes, since a tree gives some of them no chance at all
_DOUBT = 0.1  # the penalty on moving the two powers, against a log loss summed over rows


@dataclass(frozen=True)
class Calibration:
    """Probabilities in proportion to `given ** sharpness * shares ** prior`.

    With two classes this is Platt scaling. It has two parameters however many classes there are.
    """

    sharpness: float
    prior: float
    shares: np.ndarray

    @classmethod
    def fit(cls, given: np.ndarray, classes: np.ndarray, shares: np.ndarray) -> Calibration:
        terms = np.stack(np.broadcast_arrays(_logarithm(given), np.log(shares)))
        # As if one more row had been of any class, so that no mistake so far isn't certainty.
        targets = np.tile(shares / (len(classes) + 1), (len(classes), 1))
        targets[np.arange(len(classes)), classes] += len(classes) / (len(classes) + 1)

        def loss(powers: np.ndarray) -> tuple[float, np.ndarray]:
            chances, moved = softmax(np.tensordot(powers, terms, 1)), powers - (1, 0)
            surprise = -np.vdot(targets, np.log(chances + 1e-300)) + _DOUBT * moved @ moved / 2
            slope = np.tensordot(terms, chances - targets) + _DOUBT * moved
            return surprise / len(classes), slope / len(classes)

        # Some sharpness is always kept, so that rows stay in the learner's order.
        best = minimize(loss, (1, 0), jac=True, bounds=[(0.05, 30), (-30, 30)], tol=1e-5)
        return cls(float(best.x[0]), float(best.x[1]), shares)

    def apply(self, given: np.ndarray) -> np.ndarray:
        return softmax(_logarithm(given) * self.sharpness + self.prior * np.log(self.shares))

    def export(self, given: Var) -> Var:
        logarithm = op.Log(given + _FLOOR / len(self.shares))
        return op.Softmax(logarithm * self.sharpness + self.prior * np.log(self.shares), axis=1)


def _logarithm(given: np.ndarray) -> np.ndarray:
    return np.log(given.astype(np.float64) + _FLOOR / given.shape[1])


@dataclass(frozen=True)
class Calibrated(Learner):
    """A learner with the powers that were found for it on held-out rows."""

    learner: Learner
    calibration: Calibration

    def fit(self, examples: Examples) -> Predictor:
        # A refit may have classes that the first fit's rows lacked.
        calibration = replace(self.calibration, shares=examples.shares)
        return _CalibratedFit(self.learner.fit(examples), calibration)


@dataclass(frozen=True)
class _CalibratedFit(Predictor):
    inner: Predictor
    calibration: Calibration

    def predict(self, blocks: Sequence[Block]) -> np.ndarray:
        return self.calibration.apply(self.inner.predict(blocks))

    def export(self, blocks: Sequence[MatrixVar]) -> Var:
        return self.calibration.export(self.inner.export(blocks))
