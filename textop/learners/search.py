"""Choosing settings, calibrating and weighing learners, all on the same held-out rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.optimize import nnls
from threadpoolctl import threadpool_limits

from textop.learners.average import Average
from textop.learners.calibration import Calibrated, Calibration
from textop.learners.examples import Examples
from textop.learners.interface import Learner, Predictor
from textop.threads import Item, Result, in_threads

Path: TypeAlias = Callable[[Examples], Iterator[tuple[Learner, Predictor]]]
"""Ever more flexible settings of one learner, each with its fit. It is left when they get worse."""

_LEAST_GAIN = 0.004  # the share of the error that a further setting must remove
_NO_ERROR = 0.002  # of a row, against the 0.5 to 1 of a guess; nothing is left to gain
_MOST_SPLITS = 3
_EVENNESS = 100  # the pull towards equal weights, in rows' worth of error
_LEAST_WEIGHT = 0.5  # of an equal share; a learner with less isn't worth its time and space


def each(learners: Iterable[Learner]) -> Path:
    """The path along learners that share no work."""
    listed = list(learners)
    return lambda examples: ((learner, learner.fit(examples)) for learner in listed)


class _Choice(NamedTuple):
    learner: Learner
    misses: np.ndarray
    """Held-out predictions less their targets."""

    @property
    def error(self) -> float:
        return float(np.square(self.misses).sum())


@dataclass(frozen=True)
class Search(Learner):
    """The best setting of each path, calibrated, in a weighted average."""

    paths: Sequence[Path]

    def fit(self, examples: Examples) -> Predictor:
        pairs = [
            (examples.take(np.flatnonzero(~is_held)), examples.take(np.flatnonzero(is_held)))
            for is_held in examples.tuning_splits().T[:_MOST_SPLITS]
            if len(np.unique(examples.goal[~is_held])) > 1
        ]
        if not pairs:  # too few rows to hold any out
            return Average([next(path(examples))[0] for path in self.paths]).fit(examples)
        choices = _on_every_core(lambda path: _best(path, pairs, examples), self.paths)
        weights = _weights(choices, sum(len(held) for _, held in pairs))
        kept = np.flatnonzero(weights >= _LEAST_WEIGHT / len(weights))
        return _ThreadedAverage([choices[at].learner for at in kept], weights[kept].tolist()).fit(
            examples
        )


class _ThreadedAverage(Average):
    """Only for the built-in parts: a plugin's learner may not be safe to fit in a thread."""

    def _fit_each(self, examples: Examples) -> list[Predictor]:
        return _on_every_core(lambda learner: learner.fit(examples), self.learners)


def _on_every_core(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with threadpool_limits(1, "blas"):  # whose own threads would only be in the way
        return in_threads(work, items)


def _best(path: Path, pairs: Sequence[tuple[Examples, Examples]], whole: Examples) -> _Choice:
    goal = np.concatenate([held.goal for _, held in pairs])
    targets = np.concatenate([held.targets for _, held in pairs])
    choices: list[_Choice] = []
    for fits in zip(*(path(seen) for seen, _ in pairs), strict=False):
        learner = fits[0][1].tuned() or fits[0][0]
        predicted = np.concatenate(
            [fit.predict(held.blocks) for (_, fit), (_, held) in zip(fits, pairs, strict=True)]
        )
        if whole.class_count:
            calibration = Calibration.fit(predicted, goal, whole.shares)
            learner, predicted = Calibrated(learner, calibration), calibration.apply(predicted)
        choice = _Choice(learner, (predicted - targets).ravel())
        if choices and not choice.error < choices[-1].error * (1 - _LEAST_GAIN):
            break
        choices.append(choice)
        if choice.error < _NO_ERROR * len(goal):
            break
    return choices[-1]


def _weights(choices: Sequence[_Choice], rows: int) -> np.ndarray:
    """The mixture with the least squared error: weights that aren't negative, and add up to 1."""
    misses = np.column_stack([choice.misses for choice in choices])
    misses /= np.sqrt(min(choice.error for choice in choices)) + 1e-12
    count = len(choices)
    system = np.vstack([misses, np.eye(count) * np.sqrt(_EVENNESS / rows), np.ones(count)])
    weights = nnls(system, np.eye(1, len(system), len(system) - 1)[0])[0]
    return weights / weights.sum()
