"""A table as training reads it: the rows that have a goal, with the goal kept apart."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from textop.detection import detect
from textop.errors import SchemaError
from textop.features import columns_to_fit, input_fields
from textop.registry import Registry
from textop.schema import Schema, SchemaLike, load_schema
from textop.schema.spelling import comparable
from textop.tables import Source, ValueType
from textop.tables.source import position_of
from textop.training.goals import VALUE_TYPES, Goal, goal_task, read_goal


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


def schema_for(source: Source, schema: SchemaLike | None, goal: str) -> Schema:
    """The given schema, with the goal detected if it is left out; or a detected one."""
    if schema is None:
        return detect(source, goal)
    fields = load_schema(schema)
    try:
        fields.field(goal)
    except SchemaError:
        return Schema([*fields, detect(source, goal).field(goal)])
    return fields


def without_goal(schema: Schema, goal: str) -> Schema:
    goal_field = schema.field(goal)
    return Schema(field for field in schema if field is not goal_field)


def read_columns(
    source: Source, schema: Schema, goal_name: str, registry: Registry
) -> tuple[pa.Table, Goal]:
    """All rows of the columns that fitting reads, and apart from them the goal."""
    goal_field, others = schema.field(goal_name), without_goal(schema, goal_name)
    goal_type = VALUE_TYPES[goal_task(goal_field, registry)]
    if not input_fields(others, registry):
        raise SchemaError(
            f"No field but the goal, {goal_field.name}, is an input. Give another the opType "
            "TEXT, CONTINUOUS, CATEGORICAL, ORDINAL or BOOLEAN; `textop detect` prints a schema."
        )
    wanted = columns_to_fit(others, registry)
    # Names that differ in case or spacing can lead to the same column.
    alike = [name for name in wanted if comparable(name) == comparable(goal_field.name)]
    if any(same_column(source, name, goal_field.name) for name in alike):
        raise SchemaError(
            f"{goal_field.name}: a feature is fitted on this field, and would give the goal away. "
            "Remove that feature from the schema, or choose another goal."
        )
    table = source.read({**wanted, goal_field.name: goal_type})
    return table.select(list(wanted)), read_goal(goal_field, table[goal_field.name], registry)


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
