"""The rows whose numbers training treats as typing errors."""

from typing import Any

import numpy as np

from textop.datasets.dataset import Dataset
from textop.errors import note
from textop.features import input_fields
from textop.numerics.outliers import usual_range
from textop.training.pipeline import Recipe

_ROWS_SAVED, _ROWS_SAID = 100, 5


def without_outliers(data: Dataset, recipe: Recipe) -> tuple[Dataset, list[dict[str, Any]]]:
    """The rows whose goal is no outlier; and as JSON, each `field`'s `count` and first `rows`."""
    found, goal = [], data.goal
    if goal.classes is None and len(wild := _outside(goal.values)):
        found.append(_told(goal.name, goal.rows[wild], goal.values[wild], "left out"))
        data = data.take(np.delete(np.arange(len(data)), wild))
    for field in input_fields(recipe.fields, recipe.registry):
        if recipe.registry.op_type(field).value_type == "number":
            numbers = np.asarray(data.table[field.name])
            if len(wild := _outside(numbers)):
                found.append(_told(field.name, data.goal.rows[wild], numbers[wild], "bounded"))
    return data, found


def _outside(numbers: np.ndarray) -> np.ndarray:
    low, high = usual_range(numbers)
    return np.flatnonzero((numbers < low) | (numbers > high))


def _told(field: str, rows: np.ndarray, values: np.ndarray, treatment: str) -> dict[str, Any]:
    named = [
        f"row {row + 1:,} ({value:,.10g})"
        for row, value in zip(rows[:_ROWS_SAID], values, strict=False)
    ]
    more = f" and {len(rows) - _ROWS_SAID:,} more" if len(rows) > _ROWS_SAID else ""
    note(f"{field}: far from all other values, and so {treatment}: {', '.join(named)}{more}.")
    return {"field": field, "count": len(rows), "rows": (rows[:_ROWS_SAVED] + 1).tolist()}
