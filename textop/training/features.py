"""A transform on its own, which a goal may narrow."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from textop.detection import Names, schema_for
from textop.errors import SchemaError
from textop.features import Block, FitContext, Transform
from textop.model import chunked
from textop.model.transforms import export_transform, fit_transform
from textop.registry import Registry, registry_with
from textop.tables import TableLike, open_table
from textop.training.dataset import fields_beside, read_columns
from textop.training.selection import FieldLimit

if TYPE_CHECKING:
    from textop.model import Model
    from textop.schema import SchemaLike


def fit(
    table: TableLike,
    schema: SchemaLike | None = None,
    *,
    goal: str | None = None,
    max_allowed_fields: int | None = None,
    redundancy_filter: bool = False,
    sparse: bool = False,
    ignore: Names = (),
    text: Names = (),
    time: str | None = None,
    seed: int = 0,
    in_memory: bool | None = None,
    scheduler: str | None = None,
    plugins: Iterable[object] | None = None,
) -> Model:
    """A table's transform. Unless `in_memory` says, a file of over 64 MB is read in chunks.

    `goal` gives no features, and with `max_allowed_fields` it decides which are kept.
    """
    source, limit = open_table(table), FieldLimit.of(max_allowed_fields, redundancy_filter)
    schema = schema_for(source, schema, goal, ignore, text, time)
    if limit is None:
        if goal is not None:
            schema = fields_beside(goal, schema, registry_with(plugins))
        return chunked.fit(
            source,
            schema,
            sparse=sparse,
            seed=seed,
            in_memory=in_memory,
            scheduler=scheduler,
            plugins=plugins,
        )
    if in_memory is False or scheduler:
        raise SchemaError(
            "--max-allowed-fields needs the table in memory. Drop --in-chunks and --scheduler."
        )
    registry = registry_with(plugins)
    transform, _, rows = fit_features(source, schema, registry, seed, goal=goal, limit=limit)
    return export_transform(transform, registry, rows, sparse=sparse, rows=len(rows))


def fit_features(
    table: TableLike,
    schema: SchemaLike | None,
    registry: Registry,
    seed: int,
    *,
    goal: str | None = None,
    limit: FieldLimit | None = None,
) -> tuple[Transform, list[Block], pa.Table]:
    """`fit_transform` without the goal. All rows are fitted on; those with a goal choose fields."""
    source = open_table(table)
    if goal is None:
        if limit:
            raise SchemaError(
                "Fields are chosen by what they tell about a goal. Name one with --goal."
            )
        return fit_transform(source, schema, registry, seed)
    fields = schema_for(source, schema, goal)
    inputs = fields_beside(goal, fields, registry)
    if limit is None:
        return fit_transform(source, inputs, registry, seed)
    rows, known = read_columns(source, fields, goal, registry)
    codes = np.full(len(rows), -1)
    codes[known.rows] = known.codes
    transform, blocks = Transform.fit(inputs, FitContext(rows, registry, seed))
    return *limit.apply(transform.spelt_as(source), blocks, rows, codes), rows
