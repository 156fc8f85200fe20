"""`evaluate`: a saved model's metrics on a table that has its goal."""

import hashlib
import os
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.common import progress
from textop.datasets.dataset import weighed
from textop.datasets.goals import (
    MAX_CLASSES,
    VALUE_TYPES,
    Goal,
    as_classes,
    encode_goal,
    encode_labels,
)
from textop.errors import DataError, TextopError, note
from textop.model import Model, load
from textop.modelfile import Metadata
from textop.modelfile.descriptions import check_findings
from textop.modelfile.drift import Drift
from textop.modelfile.metadata import checking
from textop.tables import Source, TableLike, open_table
from textop.training.fingerprints import fingerprints, is_among
from textop.training.predictions import Predictions

_CLASSES_SHOWN = 5


def evaluate(model: Model | str | os.PathLike[str], table: TableLike) -> dict[str, Any]:
    """The model's `metrics` on these rows, beside a constant `baseline`, and each field's `drift`.

    The constant is the training rows' mean, or their share of each class. `trainingRows` counts
    the rows that the model was trained on, and `newRows` then has the metrics of the others.
    """
    model = model if isinstance(model, Model) else load(model)
    metadata, source, drift = model.metadata, open_table(table), Drift(model.metadata)
    predictions, is_old, rows = predictions_on(model, source, drift)
    goal = predictions.goal
    if is_old.any():
        note(
            f"The model was trained on {is_old.sum():,} of these {len(goal):,} rows, "
            "so the metrics of all rows are too good."
        )
    new = predictions.take(np.flatnonzero(~is_old))
    return {
        "goal": goal.name,
        "task": metadata.task,
        "rowsWithoutGoal": rows - len(goal),
        "unseenClasses": (goal.classes or [])[len(metadata.classes or []) :],
        "decision": (metadata.model_extra or {}).get("decision"),
        **predictions.summary(),
        "trainingRows": int(is_old.sum()),
        "newRows": new.summary() if 0 < is_old.sum() < len(goal) else None,
        "drift": drift.summary(),
    }


def predictions_on(
    model: Model, source: Source, drift: Drift | None = None
) -> tuple[Predictions, np.ndarray, int]:
    """For the rows that have a goal; whether it was trained on each; and the table's length."""
    metadata, saved = model.metadata, model.metadata.model_extra or {}
    if metadata.goal is None or "constantPrediction" not in saved:
        raise TextopError(
            "This file predicts no goal, so there is nothing to compare with. "
            "Make a model with `textop train`."
        )
    check_findings(model)
    name, known = metadata.goal, list(map(str, metadata.classes or []))
    rows = source.read({**model.inputs, name: VALUE_TYPES[metadata.task]}, metadata.notations)
    column, classes = rows[name], metadata.classes
    if metadata.task == "classes":
        column = as_classes(name, column, known)
        classes = [*known, *_unseen_classes(column, metadata)]
    if metadata.task == "labels":
        goal = encode_labels(model.schema.field(name), column, known)
    else:
        goal = encode_goal(name, metadata.task, classes, column)  # type: ignore[arg-type]
    if saved.get("weight") and source.present([saved["weight"]]):
        goal = weighed(goal, source, saved["weight"])
        goal = goal.take(np.flatnonzero(goal.counts))
    inputs, unseen = (
        rows.select(list(model.inputs)).take(goal.rows),
        len(goal.classes or []) - len(known),
    )
    with progress.task("Running the model"):
        scores = pa.table(model.predict(inputs, drift))
    decided = {n: np.asarray(scores[n]) for n in model.decisions if n != "prediction"}
    predicted = np.column_stack(scores.select(model.probability_names or ["prediction"]).columns)
    with checking("constantPrediction"):
        if metadata.task == "labels":
            cuts = np.array((saved.get("decision") or {}).get("thresholds"), np.float32)
            decided["chosen"] = np.pad(predicted >= cuts, [(0, 0), (0, unseen)])
        elif classes:
            places = pa.array(classes, scores["prediction"].type)
            decided["chosen"] = np.asarray(pc.index_in(scores["prediction"], places), np.int64)
        predicted = np.pad(predicted.astype(np.float64), [(0, 0), (0, unseen)])
        constant = np.pad(np.array(saved["constantPrediction"], float), (0, unseen))
        baseline = np.broadcast_to(constant, predicted.shape)
    predictions = Predictions(goal, predicted, baseline, np.arange(len(goal)), decided)
    return predictions, _trained_on(inputs, goal, metadata), len(rows)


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
