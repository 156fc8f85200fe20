"""`similar`: the past rows that are most like new ones, by the cosine of their features."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from textop.common import progress
from textop.common.threads import from_threads
from textop.detection import Names, schema_for
from textop.errors import check_whole
from textop.features import Block, FitContext, Transform, columns_to_fit
from textop.features.transform import fields_to_fit
from textop.model.model import copied_name
from textop.numerics.outliers import usual_range
from textop.registry import Registry, registry_with
from textop.schema import Schema, SchemaLike, TextOptions
from textop.schema.spelling import as_names
from textop.tables import Source, TableLike, as_frame, open_table, text_fields

MAX_COUNT = 1000
_CELLS = 4_000_000  # similarities that one thread holds at a time
_SHARED_WORDS = 5
_NUMBER_WEIGHT = 0.5  # of a standard deviation, beside a text of length 1
_TEXT = {
    "stopWords": "none",
    "punctuation": "split",
    "minDocumentCount": 1,
    "maxVocabSize": 200_000,
    "features": [
        {"kind": "tfidf", "sublinear": True, "smooth": True, "normalize": True},
        {"kind": "chars", "minSize": 2, "maxSize": 5, "maxVocabSize": 50_000},
    ],
    "maxNGramSize": 1,
}


def similar(
    table: TableLike,
    to: TableLike,
    count: int = 5,
    schema: SchemaLike | None = None,
    *,
    goal: str | None = None,
    keep: Sequence[str] = (),
    ignore: Names = (),
    text: Names = (),
    plugins: Iterable[object] | None = None,
) -> pd.DataFrame:
    """For each `query` of `to`, its `count` nearest `row`s, their `similarity` and `shared` words.

    Both count from 0. The `goal` and `keep` fields of those rows are shown, and take no part.
    """
    found = similar_batches(
        table, to, count, schema, goal=goal, keep=keep, ignore=ignore, text=text, plugins=plugins
    )
    return as_frame(found, None)


def similar_batches(
    table: TableLike,
    to: TableLike,
    count: int,
    schema: SchemaLike | None,
    *,
    goal: str | None,
    keep: Sequence[str],
    ignore: Names,
    text: Names,
    plugins: Iterable[object] | None = None,
) -> Iterator[pa.Table]:
    """What `similar` gives, a piece at a time, so that memory doesn't grow with `to`."""
    count, registry = check_whole("count", count, 1, MAX_COUNT), registry_with(plugins)
    past, new = open_table(table), open_table(to)
    fields = schema_for(past, schema, goal, ignore, text)
    shown = [*([goal] if goal else []), *as_names(keep)]
    named = past.present(registry.identifiers(fields))
    inputs = Schema(f for f in fields if not goal or f is not fields.field(goal))
    inputs = _compared(inputs, new, registry, is_detected=schema is None)
    rows, copied = (
        past.read(columns_to_fit(inputs, registry)),
        past.read(dict.fromkeys([*named, *shown], "raw")),
    )
    transform, blocks = Transform.fit(inputs, FitContext(rows, registry))
    space = _Space(transform, blocks)

    def nearest(start: int, batch: pa.Table) -> pa.Table:
        found = space.nearest(batch, min(count, len(rows)))
        found["query"] += start
        for name in copied.column_names:
            found[copied_name(name, found)] = copied[name].take(found["row"])
        return pa.table(found)

    def pieces() -> Iterator[tuple[int, pa.Table]]:
        start, size = 0, max(_CELLS // len(rows), 1)
        for batch in new.batches(transform.inputs, past.notations(transform.inputs)):
            for at in range(0, max(len(batch), 1), size):
                yield start + at, batch.slice(at, size)
            start += len(batch)

    with progress.task("Finding similar rows") as advance:
        for found in from_threads(lambda piece: nearest(*piece), pieces()):
            yield found
            advance(1)


def _compared(fields: Schema, new: Source, registry: Registry, *, is_detected: bool) -> Schema:
    """The inputs that new rows have too. Without a schema, the texts alone if there are any."""
    inputs = fields_to_fit(fields, registry)
    texts = text_fields({f.name: registry.op_type(f).value_type for f in inputs})
    inputs = [f for f in inputs if f.name in texts] if is_detected and texts else inputs
    present = new.present([field.name for field in inputs])
    block = {"text": TextOptions.parse(_TEXT, "text")}
    return Schema(
        field.model_copy(update=block) if field.name in texts and not field.text else field
        for field in inputs
        if field.name in present or not present  # then reading says what is missing
    )


class _Space:
    """Rows of length 1. Only a field's own number is standardised, since its unit is arbitrary."""

    def __init__(self, transform: Transform, blocks: Sequence[Block]) -> None:
        self._transform, self._scales = transform, {}
        for at, block in enumerate(blocks):
            if block.holds == "number":
                bounds = usual_range(block.values[:, 0])
                usual = block.values.clip(*bounds)
                self._scales[at] = bounds, usual.mean(), (usual.std() or 1) / _NUMBER_WEIGHT
        rows = self._place(blocks)
        self._by_column = rows.T.tocsr()
        names = [
            n if b.holds in ("terms", "levels") else ""
            for b in blocks
            for n in b.encoding.step.names
        ]
        self._words = np.flatnonzero([any(map(str.isalnum, name)) for name in names])
        self._names, self._row_words = (
            np.array(names, object)[self._words],
            rows[:, self._words],
        )

    def nearest(self, rows: pa.Table, count: int) -> dict[str, Any]:
        queries = self._place(self._transform.transform(rows))
        cosines = (queries @ self._by_column).toarray()
        # Of equally near rows, the first ones are given.
        least = np.partition(cosines, -count, axis=1)[:, -count, None]
        is_tied, is_above = cosines == least, cosines > least
        room = count - is_above.sum(axis=1, keepdims=True)
        query, row = np.nonzero(is_above | (is_tied & (is_tied.cumsum(1, np.int32) <= room)))
        order = np.lexsort([-cosines[query, row], query])
        query, row = query[order], row[order]
        both = sparse.csr_array(queries[:, self._words][query].multiply(self._row_words[row]))
        shared = [
            ", ".join(self._names[both.indices[a:b][np.argsort(-both.data[a:b])[:_SHARED_WORDS]]])
            for a, b in pairwise(both.indptr)
        ]
        similarity = cosines[query, row].clip(-1, 1).astype(np.float64).round(6)
        return {
            "query": query,
            "row": row,
            "similarity": similarity,
            "shared": pa.array(shared, pa.large_string()),
        }

    def _place(self, blocks: Sequence[Block]) -> sparse.csr_array:
        parts = [block.values for block in blocks]
        for at, (bounds, mean, spread) in self._scales.items():
            parts[at] = (parts[at].clip(*bounds) - mean) / spread
        matrix = sparse.hstack([sparse.csr_array(part) for part in parts], "csr", np.float32)
        lengths = np.sqrt(matrix.power(2).sum(axis=1))
        matrix.data /= np.repeat(np.maximum(lengths, 1e-30), np.diff(matrix.indptr))
        return matrix
