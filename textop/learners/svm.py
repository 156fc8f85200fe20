"""Linear support vector machines."""

from collections.abc import Iterator
from dataclasses import dataclass
from threading import Lock

import numpy as np
from scipy.sparse import csr_array
from sklearn.svm import LinearSVC, LinearSVR

from textop.learners.design import Design
from textop.learners.examples import Examples
from textop.learners.interface import Learner, Predictor, note_step_limit
from textop.learners.linear import WeightedSum
from textop.learners.relevance import column_weights

_COSTS = 0.004 * 3.0 ** np.arange(8)
_MOST_STEPS = 1000
_ABSENT = -2.0  # the score of a class that no row has: well outside the margin
_LIBLINEAR = Lock()  # it has one random generator, so fits side by side wouldn't repeat


@dataclass(frozen=True)
class Margins(Learner):
    """One machine for each class against the rest. Its probabilities need calibrating."""

    cost: float
    power: float = 0
    """How strongly telling terms are favoured."""

    def fit(self, examples: Examples) -> Predictor:
        return self.fit_design(_design(examples, self.power), examples)

    def fit_design(self, design: Design, examples: Examples) -> WeightedSum:
        count, matrix = examples.class_count, design.matrix
        settings = {
            "C": self.cost,
            "dual": True,
            "random_state": examples.seed % 2**32,
            "max_iter": _MOST_STEPS,
        }
        if count:
            machine = LinearSVC(tol=0.5, **settings)
        else:
            machine = LinearSVR(
                tol=0.02, epsilon=0.1, loss="squared_epsilon_insensitive", **settings
            )
        indices = matrix.indices.astype(np.int32, copy=False), matrix.indptr.astype(np.int32)
        with _LIBLINEAR:
            machine.fit(csr_array((matrix.data, *indices), matrix.shape), examples.goal)
        if machine.n_iter_ >= _MOST_STEPS:
            note_step_limit("the support vector machine")
        weights, offset = np.atleast_2d(machine.coef_).T, machine.intercept_
        if count > 2:
            signs = [-1, 1] if len(machine.classes_) == 2 else 1  # two classes share one machine
            all_weights, offsets = np.zeros((len(weights), count)), np.full(count, _ABSENT)
            all_weights[:, machine.classes_] = weights * signs
            offsets[machine.classes_] = offset * signs
            weights, offset = all_weights, offsets
        return WeightedSum(design.projection(weights, offset), bool(count))


def margins(examples: Examples, power: float = 0) -> Iterator[tuple[Learner, Predictor]]:
    """A path of rising costs. A low one would silence many classes, with few rows to each."""
    design = _design(examples, power)
    for cost in _COSTS[min(examples.class_count / 300, 0.1) <= _COSTS].tolist():
        learner = Margins(cost, power)
        yield learner, learner.fit_design(design, examples)


def _design(examples: Examples, power: float) -> Design:
    return Design(examples.blocks, weighting=column_weights(examples, examples.class_count, power))
