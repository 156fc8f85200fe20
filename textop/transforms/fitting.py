"""Fitting a transform on its own: in memory if the table is small, else in chunks."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from textop.datasets.dataset import fields_beside, read_columns
from textop.datasets.selection import FieldLimit
from textop.detection import Names, schema_for
from textop.errors import DataError, SchemaError
from textop.features import Block, FitContext, Transform, columns_to_fit
from textop.features.passes import Pass
from textop.model import Model
from textop.registry import Registry, registry_with
from textop.registry.scheduling import workers
from textop.schema import SchemaLike
from textop.tables import Source, TableLike, ValueType, open_table
from textop.tables.formats.memory import MemorySource
from textop.transforms.chunked import fit_chunks, summarize
from textop.transforms.exporting import export_transform

IN_MEMORY_BYTES = 64_000_000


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
    registry, in_chunks = registry_with(plugins), in_memory is False or scheduler is not None
    if in_memory and scheduler:
        raise DataError("A scheduler works on chunks. Drop --in-memory or --scheduler.")
    if limit:
        if in_chunks:
            raise SchemaError(
                "--max-allowed-fields needs the table in memory. Drop --in-chunks and --scheduler."
            )
        transform, _, rows = fit_features(source, schema, registry, seed, goal=goal, limit=limit)
        return export_transform(transform, registry, rows, sparse=sparse, rows=len(rows))
    fields = schema if goal is None else fields_beside(goal, schema, registry)
    wanted, most = columns_to_fit(fields, registry), np.inf if in_memory else IN_MEMORY_BYTES
    if not in_chunks and (rows := _read_if_under(source, wanted, most)) is not None:
        transform = Transform.fit(fields, FitContext(rows, registry, seed))[0].spelt_as(source)
        return export_transform(transform, registry, rows, sparse=sparse, rows=len(rows))
    with workers(scheduler) as mapper:

        def run(wanted: Mapping[str, ValueType], one: Pass) -> Any:
            return summarize(one, source.batches(wanted), mapper=mapper)

        return fit_chunks(run, fields, source, sparse=sparse, seed=seed, plugins=plugins)


def _read_if_under(source: Source, wanted: Mapping[str, ValueType], size: float) -> pa.Table | None:
    """None as soon as the wanted columns of a file prove to take `size` bytes."""
    if isinstance(source, MemorySource):
        return source.read(wanted)
    batches = []
    for batch in source.batches(wanted):
        batches.append(batch)
        if (size := size - batch.nbytes) <= 0:
            return None
    return pa.concat_tables(batches)


def fit_features(
    table: TableLike,
    schema: SchemaLike | None,
    registry: Registry,
    seed: int,
    *,
    goal: str | None = None,
    limit: FieldLimit | None = None,
) -> tuple[Transform, list[Block], pa.Table]:
    """The transform, its blocks and the rows. All are fitted on; those with a goal pick fields."""
    source = open_table(table)
    inputs = fields = schema_for(source, schema, goal)
    if goal is not None:
        inputs = fields_beside(goal, fields, registry)
    if limit is None:
        rows = source.read(columns_to_fit(inputs, registry))
    elif goal is None:
        raise SchemaError("Fields are chosen by what they tell about a goal. Name one with --goal.")
    else:
        rows, known = read_columns(source, fields, goal, registry)
    transform, blocks = Transform.fit(inputs, FitContext(rows, registry, seed))
    if limit:
        codes = np.full(len(rows), -1)
        codes[known.rows] = known.codes
        transform, blocks = limit.apply(transform, blocks, rows, codes)
    return transform.spelt_as(source), blocks, rows
