"""`train`: validate, refit on all rows, and export."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from textop.learners.examples import deal
from textop.model import Metadata, Model
from textop.registry import registry_with
from textop.schema import Schema, SchemaLike
from textop.tables import TableLike, open_table
from textop.training.dataset import read_dataset, schema_for
from textop.training.exporting import export_model
from textop.training.fitting import Recipe, fit
from textop.training.groups import group_rows
from textop.training.metrics import Predictions, constant_prediction
from textop.training.settings import settle


def train(
    table: TableLike,
    goal: str,
    schema: SchemaLike | None = None,
    *,
    learner: str | Sequence[str] = "auto",
    group: str | Sequence[str] | None = None,
    folds: int | None = None,
    seed: int = 0,
    plugins: Iterable[object] | None = None,
) -> Model:
    """A model of `goal`, validated on held-out rows and then refitted on all of them."""
    registry, source = registry_with(plugins), open_table(table)
    fields = schema_for(source, schema, goal)
    data, row_count = read_dataset(source, fields, goal, registry)
    inputs = Schema(field for field in fields if field.name != data.goal.name)
    recipe = Recipe(inputs, registry.learners.find(learner), registry, seed)
    texts = [f.name for f in inputs if registry.op_type(f).value_type == "text"]
    data = data.grouped(group_rows(data.table, registry, asked=[], identifiers=[], texts=texts)[0])
    is_held = deal(data.groups, data.goal.values, 5, seed) == 0
    seen, held = data.take(np.flatnonzero(~is_held)), data.take(np.flatnonzero(is_held))
    recipe = replace(recipe, fields=settle(recipe, seen))
    fitted, _ = fit(recipe, seen)
    predicted = fitted.predictor.predict(fitted.transform.transform(held.table))
    baseline = np.broadcast_to(constant_prediction(seen.goal), predicted.shape)
    held_out = Predictions(held.goal, predicted, baseline)
    fitted, _ = fit(replace(recipe, learner=fitted.predictor.tuned() or recipe.learner), data)
    metadata = Metadata.of(
        fitted.transform,
        registry,
        task=data.goal.task,
        goal=data.goal.name,
        classes=data.goal.classes,
        rows=len(data),
        learner=learner,
        rowsWithoutGoal=row_count - len(data),
        validation=held_out.summary(),
    )
    metadata = metadata.model_copy(update={"fields": fields.as_given()})
    model = export_model(fitted, metadata, data.table)
    model.held_out = held_out
    return model
