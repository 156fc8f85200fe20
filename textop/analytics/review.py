"""`review`: the labels that are likeliest to be wrong, then the rows most worth labelling."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from textop.datasets.dataset import Dataset, fields_beside, read_columns
from textop.datasets.duplicates import similar_rows
from textop.datasets.goals import Goal
from textop.detection import Names, schema_for
from textop.errors import check_whole
from textop.features import columns_to_fit
from textop.features.computing import caching
from textop.learners import learner_named
from textop.model.model import copied_name
from textop.numerics.outliers import usual_range
from textop.registry import registry_with
from textop.schema import SchemaLike
from textop.schema.spelling import as_names
from textop.tables import TableLike, as_frame, open_table, text_fields
from textop.training.metrics import constant_prediction, likeliest
from textop.training.pipeline import Recipe
from textop.training.splits import MAX_FOLDS
from textop.training.validation import Plan, validate

_FOLDS = 5


@caching()
def review(
    table: TableLike,
    goal: str,
    schema: SchemaLike | None = None,
    *,
    learner: str | Sequence[str] = "auto",
    group: str | Sequence[str] | None = None,
    folds: int | None = None,
    keep: Sequence[str] = (),
    ignore: Names = (),
    text: Names = (),
    time: str | None = None,
    seed: int = 0,
    plugins: Iterable[object] | None = None,
) -> pd.DataFrame:
    """Each `row` (from 0) with its `actual`, `predicted`, `doubt`, identifiers and texts.

    Rows that have a goal come first, each predicted by a model that had not seen it.
    """
    registry, source = registry_with(plugins), open_table(table)
    learning, seed = learner_named(learner, registry), check_whole("seed", seed, 0, 2**31)
    folds = folds and check_whole("folds", folds, 2, MAX_FOLDS)
    fields = schema_for(source, schema, goal, ignore, text, time)
    recipe = Recipe(fields_beside(goal, fields, registry), learning, registry, seed)
    texts = text_fields(columns_to_fit(recipe.fields, registry))
    named = source.present(registry.identifiers(fields))
    copied = source.read(dict.fromkeys([*named, *as_names(keep), *texts], "raw"))
    rows, known = read_columns(source, fields, goal, registry)
    # A wild number would spoil every other row's prediction, so it is only predicted.
    low, high = usual_range(known.values) if known.classes is None else (-np.inf, np.inf)
    usual = known.take(np.flatnonzero((low <= known.values) & (known.values <= high)))
    data = Dataset(rows.take(usual.rows), usual, np.arange(len(usual)))
    plan = Plan.of(source, data, recipe, group, folds, every_row=_FOLDS, in_time=False)
    others = np.setdiff1d(np.arange(len(rows)), usual.rows)
    validation = validate(recipe, plan, rows.take(others))
    by_fold = np.array(validation.others or [np.tile(constant_prediction(usual), (len(others), 1))])
    predicted = np.zeros((len(rows), by_fold.shape[2]))
    predicted[usual.rows], predicted[others] = validation.held_out.predicted, by_fold.mean(axis=0)

    doubt, is_open = np.zeros(len(rows)), np.isin(np.arange(len(rows)), known.rows, invert=True)
    doubt[others] = _uncertainty(usual, by_fold)
    doubt[known.rows] = doubts(known, predicted[known.rows])
    order = np.lexsort([-doubt, _repeats(rows.select(texts), is_open, doubt), is_open])
    places = pa.array(np.searchsorted(known.rows, order), mask=is_open[order])
    found = {
        "row": order,
        "actual": pa.array(known.written()).take(places),
        "predicted": known.written(likeliest(known, predicted[order])),
        "doubt": doubt[order],
    }
    found |= {copied_name(n, found): copied[n].take(order) for n in copied.column_names}
    return as_frame([pa.table(found)], None)


def doubts(goal: Goal, predicted: np.ndarray) -> np.ndarray:
    """From 0 to 1, how far held-out predictions speak against each row's goal."""
    if goal.classes is None:
        misses = abs(predicted[:, 0] - goal.values)
        return np.asarray(misses / (misses + (3 * np.quantile(misses, 0.68) or 1)))
    if goal.task == "labels":
        return np.asarray(abs(predicted - goal.targets).max(axis=1))
    own, rival = (np.max(predicted * side, axis=1) for side in (goal.targets, ~goal.targets))
    least = 1e-3 / len(goal.classes)
    return np.asarray((rival + least) / (own + rival + 2 * least))


def _uncertainty(goal: Goal, by_fold: np.ndarray) -> np.ndarray:
    """For rows without a goal: a close call, or for a number how far the folds disagree."""
    if goal.classes is None:
        spread = by_fold[..., 0].std(axis=0)
        return np.asarray(spread / (spread + goal.values.std() / 5))
    chances = np.sort(by_fold.mean(axis=0), axis=1)
    if goal.task == "labels":
        return np.asarray(1 - abs(2 * chances - 1).min(axis=1))
    return np.asarray(1 - (chances[:, -1] - chances[:, -2]))


def _repeats(texts: pa.Table, is_open: np.ndarray, doubt: np.ndarray) -> np.ndarray:
    """Rows without a goal whose text a more doubtful one has too. One label will do for both."""
    rows = np.flatnonzero(is_open)
    rows, repeats = rows[np.argsort(-doubt[rows], kind="stable")], np.zeros(len(doubt), bool)
    if len(rows) > 1 and texts.num_columns:
        for links in similar_rows(
            {name: texts[name].take(rows) for name in texts.column_names}
        ).values():
            repeats[rows[np.vstack([links.same, links.very_near]).max(axis=1)]] = True
    return repeats
