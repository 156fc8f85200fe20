"""Measuring a recipe on rows that none of its fitted steps has seen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from textop.common import progress
from textop.datasets.dataset import Dataset, column_of
from textop.datasets.groups import Grouping
from textop.errors import DataError, TextopError, note
from textop.features import Transform
from textop.schema import Field, Schema
from textop.tables import Source
from textop.training.metrics import constant_prediction, metrics
from textop.training.pipeline import Fit, Recipe, fit_learner, fit_transform
from textop.training.predictions import Predictions
from textop.training.settings import settle
from textop.training.splits import Split, latest_splits, random_splits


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
        cls,
        source: Source,
        data: Dataset,
        recipe: Recipe,
        group: str | Sequence[str] | None,
        folds: int | None,
        *,
        every_row: int = 0,
        in_time: bool = True,
    ) -> Plan:
        """Unless `folds` or time says otherwise, up to `every_row` folds replace a holdout."""
        grouping = Grouping.of(source, data, recipe.fields, recipe.registry, group)
        data, splits = data.grouped(grouping.groups), []
        clock = next(
            (f.name for f in recipe.fields if recipe.registry.op_type(f).role == "time"), None
        )
        if clock and in_time:
            times = np.asarray(column_of(source, clock, "time", data.goal))
            if not (splits := latest_splits(times, data.groups, folds)):
                note(
                    f"{clock}: no rows are later than the rest, so validation takes rows at random."
                )
        apart = [
            Split(grouping.without_copies(*split), split.held)
            for split in splits or random_splits(data, folds, recipe.seed, every_row)
        ]
        if not all(len(split.seen) for split in apart):
            raise DataError(
                "Every row that validation could fit on is a copy of one that it holds out. "
                "Remove the repeated rows, or make the identifier INFORMATIONAL."
            )
        return cls(data, apart, grouping.reasons, clock if splits else None)

    def summary(self) -> dict[str, Any]:
        by_count = "holdout" if len(self.splits) == 1 else "folds"
        return {
            "method": "latest" if self.time_field else by_count,
            "folds": len(self.splits),
            "timeField": self.time_field,
            "groupedBy": self.grouped_by,
            "groups": len(np.unique(self.data.groups)),
            "fittedRows": [len(seen) for seen, _ in self.splits],
            "heldOutRows": [len(held) for _, held in self.splits],
            "satOutRows": [len(self.data) - len(seen) - len(held) for seen, held in self.splits],
        }


@dataclass(frozen=True)
class Validation:
    held_out: Predictions
    summary: dict[str, Any]
    others: list[np.ndarray]
    """Each fold's predictions for the further rows that it was given."""
    last: tuple[Recipe, Fit] | None
    """The last fold's settled recipe and its fit, if it could use every field."""


def validate(recipe: Recipe, plan: Plan, further: pa.Table | None = None) -> Validation:
    data, predictions, baselines, scores, others = plan.data, [], [], [], []
    with progress.task("Validating", len(plan.splits)) as advance:
        for split in plan.splits:
            seen, held = data.take(split.seen), data.take(split.held)
            baselines.append(np.tile(constant_prediction(seen.goal), (len(held), 1)))
            last = _fit_fold(recipe, seen, data)
            predictions.append(last[1].predict(held.table) if last else baselines[-1])
            if data.goal.task != "labels":  # whose main metric waits for the cuts
                scores.append(next(iter(metrics(held.goal, predictions[-1]).values())))
            if last and further:
                others.append(last[1].predict(further))
            advance(1)
    positions = np.concatenate([split.held for split in plan.splits])
    order = np.argsort(positions)
    held_out = Predictions(
        data.goal.take(positions[order]),
        np.vstack(predictions)[order],
        np.vstack(baselines)[order],
        data.groups[positions[order]],
    )
    is_whole = last and last[0].fields.names == recipe.fields.names
    summary = plan.summary() | {"foldScores": scores}
    return Validation(held_out, summary, others, last if is_whole else None)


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
        if lost := [name for name in recipe.fields.names if name not in fields.names]:
            note(f"{', '.join(lost)}: a fold had too few rows to fit it, and did without it.")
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
