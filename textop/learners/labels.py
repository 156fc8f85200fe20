"""Learners of a set of labels. Each gives rows × labels of chances, which needn't add up to 1."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from textop.features import Block, MatrixVar
from textop.graph import Var, concat, op
from textop.learners.average import Average
from textop.learners.design import Design
from textop.learners.examples import Examples
from textop.learners.interface import Learner, Predictor
from textop.learners.linear import Linear, WeightedSum
from textop.learners.logistic import fit_logistic, tune_logistic
from textop.learners.neural import Network, networks
from textop.learners.probabilities import label_loss, sigmoid
from textop.learners.relevance import column_weights

_FEW_ROWS = 500  # for a network
_POWER = 0.75  # a label mostly turns on a few telling terms, so those are favoured


def for_labels(learner: Learner) -> Learner:
    if isinstance(learner, Linear):
        return _Logistic(learner.strength)
    if getattr(learner, "name", None) == "auto":
        return _Auto()
    return learner if learner.takes_labels else _OneVsRest(learner)


@dataclass(frozen=True)
class _Chances(Predictor):
    log_odds: Predictor
    learner: Learner

    def predict(self, blocks: Sequence[Block]) -> np.ndarray:
        return sigmoid(self.log_odds.predict(blocks))

    def export(self, blocks: Sequence[MatrixVar]) -> Var:
        return 1 / (1 + op.Exp(-self.log_odds.export(blocks).maximum(-80)))

    def tuned(self) -> Learner:
        return self.learner


@dataclass(frozen=True)
class _Logistic(Learner):
    """Every label in the same passes over the features."""

    strength: float | None = None
    power: float = 0
    takes_labels = True

    def fit(self, examples: Examples) -> Predictor:
        weighting = column_weights(examples, examples.class_count, self.power)
        design = Design(examples.blocks, weighting=weighting)
        strength = self.strength or tune_logistic(design, examples)
        log_odds = WeightedSum(fit_logistic(design, examples, strength), False)
        return _Chances(log_odds, replace(self, strength=strength))


@dataclass(frozen=True)
class _Neural(Learner):
    network: Learner | None = None

    def fit(self, examples: Examples) -> Predictor:
        network = self.network or self._tuned(examples)
        return _Chances(network.fit(examples), _Neural(network))

    @staticmethod
    def _tuned(examples: Examples) -> Learner:
        is_held = examples.splits()[:, 0]
        fitted, held = (examples.take(np.flatnonzero(rows)) for rows in (~is_held, is_held))
        best: Learner = Network(2)
        least = np.inf
        for network, fit in networks(fitted):
            if (loss := label_loss(sigmoid(fit.predict(held.blocks)), held.targets)) > 0.99 * least:
                break
            best, least = network, loss
        return best


class _Mixture(Average):
    takes_labels = True


class _Auto(Learner):
    def fit(self, examples: Examples) -> Predictor:
        has_many = len(np.unique(examples.groups)) >= _FEW_ROWS
        return _Mixture([_Logistic(power=_POWER), *[_Neural()] * has_many]).fit(examples)


@dataclass(frozen=True)
class _OneVsRest(Learner):
    learner: Learner

    def fit(self, examples: Examples) -> Predictor:
        goals = examples.targets.T.astype(np.int64)
        each = (replace(examples, goal=goal, class_count=2, labels=None) for goal in goals)
        return _SideBySide([self.learner.fit(one) for one in each])


@dataclass(frozen=True)
class _SideBySide(Predictor):
    fits: Sequence[Predictor]

    def predict(self, blocks: Sequence[Block]) -> np.ndarray:
        return np.hstack([fit.predict(blocks)[:, 1:] for fit in self.fits])

    def export(self, blocks: Sequence[MatrixVar]) -> Var:
        return concat([fit.export(blocks)[:, 1:] for fit in self.fits], axis=1)
