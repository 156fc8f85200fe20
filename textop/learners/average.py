"""Several learners as one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np

from textop.errors import SchemaError
from textop.features import Block, MatrixVar
from textop.graph import Var
from textop.learners.examples import Examples
from textop.learners.interface import Learner, Predictor
from textop.registry import Registry


@dataclass(frozen=True)
class Average(Learner):
    """The mean of several learners' predictions."""

    learners: Sequence[Learner]
    weights: Sequence[float] | None = None
    """Equal if left out."""

    def fit(self, examples: Examples) -> Predictor:
        return _Mean(self._fit_each(examples), self)

    def _fit_each(self, examples: Examples) -> list[Predictor]:
        return [learner.fit(examples) for learner in self.learners]


@dataclass(frozen=True)
class _Mean(Predictor):
    members: Sequence[Predictor]
    average: Average

    @property
    def shares(self) -> np.ndarray:
        weights = self.average.weights or [1] * len(self.members)
        return np.divide(weights, sum(weights))

    def predict(self, blocks: Sequence[Block]) -> np.ndarray:
        return np.tensordot(self.shares, [member.predict(blocks) for member in self.members], 1)

    def export(self, blocks: Sequence[MatrixVar]) -> Var:
        pairs = zip(self.members, self.shares, strict=True)
        return reduce(add, (member.export(blocks) * share for member, share in pairs))

    def tuned(self) -> Learner:
        pairs = zip(self.members, self.average.learners, strict=True)
        return replace(self.average, learners=[fit.tuned() or learner for fit, learner in pairs])


def learner_named(names: str | Sequence[str], registry: Registry) -> Learner:
    """One registered learner, or the average of several: a list, or names joined by commas."""
    joined = ",".join(map(str, names)) if isinstance(names, list | tuple) else str(names)
    distinct = dict.fromkeys(filter(None, map(str.strip, joined.split(","))))
    if not distinct:
        raise SchemaError(f"No learner is named. Choose from: {', '.join(registry.learners)}.")
    learners = [registry.learners.find(name) for name in distinct]
    return learners[0] if len(learners) == 1 else Average(learners)
