"""`train`: validate, refit on all rows, and export."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from textop.common import progress
from textop.datasets.dataset import fields_beside, read_dataset
from textop.datasets.goals import VALUE_TYPES
from textop.datasets.selection import FieldLimit
from textop.detection import Names, schema_for
from textop.errors import check_whole, note
from textop.features.computing import caching
from textop.learners import learner_named
from textop.model import Model
from textop.modelfile import Metadata
from textop.registry import registry_with
from textop.schema import Schema, SchemaLike
from textop.tables import TableLike, open_table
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
    ignore: Names = (),
    text: Names = (),
    time: str | None = None,
    seed: int = 0,
    plugins: Iterable[object] | None = None,
) -> Model:
    """A model of `goal`, validated on held-out rows and then refitted on all of them.

    `model.metadata.validation` has the metrics, and `model.held_out` the predictions behind them.
    """
    registry = registry_with(plugins)
    learning = learner_named(learner, registry)
    limit = FieldLimit.of(max_allowed_fields, redundancy_filter)
    folds = None if folds is None else check_whole("folds", folds, 1, MAX_FOLDS)
    seed = check_whole("seed", seed, 0, 2**31)

    source = open_table(table)
    with progress.task("Reading the table"):
        fields = schema_for(source, schema, goal, ignore, text, time)
        data, row_count = read_dataset(source, fields, goal, registry)
    recipe = Recipe(fields_beside(goal, fields, registry), learning, registry, seed, limit)
    if any(field.time_sampling_interval for field in fields):
        note(
            "The schema has a timeSamplingInterval, but textop builds no lookback windows: "
            "each row is predicted from its own fields alone."
        )
    with_goal = len(data)
    data, outliers = without_outliers(data, recipe)
    plan = Plan.of(source, data, recipe, group, folds)
    data = plan.data
    leaks = find_leaks(recipe, data)
    for leak in leaks:
        note(leak_warning(leak, data.goal.name))

    validation = validate(recipe, plan)
    with progress.task("Fitting on all rows"):
        recipe, earlier = validation.last or (settle(recipe, data), None)
        fitted = fit(recipe, data, earlier)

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
        validation=validation.summary,
    )
    with progress.task("Writing and checking the graph"):
        model = export_model(fitted, metadata, data)
    model.held_out = validation.held_out
    return model
