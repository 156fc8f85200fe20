"""The one way from fields and rows to a fitted model. Every fold and the final fit take it."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from textop.datasets.dataset import Dataset
from textop.datasets.selection import FieldLimit
from textop.features import Block, FitContext, MatrixVar, Transform
from textop.graph import Var
from textop.learners import Examples, Learner, Predictor
from textop.learners.labels import for_labels
from textop.registry import Registry
from textop.schema import Schema


@dataclass(frozen=True)
class Recipe:
    """Everything that a fit needs but the rows."""

    fields: Schema
    """Without the goal."""
    learner: Learner
    registry: Registry
    seed: int
    limit: FieldLimit | None = None

    def context(self, data: Dataset) -> FitContext:
        most = self.limit.count if self.limit else None
        return FitContext(data.table, self.registry, self.seed, most, is_for_learner=True)


@dataclass(frozen=True)
class Fit:
    transform: Transform
    predictor: Predictor
    """It predicts in the goal's own units, or for all of its classes."""

    def predict(self, table: pa.Table) -> np.ndarray:
        return self.predictor.predict(self.transform.transform(table))


def fit(recipe: Recipe, data: Dataset, earlier: Fit | None = None) -> Fit:
    """The learner keeps the choices of an `earlier` fit, if that had the same kinds of blocks."""
    transform, blocks = fit_transform(recipe, data)
    if earlier and _layout(earlier.transform) == _layout(transform):
        recipe = replace(recipe, learner=earlier.predictor.tuned() or recipe.learner)
    return Fit(transform, fit_learner(recipe, blocks, data))


def fit_transform(recipe: Recipe, data: Dataset) -> tuple[Transform, list[Block]]:
    transform, blocks = Transform.fit(recipe.fields, recipe.context(data))
    if recipe.limit is None:
        return transform, blocks
    return recipe.limit.apply(transform, blocks, data.table, data.goal.codes)


def fit_learner(recipe: Recipe, blocks: Sequence[Block], data: Dataset) -> Predictor:
    """Learners see a standardised number, or only the classes that these rows have."""
    goal, learner, labels = data.goal, recipe.learner, None
    if goal.classes is None:
        offset, spread = goal.values.mean(keepdims=True), goal.values.std()
        values, class_count = (goal.values - offset) / (spread or 1), 0
        mapping = np.array([[spread]])
    elif goal.task == "labels":
        varies = goal.targets.any(axis=0) & ~goal.targets.all(axis=0)
        labels, offset = goal.targets[:, varies], goal.targets.all(axis=0) * 1.0
        values, class_count = (labels / labels.sum(axis=0)).argmax(axis=1), labels.shape[1]
        mapping, learner = np.eye(len(goal.classes))[varies], for_labels(learner)
    else:
        present, values = np.unique(goal.values, return_inverse=True)
        offset, class_count = np.zeros(len(goal.classes)), len(present)
        mapping = np.eye(len(goal.classes))[present]
    examples = Examples(blocks, values, class_count, data.groups, recipe.seed, labels)
    if goal.weights is not None:
        examples = examples.repeated(goal.weights)
    with warnings.catch_warnings():
        # scikit-learn warns of many classes in few rows, and of what learners report themselves.
        warnings.filterwarnings("ignore", module="sklearn")
        predictor = learner.fit(examples)
    return _InGoalTerms(predictor, mapping, offset)


def _layout(transform: Transform) -> list[tuple[str, str]]:
    return [(encoding.field, encoding.kind) for encoding in transform.encodings]


@dataclass(frozen=True)
class _InGoalTerms(Predictor):
    inner: Predictor
    mapping: np.ndarray
    offset: np.ndarray

    def predict(self, blocks: Sequence[Block]) -> np.ndarray:
        return self.inner.predict(blocks) @ self.mapping + self.offset

    def export(self, blocks: Sequence[MatrixVar]) -> Var:
        predicted = self.inner.export(blocks)
        if len(self.offset) == 1:
            return predicted * self.mapping + self.offset
        is_whole = len(self.mapping) == len(self.offset)
        return predicted if is_whole else predicted @ self.mapping + self.offset

    def tuned(self) -> Learner | None:
        return self.inner.tuned()
