"""Rows scored again with one field changed."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from textop.modelfile.descriptions import described_blocks
from textop.modelfile.file import PREDICTION, PROBABILITIES, ModelFile

_VARIANTS = 8192  # scored at a time
_NEW_CATEGORY = "\uffff"  # not a character, so training has not seen it
_LEAST_CHANCE = 1e-30


def can_explain(model: ModelFile) -> bool:
    """Whether the file gives a number that a field could move."""
    return model.metadata.task == "number" or PROBABILITIES in model.output_names


def blank_row(model: ModelFile) -> pa.Table:
    """Values that say nothing. Missing won't do, since a model may have learned from it."""
    values: dict[str, Any] = {
        block.info.field: block.description.median
        for block in described_blocks(model)
        if block.description.median is not None
    }
    strings = {"text": "", "labels": "", "category": _NEW_CATEGORY, "level": _NEW_CATEGORY}
    return pa.table(
        {
            name: pa.array([strings[kind]], pa.large_string())
            if kind in strings
            else pa.array([values.get(name)], pa.float64())
            for name, kind in model.inputs.items()
        }
    )


class Rescorer:
    """Follows one number of each row, its level: the prediction, or the log-odds of a class.

    The class is true for a boolean goal, else the likeliest one. Log-odds keep words apart that a
    probability near 0 or 1 would squeeze together.
    """

    def __init__(self, model: ModelFile, blank: pa.Table, rows: pa.Table | None = None) -> None:
        self.model, self.blank = model, blank
        self.rows = blank if rows is None else rows
        self.is_number = model.metadata.task == "number"
        scores = self._scores(self.rows)
        is_boolean = model.metadata.task == "boolean"
        self.classes = np.ones(len(scores), int) if is_boolean else scores.argmax(axis=1)
        self._own = self.levels(scores, self.classes)

    def shifts(self, field: str, rows: Sequence[int], values: Sequence[Any]) -> np.ndarray:
        """Each row's level, less its level with that value in the field."""
        at = np.asarray(rows, np.int64)
        shifts = self._own[at]
        for part, scores in self._varied(self.rows, at, field, values):
            shifts[part] -= self.levels(scores, self.classes[at[part]])
        return shifts

    def alone(self, field: str, texts: Sequence[str]) -> np.ndarray:
        """The scores of one or more texts, each in a row whose other fields say nothing."""
        parts = self._varied(self.blank, np.zeros(len(texts), np.int64), field, texts)
        return np.concatenate([scores for _, scores in parts])

    def effects(self, rows: Sequence[int], shifts: Sequence[float] | np.ndarray) -> np.ndarray:
        """Shifts as people read them: in the goal's units, or as a change of probability."""
        moved, levels = np.asarray(shifts, float), self._own[np.asarray(rows, np.int64)]
        return moved if self.is_number else _chance(levels) - _chance(levels - moved)

    def levels(self, scores: np.ndarray, classes: np.ndarray | int) -> np.ndarray:
        if self.is_number:
            return scores[:, 0]
        if self.model.metadata.task == "labels":
            own = scores[np.arange(len(scores)), classes].clip(_LEAST_CHANCE, 1 - 1e-7)
            return np.asarray(np.log(own / (1 - own)))
        is_own = np.arange(scores.shape[1]) == np.reshape(classes, (-1, 1))
        # The others are summed, since float32 rounds a probability near 1 to exactly 1.
        own, others = (scores.sum(axis=1, where=side) for side in (is_own, ~is_own))
        return np.log(np.maximum(own, _LEAST_CHANCE) / np.maximum(others, _LEAST_CHANCE))

    def _varied(
        self, table: pa.Table, at: np.ndarray, field: str, values: Sequence[Any]
    ) -> Iterator[tuple[slice, np.ndarray]]:
        others = [name for name in table.column_names if name != field]
        for start in range(0, len(at), _VARIANTS):
            part = slice(start, start + _VARIANTS)
            columns = {name: table[name].take(at[part]) for name in others}
            columns[field] = pa.array(values[part], self.blank[field].type)
            yield part, self._scores(pa.table(columns))

    def _scores(self, rows: pa.Table) -> np.ndarray:
        scores = self.model.run(rows, [PREDICTION if self.is_number else PROBABILITIES])[0]
        return (scores[:, None] if self.is_number else scores).astype(np.float64)


def _chance(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds))
