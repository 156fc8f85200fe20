"""A transform on its own, fitted with a goal in view: `fit --goal`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from textop.errors import SchemaError
from textop.features import Block, FitContext, Transform
from textop.model.transforms import fit_transform
from textop.tables import TableLike, open_table
from textop.training.dataset import read_columns, schema_for, without_goal
from textop.training.selection import FieldLimit

if TYPE_CHECKING:
    from textop.registry import Registry
    from textop.schema import SchemaLike


def fit_features(
    table: TableLike,
    schema: SchemaLike | None,
    registry: Registry,
    seed: int,
    *,
    goal: str | None,
    limit: FieldLimit | None,
) -> tuple[Transform, list[Block], pa.Table]:
    """`fit_transform` without the goal. All rows are fitted on; those with a goal choose fields."""
    if goal is None:
        if limit:
            raise SchemaError(
                "Fields are chosen by what they tell about a goal. Name one with --goal."
            )
        return fit_transform(table, schema, registry, seed)
    source = open_table(table)
    fields = schema_for(source, schema, goal)
    rows, known = read_columns(source, fields, goal, registry)
    transform, blocks = Transform.fit(without_goal(fields, goal), FitContext(rows, registry, seed))
    if limit:
        codes = np.full(len(rows), -1)
        codes[known.rows] = known.codes
        transform, blocks = limit.apply(transform, blocks, rows, codes)
    return transform, blocks, rows
