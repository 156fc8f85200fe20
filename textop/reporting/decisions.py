"""The report's account of what can be decided with a model, and of the labels that it doubts."""

from dataclasses import replace
from typing import Any

import numpy as np

from textop.analytics.review import doubts
from textop.analytics.study import Study
from textop.reporting import plots
from textop.schema.spelling import spell
from textop.training.decisions.rates import Curve
from textop.training.predictions import Predictions

COVERAGE = 0.9
_RECALLS, _ACCURACIES = (0.5, 0.8, 0.9), (0.99, 0.95, 0.9, 0.8)
_SUSPECTS, _LEAST_DOUBT = 8, 0.7


def decision_view(held: Predictions, target: int | None) -> dict[str, Any]:
    """A `kind`, an `image`, and the `choices` that the held-out rows support."""
    goal, predicted = held.goal, held.predicted
    if goal.classes is None:
        if "low" not in held.decided:
            return {"kind": None}
        ends = predicted[:, 0], held.decided["low"], held.decided["high"]
        thirds = np.array_split(np.argsort(ends[0]), 3)
        choices = [[float(np.median(end[rows])) for end in ends] for rows in thirds]
        return {"kind": "ranges", "image": plots.ranges(goal.values, *ends), "choices": choices}
    if target is not None:
        curve = Curve.of(goal.targets[:, target], predicted[:, target], goal.counts, held.groups)
        places = {rate: curve.for_recall(rate) for rate in _RECALLS}
        image = plots.trade_off(
            curve.recall, curve.precision, "share found", "flagged rows that are right"
        )
        kind = (
            "cuts" if goal.task != "labels" and (len(goal.classes), target) == (2, 1) else "class"
        )
    elif goal.task == "labels":
        return {"kind": None}
    else:
        curve = Curve.of(
            held.chosen == goal.values, predicted.max(axis=1), goal.counts, held.groups
        )
        places = {
            rate: curve.for_precision(rate) for rate in _ACCURACIES if rate > curve.precision[-1]
        }
        image = plots.trade_off(curve.shares, curve.precision, "rows taken, surest first", "right")
        kind = "sure"
    listed = [
        {
            "rate": rate,
            "share": curve.shares[at],
            "precision": curve.precision[at],
            "recall": curve.recall[at],
        }
        for rate, at in places.items()
        if at is not None
    ]
    return {"kind": kind, "image": image, "choices": listed}


def suspects(study: Study, held: Predictions) -> list[dict[str, Any]]:
    doubt = doubts(held.goal, held.predicted)
    most = np.argsort(-doubt, kind="stable")[
        : min(_SUSPECTS, np.count_nonzero(doubt > _LEAST_DOUBT))
    ]
    rows = replace(held, decided={}).take(most).to_table().to_pylist()
    excerpts = study.excerpts(np.searchsorted(study.rows, held.goal.rows[most]), 140)
    shown = (lambda value: value) if held.goal.classes is None else spell
    return [
        {
            "row": row["row"] + 1,
            "actual": shown(row["actual"]),
            "predicted": shown(row["prediction"]),
            "text": text,
        }
        for row, text in zip(rows, excerpts, strict=True)
    ]
