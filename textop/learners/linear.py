"""The `linear` learner, and the predictor of every learner that is a weighted sum."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from textop.features import Block, MatrixVar
from textop.graph import Var
from textop.learners.design import Design
from textop.learners.examples import Examples
from textop.learners.interface import Learner, Predictor
from textop.learners.logistic import fit_logistic, tune_logistic
from textop.learners.probabilities import softmax, softmax_var
from textop.learners.projection import Projection
from textop.learners.relevance import column_weights
from textop.learners.ridge import fit_ridge


@dataclass(frozen=True)
class WeightedSum(Predictor):
    projection: Projection
    gives_probabilities: bool
    learner: Learner | None = None

    def predict(self, blocks: Sequence[Block]) -> np.ndarray:
        scores = self.projection.apply(blocks)
        return softmax(scores) if self.gives_probabilities else scores

    def export(self, blocks: Sequence[MatrixVar]) -> Var:
        scores, width = self.projection.export(blocks), len(self.projection.offset)
        return softmax_var(scores, width) if self.gives_probabilities else scores

    def tuned(self) -> Learner | None:
        return self.learner


@dataclass(frozen=True)
class Linear(Learner):
    """Ridge or logistic regression, with its strength chosen by validation."""

    strength: float | None = None

    def fit(self, examples: Examples) -> Predictor:
        design = Design(examples.blocks, weighting=column_weights(examples, examples.class_count))
        if not examples.class_count:
            return WeightedSum(
                fit_ridge(design, examples.goal, examples.splits()).projection, False
            )
        strength = self.strength or tune_logistic(design, examples)
        return WeightedSum(fit_logistic(design, examples, strength), True, Linear(strength))
