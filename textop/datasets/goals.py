"""The field to predict, as numbers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.errors import DataError, SchemaError, note, suggest
from textop.numerics.information import quantile_bins
from textop.registry import Registry
from textop.schema import Field
from textop.strings.levels import Levels, is_missing, value_counts
from textop.tables import ValueType
from textop.tables.values.labels import LIST_MARK, split_labels

Task = Literal["number", "boolean", "classes", "labels"]

MAX_CLASSES = 1000
_FEW_CLASSES, _MOSTLY_SINGLE = 20, 0.7  # of the rows
VALUE_TYPES: dict[str, ValueType] = {
    "number": "number",
    "boolean": "boolean",
    "classes": "category",
    "labels": "labels",
}


@dataclass(frozen=True)
class Goal:
    """A goal in the rows that have one."""

    name: str
    task: Task
    classes: list[str] | list[bool] | None
    values: np.ndarray
    """Doubles for a number; else positions in `classes`, or in `sets` for labels."""
    rows: np.ndarray
    """Where in the table each value is, from 0."""
    sets: np.ndarray | None = None
    """The distinct sets of labels × `classes`: whether each set has each."""
    separator: str = "|"
    weights: np.ndarray | None = None
    """How much each row counts, if not all alike."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def codes(self) -> np.ndarray:
        """Each row's class, or the bin of its number."""
        return quantile_bins(self.values) if self.classes is None else self.values

    def take(self, positions: np.ndarray) -> Goal:
        weights = None if self.weights is None else self.weights[positions]
        return replace(
            self, values=self.values[positions], rows=self.rows[positions], weights=weights
        )

    @property
    def counts(self) -> np.ndarray:
        """How much each row counts."""
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def targets(self) -> np.ndarray:
        """What a perfect model would predict: the number as a column, or 1 for each true class."""
        if self.classes is None:
            return self.values[:, None]
        return (np.eye(len(self.classes), dtype=bool) if self.sets is None else self.sets)[
            self.values
        ]

    def written(self, values: np.ndarray | None = None) -> np.ndarray:
        """The rows' goals as a score has them; or given classes, or rows × labels, likewise."""
        if self.sets is not None:
            names = np.array(self.classes, object)
            chosen = self.targets if values is None else values
            return np.array([self.separator.join(names[row]) for row in chosen], object)
        values = self.values if values is None else values
        return values if self.classes is None else np.array(self.classes)[values]


def goal_task(field: Field, registry: Registry) -> Task:
    """What there is to predict. `VALUE_TYPES` says how to read the column for it."""
    if task := registry.op_type(field).as_goal:
        return task
    allowed = [name for name, op_type in registry.op_types.items() if op_type.as_goal]
    raise SchemaError(
        f"{field.name}: a {field.op_type} field can't be the goal. Choose another field, or give "
        f"it one of the opTypes {', '.join(allowed)} in the schema."
    )


def read_goal(field: Field, column: pa.ChunkedArray, registry: Registry) -> Goal:
    """The goal to learn from, in a column that was read as its opType says."""
    task = goal_task(field, registry)
    classes = None
    if task == "classes":
        column = as_classes(field.name, column, field.values or [])
        classes = _classes(field, column)
    if task == "labels":
        goal = encode_labels(field, column, field.values or [])
    else:
        goal = encode_goal(
            field.name, task, [False, True] if task == "boolean" else classes, column
        )
    if goal.values.min() == goal.values.max():
        raise DataError(
            f'{field.name}: every row that has a goal has the same one, "{column[goal.rows[0]]}", '
            "so there is nothing to predict. Add rows with another value, or choose another goal.",
            field=field.name,
        )
    return goal


