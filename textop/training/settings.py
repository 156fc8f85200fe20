"""Filling in what the schema left open, such as a missing text block."""

from dataclasses import replace

import numpy as np

from textop.common import progress
from textop.datasets.dataset import Dataset
from textop.errors import DataError
from textop.learners.examples import assign_folds
from textop.learners.linear import Linear
from textop.schema import Field, Schema
from textop.training.pipeline import Recipe, fit

_SAMPLE_ROWS = 3000


def settle(recipe: Recipe, data: Dataset) -> Recipe:
    """The recipe with each field's settings chosen on these rows."""
    context, fields = recipe.context(data), []
    for field in recipe.fields:
        choices = recipe.registry.op_type(field).for_training(field, context)
        fields.append(_best(choices, recipe, data) if choices[1:] else choices[0])
    return replace(recipe, fields=Schema(fields))


def _best(choices: list[Field], recipe: Recipe, data: Dataset) -> Field:
    """The one from which, alone, a linear model best predicts a sample. The first wins a tie."""
    sample = data.sample(_SAMPLE_ROWS, recipe.seed)
    is_held = assign_folds(sample.groups, sample.goal.values, 3, recipe.seed) == 0
    seen, held = sample.take(np.flatnonzero(~is_held)), sample.take(np.flatnonzero(is_held))
    if len(np.unique(seen.goal.values)) < 2:
        return choices[0]
    goal, errors = held.goal, []
    # Tuning the strength for many classes would cost more than the whole training.
    judge = Linear(
        1 / (2 if goal.task == "labels" else len(goal.classes)) if goal.classes else None
    )
    with progress.task(f"Choosing settings for {choices[0].name}", len(choices)) as advance:
        for field in choices:
            try:
                fitted = fit(replace(recipe, fields=Schema([field]), learner=judge), seen)
                errors.append(np.square(fitted.predict(held.table) - goal.targets).sum())
            except DataError:  # such as no term in so few rows
                errors.append(np.inf)
            advance(1)
    return choices[np.argmin(errors)]
