"""Measuring a recipe on rows that none of its fitted steps has seen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from textop import progress
from textop.errors import DataError, TextopError, note
from textop.features import Transform, input_fields
from textop.schema import Field, Schema
from textop.training.dataset import Dataset, column_of, same_column
from textop.training.fitting import Fit, Recipe, fit_learner, fit_transform
from textop.training.groups import group_rows
from textop.training.metrics import Predictions, constant_prediction, metrics
from textop.training.settings import settle
from textop.training.splits import Split, latest_splits, random_splits

if TYPE_CHECKING:
    from textop.tables import Source


@dataclass(frozen=True)
class Plan:
    """How a dataset is to be validated."""

    data: Dataset
    """With its groups."""
    splits: list[Split]
    grouped_by: list[str]
    time_field: str | None

    @classmethod
    def of(
        cls, source: Source, data: Dataset, recipe: Recipe, group: Sequence[str], folds: int | None
    ) -> Plan:
        def named(role: str) -> list[str]:
            return [f.name for f in recipe.fields if recipe.registry.op_type(f).role == role]

        inputs = input_fields(recipe.fields, recipe.registry)
        texts = [f.name for f in inputs if recipe.registry.op_type(f).value_type == "text"]
        identifiers, table = named("identifier"), data.table
        for name in dict.fromkeys([*group, *identifiers]):
            if name not in table.column_names:
                table = table.append_column(name, column_of(source, name, "category", data.goal))
        with progress.task("Finding repeated rows"):
            groups, reasons = group_rows(
                table, recipe.registry, asked=group, identifiers=identifiers, texts=texts
            )
        data = data.grouped(groups)
        for clock in named("time")[:1]:
            times = np.asarray(column_of(source, clock, "time", data.goal))
            if splits := latest_splits(times, groups, folds):
                return cls(data, splits, reasons, clock)
            note(f"{clock}: no rows are later than the rest, so validation takes rows at random.")
        return cls(data, random_splits(data, folds, recipe.seed), reasons, None)

    def summary(self) -> dict[str, Any]:
        by_count = "holdout" if len(self.splits) == 1 else "folds"
        return {
            "method": "latest" if self.time_field else by_count,
            "folds": len(self.splits),
            "timeField": self.time_field,
            "groupedBy": self.grouped_by,
            "groups": len(np.unique(self.data.groups)),
            "fittedRows": [len(split.seen) for split in self.splits],
        }


@dataclass(frozen=True)
class Validation:
    held_out: Predictions
    summary: dict[str, Any]
    last: tuple[Recipe, Fit] | None
    """The last fold's settled recipe and its fit, if it could use every field."""


def validate(recipe: Recipe, plan: Plan) -> Validation:
    data, predictions, baselines, scores = plan.data, [], [], []
    with progress.task("Validating", len(plan.splits)) as advance:
        for split in plan.splits:
            seen, held = data.take(split.seen), data.take(split.held)
            baselines.append(np.tile(constant_prediction(seen.goal), (len(held), 1)))
            last = _fit_fold(recipe, seen, data)
            predictions.append(last[1].predict(held.table) if last else baselines[-1])
            scores.append(next(iter(metrics(held.goal, predictions[-1]).values())))
            advance(1)
    positions = np.concatenate([split.held for split in plan.splits])
    order = np.argsort(positions)
    held_out = Predictions(
        data.goal.take(positions[order]), np.vstack(predictions)[order], np.vstack(baselines)[order]
    )
    is_whole = last and last[0].fields.names == recipe.fields.names
    summary = plan.summary() | {"foldScores": scores} | held_out.summary()
    return Validation(held_out, summary, last if is_whole else None)


def _fit_fold(recipe: Recipe, seen: Dataset, whole: Dataset) -> tuple[Recipe, Fit] | None:
    """None where these rows leave nothing to learn, as when they lack the only other class."""
    if not np.ptp(seen.goal.values):
        return None
    try:
        settled = settle(recipe, seen)
        transform, blocks = fit_transform(settled, seen)
    except TextopError:
        # A fault of the whole table is told in its terms. Otherwise the fold is just too small.
        fit_transform(settle(recipe, whole), whole)
        fields = Schema(field for field in recipe.fields if _can_fit(field, recipe, seen))
        if not fields:
            return None
        settled = settle(replace(recipe, fields=fields), seen)
        transform, blocks = fit_transform(settled, seen)
    return settled, Fit(transform, fit_learner(settled, blocks, seen))


def _can_fit(field: Field, recipe: Recipe, seen: Dataset) -> bool:
    try:
        alone = settle(replace(recipe, fields=Schema([field])), seen)
        Transform.fit(alone.fields, recipe.context(seen))
    except TextopError:
        return False
    return True


def check_groups(group: str | Sequence[str] | None, source: Source, goal: str) -> list[str]:
    """The fields to group by, which must be columns of the table."""
    names = [] if group is None else [group] if isinstance(group, str) else list(group)
    for name in names:
        if same_column(source, name, goal):
            raise DataError(
                f"{name}: grouping by the goal would hold out only values that the model has "
                "never seen. Group by a field such as a customer or a machine.",
                field=name,
            )
    return names
