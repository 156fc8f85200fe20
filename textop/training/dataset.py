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
from textop.tables import Source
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


def read_dataset(
    source: Source, schema: Schema, goal_name: str, registry: Registry
) -> tuple[Dataset, int]:
    """The rows with a goal, each in a group of its own, and how many rows the table has."""
    goal_field = schema.field(goal_name)
    goal_type = VALUE_TYPES[goal_task(goal_field, registry)]
    others = [field for field in schema if field is not goal_field]
    if not input_fields(others, registry):
        raise SchemaError(
            f"No field but the goal, {goal_field.name}, is an input. Give another the opType "
            "TEXT, CONTINUOUS, CATEGORICAL, ORDINAL or BOOLEAN; `textop detect` prints a schema."
        )
    wanted = columns_to_fit(others, registry)
    if any(
        comparable(name) == comparable(goal_field.name)
        for name in wanted
        if name == goal_field.name or name not in schema.names
    ):
        raise SchemaError(
            f"{goal_field.name}: a feature is fitted on this field, and would give the goal away. "
            "Remove that feature from the schema, or choose another goal."
        )
    table = source.read({**wanted, goal_field.name: goal_type})
    goal = read_goal(goal_field, table[goal_field.name], registry)
    known = table.select(list(wanted))
    known = known if len(goal) == len(table) else known.take(goal.rows)
    return Dataset(known, goal, np.arange(len(goal))), len(table)