def encode_goal(
    name: str, task: Task, classes: list[str] | list[bool] | None, column: pa.ChunkedArray
) -> Goal:
    """A column as a goal whose classes are known, and include all of the column's."""
    rows = np.flatnonzero(column.is_valid())
    if not len(rows):
        raise DataError(
            f"{name}: no row has a value for the goal. Give rows in which it is known.", field=name
        )
    known = column.drop_null()
    if classes is None:
        return Goal(name, task, None, np.asarray(known, np.float64), rows)
    codes = pc.index_in(known, value_set=pa.array(classes, known.type))
    return Goal(name, task, classes, np.asarray(codes, np.int64), rows)


def encode_labels(field: Field, column: pa.ChunkedArray, known: Sequence[str]) -> Goal:
    """Labels other than the `known` come after them. An empty list, or "none", is no label."""
    labels, rows = split_labels(column, field.separator)
    levels = Levels.of_labels(value_counts(labels), known)
    if len(levels.names) > MAX_CLASSES:
        raise DataError(
            f"{field.name}: the goal has {len(levels.names):,} labels, and the limit is "
            f"{MAX_CLASSES:,}. Merge rare labels, or check the field's separator.",
            field=field.name,
        )
    codes, has = levels.codes(labels), np.zeros((len(column), len(levels.names)), bool)
    has[rows[codes >= 0], codes[codes >= 0]] = True
    is_none = pc.match_substring_regex(column, rf"(?i)^\s*none\W*$|{LIST_MARK}").fill_null(False)
    is_known = has.any(axis=1) | np.asarray(is_none)
    goal = encode_goal(field.name, "labels", None, pa.array(is_known * 1.0, mask=~is_known))
    sets, values = np.unique(has[is_known], axis=0, return_inverse=True)
    return replace(
        goal, classes=levels.names, values=values.ravel(), sets=sets, separator=field.separator
    )


def as_classes(name: str, column: pa.ChunkedArray, known: Sequence[str]) -> pa.ChunkedArray:
    """Each class in one spelling, that of `known` if it is there; and null for a missing word."""
    levels = Levels.learn(value_counts(column), known)
    codes = levels.codes(column)
    rows = np.bincount(codes, minlength=len(levels.names))
    # So common a "none" is an answer, as in "no damage".
    are_classes = [
        at < len(known)
        or not is_missing(value)
        or (value.lower() == "none" and 20 * n >= len(codes))
        for at, (value, n) in enumerate(zip(levels.names, rows, strict=True))
    ]
    classes = pa.array(levels.names, column.type, mask=~np.array(are_classes, bool)).take(codes)
    classes = pc.if_else(column.is_valid(), classes, None)
    if lost := classes.null_count - column.null_count:
        word = column.filter(classes.is_null()).drop_null()[0]
        note(
            f'{name}: "{word}" and its like are read as missing, in {lost:,} of the rows. '
            "To make one a class, list it in the field's values."
        )
    return classes


def _classes(field: Field, column: pa.ChunkedArray) -> list[str]:
    seen = column.drop_null().unique()
    if (count := max(len(seen), len(field.values or []))) > MAX_CLASSES:
        raise DataError(
            f"{field.name}: the goal has {count:,} classes, and the limit is {MAX_CLASSES:,}. "
            "Merge rare classes, or make the field CONTINUOUS if it is a number.",
            field=field.name,
        )
    if len(seen) > max(_FEW_CLASSES, _MOSTLY_SINGLE * (rows := len(column) - column.null_count)):
        raise DataError(
            f"{field.name}: the goal has {len(seen):,} different values in {rows:,} rows, as free "
            "text or an identifier has, so there are no classes to learn. Choose another goal, or "
            "make the field CONTINUOUS if it is a number.",
            field=field.name,
        )
    if not field.values:
        return sorted(seen.to_pylist())
    for value in seen.to_pylist():
        if value not in field.values:
            row = pc.index(column, value).as_py() + 1
            raise DataError(
                f'{field.name}, row {row:,}: "{value[:100]}" is not among the field\'s values. '
                f"{suggest(value, field.values)} Correct it, or add it to the values.",
                field=field.name,
                row=row,
            )
    return field.values
