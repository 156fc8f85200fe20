"""`train`: validate, refit on all rows, and export."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from textop.common import progress
from textop.common.outputs import refuse_overwrite
from textop.datasets.dataset import fields_beside, read_dataset, same_column, weighed
from textop.datasets.goals import VALUE_TYPES
from textop.datasets.selection import FieldLimit
from textop.detection import Names, schema_for
from textop.errors import SchemaError, check_whole, note
from textop.features.computing import caching
from textop.learners import learner_named
from textop.model import Model
from textop.model.model import beside
from textop.modelfile import Metadata
from textop.registry import registry_with
from textop.schema import Schema, SchemaLike
from textop.schema.spelling import as_names
from textop.tables import TableLike, ValueType, open_table, write_table
from textop.tables.writing.formats import check_table_path
from textop.training.decisions.deciding import Request, is_pair
from textop.training.exporting import export_model
from textop.training.fingerprints import fingerprints, packed
from textop.training.leaks import find_leaks, leak_warning
from textop.training.metrics import constant_prediction
from textop.training.outliers import without_outliers
from textop.training.pipeline import Recipe, fit
from textop.training.settings import settle
from textop.training.splits import MAX_FOLDS
from textop.training.validation import Plan, validate


@caching()
def train(
    table: TableLike,
    goal: str,
    schema: SchemaLike | None = None,
    *,
    learner: str | Sequence[str] = "auto",
    max_allowed_fields: int | None = None,
    redundancy_filter: bool = False,
    group: str | Sequence[str] | None = None,
    folds: int | None = None,
    weight: str | None = None,
    threshold: float | None = None,
    precision: float | None = None,
    recall: float | None = None,
    accuracy: float | None = None,
    interval: float | None = None,
    held_out: str | os.PathLike[str] | None = None,
    ignore: Names = (),
    text: Names = (),
    time: str | None = None,
    seed: int = 0,
    plugins: Iterable[object] | None = None,
) -> Model:
    """A model of `goal`, validated on held-out rows and then refitted on all of them.

    `model.metadata.validation` has the metrics, and `model.held_out` the predictions behind them.
    `threshold`, `precision`, `recall`, `accuracy` or `interval` puts a decision in the file.
    """
    registry = registry_with(plugins)
    learning = learner_named(learner, registry)
    limit = FieldLimit.of(max_allowed_fields, redundancy_filter)
    folds = None if folds is None else check_whole("folds", folds, 1, MAX_FOLDS)
    seed = check_whole("seed", seed, 0, 2**31)
    request = Request.of(
        threshold=threshold,
        precision=precision,
        recall=recall,
        accuracy=accuracy,
        interval=interval,
    )
    if held_out is not None:
        refuse_overwrite(held_out, table, schema)
        check_table_path(held_out)

    source = open_table(table)
    ignore = as_names(ignore)
    if weight is not None:
        if same_column(source, weight, goal):
            raise SchemaError(
                f"{goal}: the goal can't be the weight too. Copy it to another column."
            )
        ignore.append(weight)
    with progress.task("Reading the table"):
        fields = schema_for(source, schema, goal, ignore, text, time)
        data, row_count = read_dataset(source, fields, goal, registry)
    recipe = Recipe(fields_beside(goal, fields, registry), learning, registry, seed, limit)
    if any(field.time_sampling_interval for field in fields):
        note(
            "The schema has a timeSamplingInterval, but textop builds no lookback windows: "
            "each row is predicted from its own fields alone."
        )
    request.check(data.goal)
    with_goal = len(data)
    if weight is not None:
        data = replace(data, goal=weighed(data.goal, source, weight))
        data = data.take(np.flatnonzero(data.goal.counts))
    with_weight = len(data)
    data, outliers = without_outliers(data, recipe)
    every_row = held_out is not None or bool(request.needs_every_row(data.goal))
    plan = Plan.of(source, data, recipe, group, folds, every_row=3 * every_row)
    data = plan.data
    leaks = find_leaks(recipe, data)
    for leak in leaks:
        note(leak_warning(leak, data.goal.name))

    validation = validate(recipe, plan)
    with progress.task("Fitting on all rows"):
        recipe, earlier = validation.last or (settle(recipe, data), None)
        fitted = fit(recipe, data, earlier)
        decision, decided = request.settle(validation.held_out, data, fitted.transform)
    cuts = {"cuts": decided.cuts()} if is_pair(data.goal) else {}

    notations = source.notations(
        {**fitted.transform.inputs, data.goal.name: VALUE_TYPES[data.goal.task]}
    )
    settled = {field.name: field for field in recipe.fields}
    metadata = Metadata.of(
        replace(
            fitted.transform,
            schema=Schema(settled.get(f.name, f) for f in fields),
            notations=notations,
        ),
        registry,
        task=data.goal.task,
        goal=data.goal.name,
        classes=data.goal.classes,
        rows=len(data),
        rowsWithoutGoal=row_count - with_goal,
        rowsWithoutWeight=with_goal - with_weight,
        weight=weight,
        decision=decision.describe(),
        outliers=outliers,
        fingerprints=packed(
            fingerprints(data.table.select(list(fitted.transform.inputs)), data.goal)
        ),
        learner=learner if isinstance(learner, str) else ",".join(learner),
        seed=seed,
        maxAllowedFields=limit and limit.count,
        redundancyFilter=bool(redundancy_filter),
        settledFields=[f.name for f in fields if settled.get(f.name, f) != f],
        leaks=leaks,
        constantPrediction=constant_prediction(data.goal).tolist(),
        validation=validation.summary | decided.summary() | cuts,
    )
    with progress.task("Writing and checking the graph"):
        model = export_model(fitted, decision, metadata, data)
    model.held_out = decided
    if held_out is not None:
        names: dict[str, ValueType] = dict.fromkeys(source.present(metadata.identifiers), "raw")
        copied = source.read(names).take(decided.goal.rows) if names else pa.table({})
        scores = decided.to_table()
        write_table(
            [beside(copied, dict(zip(scores.column_names, scores.columns, strict=True)))], held_out
        )
    return model
