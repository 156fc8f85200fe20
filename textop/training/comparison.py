"""`compare`: whether one model beats another on the same rows."""

import os
from functools import reduce
from typing import Any

import numpy as np

from textop.errors import DataError, TextopError, note
from textop.model import Model, load
from textop.schema.spelling import comparable, spell
from textop.tables import TableLike, open_table
from textop.training.evaluation import predictions_on
from textop.training.intervals import Metric, main_metric, resampled
from textop.training.metrics import tallies
from textop.training.predictions import Predictions

_SHOWN = 10
_LEAST_CHANGED = 6  # rows; five can all go one way by chance in more than one case of 20


def compare(
    old: Model | str | os.PathLike[str], new: Model | str | os.PathLike[str], table: TableLike
) -> dict[str, Any]:
    """The `verdict` on `new`, from the `difference` in the main metric and its 95% `interval`.

    Rows that either model was trained on are left out. `changedClasses` and `changedRows` are
    those that moved most.
    """
    models = [model if isinstance(model, Model) else load(model) for model in (old, new)]
    goals = [(comparable(m.metadata.goal or ""), m.metadata.task) for m in models]
    if goals[0] != goals[1] and all(name for name, _ in goals):
        told = " and ".join(f"{m.metadata.goal} ({m.metadata.task})" for m in models)
        raise TextopError(f"The models predict different goals: {told}. Give two of one goal.")
    source = open_table(table)
    found = [predictions_on(model, source)[:2] for model in models]
    shared = reduce(np.intersect1d, (own.goal.rows for own, _ in found))
    fresh = reduce(np.intersect1d, (own.goal.rows[~is_old] for own, is_old in found))
    if len(fresh) < 2:
        raise DataError(
            "The models were trained on these rows, so the one that remembers more would win. "
            "Compare them on rows that neither has seen."
        )
    if left_out := len(shared) - len(fresh):
        note(f"Left out {left_out:,} of the {len(shared):,} rows, which a model was trained on.")
    before, after = (own.take(np.searchsorted(own.goal.rows, fresh)) for own, _ in found)
    name, (first, second) = _metrics(before, after)
    # Both models meet the same resampled rows, so the luck that they share cancels out.
    differences = resampled(lambda times: second(times) - first(times), np.arange(len(fresh)))
    if len(differences) < 10 or not np.ptp(before.goal.values):
        raise DataError(
            f"{before.goal.name}: these rows have one value, so nothing tells the models apart."
        )
    low, high = np.quantile(differences, [0.025, 0.975]).tolist()
    gains = _closeness(after) - _closeness(before)
    is_clear = np.count_nonzero(gains) >= _LEAST_CHANGED and not low <= 0 <= high
    old_score, new_score = (float(metric(np.ones(len(fresh)))) for metric in (first, second))
    return {
        "verdict": ("better" if low > 0 else "worse") if is_clear else "unclear",
        "metric": name,
        "old": old_score,
        "new": new_score,
        "difference": new_score - old_score,
        "interval": [low, high],
        "rows": len(fresh),
        "trainingRows": left_out,
        "changedClasses": _changed_classes(before, after),
        "changedRows": _changed_rows(before, after, gains),
    }


def _metrics(*both: Predictions) -> tuple[str, list[Metric]]:
    """One metric for both, even if only one of them knows a third class."""
    width = max(own.predicted.shape[1] for own in both)
    name = (
        "macroF1"
        if both[0].goal.task == "labels"
        else ["r2", "rocAuc", "accuracy"][min(width, 3) - 1]
    )
    padded = (np.pad(own.predicted, [(0, 0), (0, width - own.predicted.shape[1])]) for own in both)
    return name, [main_metric(own.goal, p, own.chosen) for own, p in zip(both, padded, strict=True)]


def _closeness(own: Predictions) -> np.ndarray:
    """For each row, more where the prediction is nearer the truth."""
    return np.asarray(-abs(own.predicted - own.goal.targets).sum(axis=1))


def _changed_classes(before: Predictions, after: Predictions) -> list[dict[str, Any]]:
    """Each one's `rows`, and the share of those that each model finds."""
    if before.goal.classes is None:
        return []
    old, new = (
        {
            comparable(spell(name)): (name, rows, hits / rows)
            for name, hits, _, rows in zip(
                own.goal.classes or [], *tallies(own.goal, own.chosen).tolist(), strict=True
            )
            if rows
        }
        for own in (before, after)
    )
    changed = [
        {"class": name, "rows": round(rows), "oldRecall": old[key][2], "newRecall": recall}
        for key, (name, rows, recall) in new.items()
        if key in old and recall != old[key][2]
    ]
    return sorted(changed, key=lambda c: -abs(c["newRecall"] - c["oldRecall"]) * c["rows"])[:_SHOWN]


def _changed_rows(
    before: Predictions, after: Predictions, gains: np.ndarray
) -> list[dict[str, Any]]:
    most = np.argsort(-abs(gains), kind="stable")[: min(_SHOWN, np.count_nonzero(gains))]
    old, new = (own.take(most).to_table().to_pylist() for own in (before, after))
    return [
        {
            "row": a["row"],
            "actual": a["actual"],
            "old": a["prediction"],
            "new": b["prediction"],
            "isBetter": gain > 0,
        }
        for a, b, gain in zip(old, new, gains[most].tolist(), strict=True)
    ]
