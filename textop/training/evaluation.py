"""`evaluate`: a saved model's metrics on a table that has its goal."""

import hashlib
import os
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.common import progress
from textop.datasets.goals import MAX_CLASSES, VALUE_TYPES, Goal, as_classes, encode_goal
from textop.errors import DataError, TextopError, note
from textop.model import Model, load
from textop.modelfile import Metadata
from textop.modelfile.drift import Drift
from textop.modelfile.metadata import checking
from textop.tables import TableLike, open_table
from textop.training.fingerprints import fingerprints, is_among
from textop.training.metrics import Predictions, predictions_of

_CLASSES_SHOWN = 5


def evaluate(model: Model | str | os.PathLike[str], table: TableLike) -> dict[str, Any]:
    """The model's `metrics` on these rows, beside a constant `baseline`, and each field's `drift`.

    The constant is the training rows' mean, or their share of each class. `trainingRows` counts
    the rows that the model was trained on, and `newRows` then has the metrics of the others.
    """
    model = model if isinstance(model, Model) else load(model)
    metadata, saved = model.metadata, model.metadata.model_extra or {}
    if metadata.goal is None or "constantPrediction" not in saved:
        raise TextopError(
            "This file predicts no goal, so there is nothing to compare with. "
            "Make a model with `textop train`."
        )
    name = metadata.goal
    rows = open_table(table).read(
        {**model.inputs, name: VALUE_TYPES[metadata.task]}, metadata.notations
    )
    column, unseen = rows[name], []
    if metadata.task == "classes":
        column = as_classes(name, column, list(map(str, metadata.classes or [])))
        unseen = _unseen_classes(column, metadata)
    classes = [*metadata.classes, *unseen] if metadata.classes else None
    goal = encode_goal(name, metadata.task, classes, column)  # type: ignore[arg-type]
    known = rows.select(list(model.inputs)).take(goal.rows)
    drift = Drift(metadata)
    with progress.task("Running the model"):
        predicted = np.pad(predictions_of(model, known, drift), [(0, 0), (0, len(unseen))])
    with checking("constantPrediction"):
        constant = np.pad(np.array(saved["constantPrediction"], float), (0, len(unseen)))
        baseline = np.broadcast_to(constant, predicted.shape)
    predictions, is_old = Predictions(goal, predicted, baseline), _trained_on(known, goal, metadata)
    if is_old.any():
        note(
            f"The model was trained on {is_old.sum():,} of these {len(goal):,} rows, "
            "so the metrics of all rows are too good."
        )
    new = predictions.take(np.flatnonzero(~is_old))
    return {
        "goal": name,
        "task": metadata.task,
        "rowsWithoutGoal": len(rows) - len(goal),
        "unseenClasses": unseen,
        **predictions.summary(),
        "trainingRows": int(is_old.sum()),
        "newRows": new.summary() if 0 < is_old.sum() < len(goal) else None,
        "drift": drift.summary(),
    }


def _trained_on(rows: pa.Table, goal: Goal, metadata: Metadata) -> np.ndarray:
    if metadata.fingerprints is not None:
        with checking("fingerprints"):
            return is_among(fingerprints(rows, goal), metadata.fingerprints)
    # A file of format 1 knows only its whole training table.
    sample = rows.take(np.linspace(0, len(rows) - 1, 100).astype(int))
    digest = hashlib.sha256(ascii((len(rows), sample.to_pydict())).encode()).hexdigest()[:16]
    return np.full(len(rows), digest == (metadata.model_extra or {}).get("rowsDigest"))


def _unseen_classes(column: pa.ChunkedArray, metadata: Metadata) -> list[str]:
    seen, known = column.drop_null().unique().to_pylist(), metadata.classes or []
    unseen = sorted(set(seen).difference(known))
    if not unseen:
        return []
    if len(unseen) == len(seen) > _CLASSES_SHOWN or len(unseen) > MAX_CLASSES:
        raise DataError(
            f"{metadata.goal}: {len(unseen):,} values are unknown to the model: {_listed(unseen)} "
            f"Spell the goal as it was in training: {_listed(known)}",
            field=metadata.goal,
        )
    rows = pc.is_in(column, value_set=pa.array(unseen, column.type))
    note(
        f"{metadata.goal}: {pc.sum(rows).as_py():,} of the rows have a class that the model has "
        f"never seen, and count as wrong: {_listed(unseen)} "
        f"The first is row {pc.index(rows, True).as_py() + 1:,}."
    )
    return unseen


def _listed(classes: list[Any]) -> str:
    shown = ", ".join(f'"{name[:60]}"' for name in classes[:_CLASSES_SHOWN])
    return shown + (", ..." if classes[_CLASSES_SHOWN:] else ".")
