"""Dask DataFrames, whose partitions stay on the workers that hold them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd

import textop
from textop.plugin import DataError, Pass, ValueType, feature_table, fit_chunks, summarize
from textop_dask.parcels import Parcel

_MERGED_AT_ONCE = 4

ModelLike = textop.Model | str | os.PathLike[str]


def fit(
    frame: dd.DataFrame,
    schema: Any = None,
    *,
    sparse: bool = False,
    seed: int = 0,
    plugins: Iterable[object] | None = None,
) -> textop.Model:
    """The transform that `textop.fit` gives for the same rows in chunks.

    With no schema, one is detected from the first partition that has rows.
    """
    partitions = _checked(frame).to_delayed()
    lengths = dask.compute(*map(dask.delayed(len), partitions))
    starts = np.cumsum([0, *lengths]).tolist()
    if schema is None:
        schema = textop.detect(partitions[int(np.argmax(np.array(lengths) > 0))].compute())

    def run(wanted: Mapping[str, ValueType], one: Pass) -> Any:
        shared = dask.delayed(Parcel((wanted, one)), traverse=False)
        level = [
            dask.delayed(_summarize)(shared, partition, starts[number], number)
            for number, partition in enumerate(partitions)
        ]
        while len(level) > 1:
            groups = range(0, len(level), _MERGED_AT_ONCE)
            level = [dask.delayed(_merge)(shared, *level[at:][:_MERGED_AT_ONCE]) for at in groups]
        return level[0].compute()

    return fit_chunks(run, schema, sparse=sparse, seed=seed, plugins=plugins)


def score(
    model: ModelLike, frame: dd.DataFrame, *, keep: Sequence[str] = (), important_fields: int = 0
) -> dd.DataFrame:
    """`Model.score` on each partition, lazily. The index stays."""
    work = partial(_opened(model).score, keep=keep, important_fields=important_fields)
    return _map(work, frame)


def transform(model: ModelLike, frame: dd.DataFrame, *, keep: Sequence[str] = ()) -> dd.DataFrame:
    """The columns that `textop transform` writes, for each partition, lazily. The index stays."""
    return _map(partial(_features, _opened(model), keep), frame)


def _opened(model: ModelLike) -> textop.Model:
    return model if isinstance(model, textop.Model) else textop.load(model)


def _checked(frame: dd.DataFrame) -> dd.DataFrame:
    if not isinstance(frame, dd.DataFrame):
        raise DataError(
            f"Expected a Dask DataFrame, not a {type(frame).__name__}. For a file or a table in "
            "memory, give textop's own functions a `scheduler`."
        )
    return frame


def _features(model: textop.Model, keep: Sequence[str], rows: pd.DataFrame) -> pd.DataFrame:
    return feature_table(model, rows, keep).to_pandas()


def _map(work: Callable[[pd.DataFrame], pd.DataFrame], frame: dd.DataFrame) -> dd.DataFrame:
    # The result for no rows gives the columns' types, and a missing column comes out at once.
    meta = _apply(_checked(frame)._meta, packed := Parcel(work), {"number": 0})
    return frame.map_partitions(_apply, dask.delayed(packed, traverse=False), meta=meta)


def _apply(rows: pd.DataFrame, work: Parcel, partition_info: Any = None) -> pd.DataFrame:
    with _naming(partition_info["number"]):
        result = work.contents(rows).set_axis(rows.index)
    result.attrs.clear()  # one partition's drift would pass for the whole table's
    return result


def _summarize(shared: Parcel, rows: pd.DataFrame, start: int, number: int) -> Any:
    wanted, one = shared.contents
    with _naming(number):
        return summarize(one, textop.open_table(rows).batches(wanted), start)


def _merge(shared: Parcel, *summaries: Any) -> Any:
    return shared.contents[1].merge(summaries)


@contextmanager
def _naming(partition: int) -> Iterator[None]:
    """A message counts rows within their partition."""
    try:
        yield
    except DataError as error:
        if error.row is not None:
            error.args = (f"Partition {partition}: {error}",)
        raise
