"""Fitting a transform to a table that is too large to hold, a chunk at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from textop.common import progress
from textop.common.generators import complete
from textop.errors import DataError, note
from textop.features import ChunkedContext, Transform, columns_to_fit
from textop.features.passes import ROW, Pass, Passes, together
from textop.features.sampling import sample_pass
from textop.features.transform import fields_to_fit
from textop.model import Model
from textop.registry import Registry, registry_with
from textop.registry.scheduling import Mapper
from textop.schema import Schema, SchemaLike, load_schema
from textop.tables import Source, ValueType
from textop.transforms.exporting import export_transform

CHUNK_BYTES = 4_000_000
MERGED_AT_ONCE = 4

Run = Callable[[Mapping[str, ValueType], Pass], Any]
"""Gives a pass's summary of these columns of the whole table, by way of `summarize`."""


def fit_chunks(
    run: Run,
    schema: SchemaLike,
    source: Source,
    *,
    sparse: bool = False,
    seed: int = 0,
    plugins: Iterable[object] | None = None,
) -> Model:
    """`fit`, for chunks that `run` reaches wherever they are. `source` has their notations."""
    fields, registry = load_schema(schema), registry_with(plugins)
    context = ChunkedContext(registry, seed)
    passes = together([_overview(), _fit_fields(fields, registry, context)])
    (rows, to_check), transform = complete(passes, partial(run, columns_to_fit(fields, registry)))
    sampled: dict[str, Any] = {}
    if context.sampled and context.sample_rows < rows:
        sampled["sample"] = {"rows": context.sample_rows, "fitted": context.sampled}
        note(
            f"Fitted on a sample of {context.sample_rows:,} of the {rows:,} rows: "
            f"{', '.join(context.sampled)}. To use every row, fit with --in-memory."
        )
    return export_transform(
        transform.spelt_as(source), registry, to_check, rows=rows, sparse=sparse, **sampled
    )


def summarize(one: Pass, batches: Iterable[pa.Table], start: int = 0, mapper: Mapper = map) -> Any:
    """A pass's summary of consecutive batches, whose first row is at `start` in the table."""
    summaries: list[Any] = []
    with progress.task("Learning features from chunks") as advance:
        for summary in mapper(one.summarize, _chunks(batches, start)):
            summaries.append(summary)
            if len(summaries) > MERGED_AT_ONCE:
                summaries = [one.merge(summaries)]
            advance(1)
    return one.merge(summaries) if summaries[1:] else summaries[0]


def _fit_fields(schema: Schema, registry: Registry, context: ChunkedContext) -> Passes[Transform]:
    fields = fields_to_fit(schema, registry)
    fitted = yield from together([registry.op_type(f).fit_chunks(f, context) for f in fields])
    encodings = [e for field in fitted for e in field.encodings if len(e.step.names)]
    return Transform.of(schema, registry, [field.reader for field in fitted], encodings)


def _overview() -> Passes[tuple[int, pa.Table]]:
    """The number of rows, and some to check the graph on."""

    def ask(wanted: Pass) -> Passes[Any]:
        return (yield wanted)

    rows, some = yield from together([ask(Pass(len, sum)), ask(sample_pass(0, 200, CHUNK_BYTES))])
    if not rows:
        raise DataError("The table has no rows to learn from.")
    return rows, some


def _chunks(batches: Iterable[pa.Table], start: int) -> Iterator[pa.Table]:
    for group in _grouped(batches):
        chunk = pa.concat_tables(group)
        yield chunk.append_column(ROW, [np.arange(start, start + len(chunk))])
        start += len(chunk)


def _grouped(batches: Iterable[pa.Table]) -> Iterator[Sequence[pa.Table]]:
    group, size = [], 0
    for batch in batches:
        group.append(batch)
        if (size := size + batch.nbytes) >= CHUNK_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group
