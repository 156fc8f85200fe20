"""A table as training reads it: the rows that have a goal, with the goal kept apart."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from textop.datasets.goals import VALUE_TYPES, Goal, goal_task, read_goal
from textop.errors import DataError, SchemaError
from textop.features import columns_to_fit, input_fields
from textop.registry import Registry
from textop.schema import Schema
from textop.schema.spelling import comparable
from textop.tables import Source, ValueType
from textop.tables.source import position_of


@dataclass(frozen=True)
class Dataset:
    table: pa.Table
    """The columns that fitting reads. The goal is not among them."""
    goal: Goal
    groups: np.ndarray
    """Rows with the same number stay on one side of every split."""

    def __len__(self) -> int:
        return len(self.goal)

    def take(self, positions: np.ndarray) -> Dataset:
        return Dataset(
            self.table.take(positions), self.goal.take(positions), self.groups[positions]
        )

    def sample(self, most: int, seed: int) -> Dataset:
        """Rows drawn at random, in a random order."""
        return self.take(np.random.default_rng(seed).permutation(len(self))[:most])

    def grouped(self, groups: np.ndarray) -> Dataset:
        return replace(self, groups=groups)


def fields_beside(goal: str, schema: Schema, registry: Registry) -> Schema:
    """The other fields, none of which may read the goal while it is fitted."""
    goal_field = schema.field(goal)
    others = Schema(field for field in schema if field is not goal_field)
    if not input_fields(others, registry):
        raise SchemaError(
            f"No field but the goal, {goal_field.name}, is an input. Give another the opType "
            "TEXT, CONTINUOUS, CATEGORICAL, ORDINAL or BOOLEAN; `textop detect` prints a schema."
        )
    for name in columns_to_fit(others, registry):
        if name not in others.names and comparable(name) == comparable(goal_field.name):
            raise SchemaError(
                f"{goal_field.name}: a feature is fitted on this field, and would give the goal "
                "away. Remove that feature from the schema, or choose another goal."
            )
    return others


def read_columns(
    source: Source, schema: Schema, goal_name: str, registry: Registry
) -> tuple[pa.Table, Goal]:
    """All rows of the columns that fitting reads, and apart from them the goal."""
    field = schema.field(goal_name)
    goal_type = VALUE_TYPES[goal_task(field, registry)]
    wanted = columns_to_fit(fields_beside(goal_name, schema, registry), registry)
    for name in wanted:
        if comparable(name) == comparable(field.name) and same_column(source, name, field.name):
            raise SchemaError(
                f'"{name}" is the goal, {field.name}, again. Remove it from the schema.'
            )
    table = source.read({**wanted, field.name: goal_type})
    return table.select(list(wanted)), read_goal(field, table[field.name], registry)


def read_dataset(
    source: Source, schema: Schema, goal_name: str, registry: Registry
) -> tuple[Dataset, int]:
    """The rows with a goal, each in a group of its own, and how many rows the table has."""
    table, goal = read_columns(source, schema, goal_name, registry)
    known = table if len(goal) == len(table) else table.take(goal.rows)
    return Dataset(known, goal, np.arange(len(goal))), len(table)


def same_column(source: Source, name: str, other: str) -> bool:
    return position_of(name, source.columns) == position_of(other, source.columns)


def column_of(source: Source, name: str, value_type: ValueType, goal: Goal) -> pa.ChunkedArray:
    """A further column, in the rows that have a goal."""
    return source.read({name: value_type})[name].take(goal.rows)


def weighed(goal: Goal, source: Source, name: str) -> Goal:
    """The goal with each row's weight, from the column `name`."""
    weights = np.asarray(column_of(source, name, "number", goal))
    if (is_bad := ~(weights >= 0)).any():
        row, value = int(goal.rows[is_bad.argmax()]) + 1, weights[is_bad.argmax()]
        problem = "is missing" if np.isnan(value) else f"{value:g} is negative"
        raise DataError(
            f"{name}, row {row:,}: the weight {problem}. Give 0 or more.", field=name, row=row
        )
    if not weights.any():
        raise DataError(f"{name}: every weight is 0. Give some rows more.", field=name)
    return replace(goal, weights=weights / weights[weights > 0].mean())
