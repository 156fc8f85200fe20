"""Running a step's kernel: in batches that it can take, and once for rows that it has had."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from textop.features.blocks import Block, stack_rows
from textop.features.steps import Encoding, Matrix, Reader, Selection, Step

_Cache = dict[Hashable, tuple[pa.Array, Matrix]]
"""For each `cache_key`: the distinct values so far, and their rows of features."""
_cache: ContextVar[_Cache | None] = ContextVar("cache", default=None)


@contextmanager
def caching() -> Iterator[None]:
    """Inside it, a step with a `cache_key` computes each distinct value once."""
    previous = _cache.set({})
    try:
        yield
    finally:
        _cache.reset(previous)


def compute_block(
    encoding: Encoding, reader: Reader, column: pa.ChunkedArray, source: Any
) -> Block:
    """`source` is what `reader` made of `column`."""
    step, cache = encoding.step, _cache.get()
    if isinstance(step, Selection):
        whole = compute_block(Encoding("", "", step.step), reader, column, source)
        return Block(encoding, whole.values[:, step.columns])
    if cache is not None and step.cache_key is not None and len(column):
        return Block(encoding, _cached(step, reader, column, cache))
    if step.batch_rows and len(column) > step.batch_rows:
        return Block(encoding, _in_batches(step, reader, column))
    return Block(encoding, _single_precision(step.transform(source)))


def _cached(step: Step, reader: Reader, column: pa.ChunkedArray, cache: _Cache) -> Matrix:
    key, new = (type(step), step.cache_key), column.unique()
    if key not in cache:
        cache[key] = new, _in_batches(step, reader, pa.chunked_array([new]))
    elif len(new := new.filter(pc.invert(pc.is_in(new, cache[key][0])))):
        known, values = cache[key]
        more = _in_batches(step, reader, pa.chunked_array([new]))
        cache[key] = pa.concat_arrays([known, new]), stack_rows([values, more])
    known, values = cache[key]
    return values[np.asarray(pc.index_in(column, known))]


def _in_batches(step: Step, reader: Reader, column: pa.ChunkedArray) -> Matrix:
    size = step.batch_rows or len(column)
    parts = (reader.read(column.slice(start, size)) for start in range(0, len(column), size))
    return stack_rows([_single_precision(step.transform(part)) for part in parts])


def _single_precision(values: Matrix) -> Matrix:
    return (sparse.csr_array if sparse.issparse(values) else np.asarray)(values, dtype=np.float32)
