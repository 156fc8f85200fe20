"""Rows scored again with one field changed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from textop.errors import TextopError
from textop.model.model import PREDICTION, PROBABILITIES, Model

_VARIANTS = 8192  # scored at a time
_NEW_CATEGORY = "\uffff"  # not a character, so training has not seen it


class Rescorer:
    """Follows one number of each row, its level: the prediction, or the log-odds of a class.

    The class is true for a boolean goal, else the predicted one, unless `classes` says which.
    Log-odds keep words apart that a probability near 0 or 1 would squeeze together.
    """

    def __init__(self, model: Model, rows: pa.Table, classes: np.ndarray | None = None) -> None:
        self.model, self.rows = model, rows.select(list(model.inputs))
        self.is_number = model.metadata.task == "number"
        if not self.is_number and PROBABILITIES not in model.output_names:
            raise TextopError(
                "This file gives no number or probability that a field could move, so it has no "
                "important fields. Use a model from `train`."
            )
        scores = self._scores(self.rows)
        if classes is None:
            is_boolean = model.metadata.task == "boolean"
            classes = np.ones(len(rows), int) if is_boolean else scores.argmax(axis=1)
        self.classes = classes
        self.levels = self._levels(scores, classes)

    def shifts(self, field: str, rows: Sequence[int], values: Sequence[Any]) -> np.ndarray:
        """Each row's level, less its level with that value in the field."""
        at = np.asarray(rows, np.int64)
        return self.levels[at] - self._varied(self.rows, at, field, values, self.classes[at])

    def alone(self, field: str, texts: Sequence[str], classes: np.ndarray) -> np.ndarray:
        """The level of each text in a row whose other fields say nothing."""
        blank = pa.table(
            {name: self._column(name, [neutral(self.model, name)]) for name in self.model.inputs}
        )
        return self._varied(blank, np.zeros(len(texts), np.int64), field, texts, classes)

    def effects(self, rows: Sequence[int], shifts: Sequence[float] | np.ndarray) -> np.ndarray:
        """Shifts as people read them: in the goal's units, or as a change of probability."""
        moved = np.asarray(shifts, float)
        levels = self.levels[np.asarray(rows, np.int64)]
        return moved if self.is_number else _chance(levels) - _chance(levels - moved)

    def _varied(
        self, table: pa.Table, at: np.ndarray, field: str, values: Sequence, classes: np.ndarray
    ) -> np.ndarray:
        others, levels = table.drop_columns([field]), np.empty(len(at))
        for start in range(0, len(at), _VARIANTS):
            part = slice(start, start + _VARIANTS)
            columns = {name: others[name].take(at[part]) for name in others.column_names}
            variants = pa.table({**columns, field: self._column(field, values[part])})
            levels[part] = self._levels(self._scores(variants), classes[part])
        return levels

    def _column(self, field: str, values: Sequence[Any]) -> pa.Array:
        is_string = self.model.inputs[field] in ("text", "category")
        return pa.array(values, pa.large_string() if is_string else pa.float64())

    def _scores(self, rows: pa.Table) -> np.ndarray:
        scores = self.model.run(rows, [PREDICTION if self.is_number else PROBABILITIES])[0]
        return (scores[:, None] if self.is_number else scores).astype(np.float64)

    def _levels(self, scores: np.ndarray, classes: np.ndarray) -> np.ndarray:
        if self.is_number:
            return scores[:, 0]
        is_own = np.arange(scores.shape[1]) == classes[:, None]
        # The others are summed, since float32 rounds a probability near 1 to exactly 1.
        own, others = scores[is_own], scores.sum(axis=1, where=~is_own)
        return np.log(np.maximum(own, 1e-12) / np.maximum(others, 1e-12))


def neutral(model: Model, field: str) -> str | float | None:
    """A value that says nothing. Missing won't do, since a model may have learned from it."""
    match model.inputs[field]:
        case "text":
            return ""
        case "category":
            return _NEW_CATEGORY
    described = (block.model_extra or {} for block in model.metadata.blocks if block.field == field)
    return next((block["median"] for block in described if "median" in block), None)


def _chance(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds))
