"""Choosing settings, calibrating and weighing learners, on rows that no part of them has seen."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.optimize import nnls
from threadpoolctl import threadpool_limits

from textop.common.threads import Item, Result, in_threads
from textop.learners.amounts import Amount, Scale, is_skewed
from textop.learners.average import Average
from textop.learners.calibration import Calibrated, Calibration
from textop.learners.examples import Examples
from textop.learners.interface import Learner, Predictor
from textop.learners.linear import Linear
from textop.learners.stacking import Stacked, Stacking

SettingsPath: TypeAlias = Callable[[Examples], Iterator[tuple[Learner, Predictor]]]
"""Ever more flexible settings of one learner, each with its fit. It is left when they get worse."""

_LEAST_GAIN = 0.004  # the share of the error that a further setting must remove
_NO_ERROR = 0.002  # of a row, against the 0.5 to 1 of a guess; nothing is left to gain
_MOST_FOLDS = 3
_PRIOR_ROWS = 100  # the pull towards the weights that are expected, in rows' worth of error
_LEAST_WEIGHT = 0.4  # of an equal share; a learner with less isn't worth its time and space


def each(learners: Iterable[Learner]) -> SettingsPath:
    """The path along learners that share no work."""
    listed = list(learners)
    return lambda examples: ((learner, learner.fit(examples)) for learner in listed)


class _Fold(NamedTuple):
    fitted: Examples
    held: Examples


class _Choice(NamedTuple):
    learner: Learner
    predicted: np.ndarray
    """For the held-out rows of every fold."""


@dataclass(frozen=True)
class Tuned(Learner):
    """The best setting of each path, calibrated, in a weighted average."""

    paths: Sequence[SettingsPath]
    stacking: Stacking | None = None
    """Gives the paths a block of dense features, before the others."""
    linear_share: float = 0
    """The weight to expect of `linear`, beside that of the paths together. At 0 it isn't tried."""
    rescales: bool = False
    """Whether to learn a number on a scale that suits it, and keep it within its range."""

    def fit(self, examples: Examples) -> Predictor:
        folds, goal = _folds(examples), examples.goal
        if not folds:  # too few rows to hold any out
            learner: Learner = Linear()
            return (learner if examples.class_count else Amount(learner, False)).fit(examples)
        if examples.class_count or not self.rescales:
            return self._choose(folds).learner.fit(examples)
        scale = Scale.of(goal, is_skewed(goal))
        on_scale = [_Fold(*map(scale.apply, fold)) for fold in folds]
        learner, predicted = self._choose(on_scale)
        amount = Amount(learner, scale.origin is not None)
        amount = amount.calibrated(predicted[:, 0], _targets(on_scale)[:, 0], scale)
        if not amount.is_logarithmic:
            return amount.fit(examples)
        # The amount may still be in step with a field that is as skewed as it is.
        plain = _unsearched(Amount(Linear(), False), folds)
        in_units = amount.in_units(predicted, scale).clip(goal.min(), goal.max())
        blended = _blend([_Choice(amount, in_units), plain], folds, [0.6, 0.4], _PRIOR_ROWS / 10)
        return blended.learner.fit(examples)

    def _choose(self, folds: list[_Fold]) -> _Choice:
        stacking, share = self.stacking, self.linear_share
        stacked = _on_every_core(partial(_stacked, stacking), folds) if stacking else folds
        choices = _on_every_core(lambda path: _best(path, stacked), self.paths)
        learner, predicted = _blend(choices, folds, [1 / len(choices)] * len(choices))
        chosen = _Choice(Stacked(stacking, learner) if stacking else learner, predicted)
        if not share:
            return chosen
        return _blend([chosen, _unsearched(Linear(), folds)], folds, [1 - share, share])


class _ThreadedAverage(Average):
    """Only for the built-in parts: a plugin's learner may not be safe to fit in a thread."""

    def _fit_each(self, examples: Examples) -> list[Predictor]:
        return _on_every_core(lambda learner: learner.fit(examples), self.learners)


def _on_every_core(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with threadpool_limits(1, "blas"):  # whose own threads would only be in the way
        return in_threads(work, items)


def _folds(examples: Examples) -> list[_Fold]:
    """A held-out row of a class that the fitted rows lack says nothing of any learner."""
    folds, goal = [], examples.goal
    for is_held in examples.tuning_splits().T[:_MOST_FOLDS]:
        is_known = np.isin(goal, goal[~is_held]) | (not examples.class_count)
        if len(np.unique(goal[~is_held])) > 1 and (is_held & is_known).any():
            sides = (np.flatnonzero(rows) for rows in (~is_held, is_held & is_known))
            folds.append(_Fold(*map(examples.take, sides)))
    return folds


def _stacked(stacking: Stacking, fold: _Fold) -> _Fold:
    features, fitted = stacking.fit(fold.fitted)
    return _Fold(fitted, replace(fold.held, blocks=features.apply(fold.held.blocks)))


def _targets(folds: Sequence[_Fold]) -> np.ndarray:
    return np.concatenate([fold.held.targets for fold in folds])


def _unsearched(learner: Learner, folds: Sequence[_Fold]) -> _Choice:
    """A learner that tunes itself, and so is as sure of itself as it should be."""
    predicted = _on_every_core(lambda f: learner.fit(f.fitted).predict(f.held.blocks), folds)
    return _Choice(learner, np.concatenate(predicted))


def _best(path: SettingsPath, folds: Sequence[_Fold]) -> _Choice:
    goal, targets = np.concatenate([fold.held.goal for fold in folds]), _targets(folds)
    best, least = None, np.inf
    for fits in zip(*(path(fold.fitted) for fold in folds), strict=False):
        learner = fits[0][1].tuned() or fits[0][0]
        pairs = zip(fits, folds, strict=True)
        predicted = np.concatenate([fit.predict(fold.held.blocks) for (_, fit), fold in pairs])
        if folds[0].fitted.class_count:
            shares = np.vstack([np.tile(fitted.shares, (len(held), 1)) for fitted, held in folds])
            calibration = Calibration.fit(predicted, goal, shares)
            learner = Calibrated(learner, calibration)
            predicted = calibration.apply(predicted, shares)
        error = float(np.square(predicted - targets).sum())
        if best and not error < least * (1 - _LEAST_GAIN):
            break
        best, least = _Choice(learner, predicted), error
        if error < _NO_ERROR * len(goal):
            break
    assert best
    return best


def _blend(
    choices: Sequence[_Choice],
    folds: Sequence[_Fold],
    expected: Sequence[float],
    prior_rows: float = _PRIOR_ROWS,
) -> _Choice:
    """The mixture with the least squared error: weights that aren't negative, and add up to 1."""
    targets, count = _targets(folds), len(choices)
    residuals = np.column_stack([(choice.predicted - targets).ravel() for choice in choices])
    residuals /= np.linalg.norm(residuals, axis=0).min() + 1e-12
    pull = np.sqrt(prior_rows / len(targets))
    system = np.vstack(
        [residuals, pull * (np.eye(count) - np.reshape(expected, (-1, 1))), np.ones(count)]
    )
    weights = nnls(system, np.eye(1, len(system), len(system) - 1)[0])[0]
    kept = np.flatnonzero(weights / weights.sum() >= _LEAST_WEIGHT / count).tolist()
    learners, predicted = zip(*(choices[at] for at in kept), strict=True)
    mean = np.average(predicted, axis=0, weights=weights[kept])
    return _Choice(_ThreadedAverage(learners, weights[kept].tolist()), mean)
