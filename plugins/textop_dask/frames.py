"""Dask DataFrames, whose partitions stay on the workers that hold them."""

import os
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd

import textop
from textop.plugin import (
    DataError,
    Notations,
    Pass,
    Source,
    ValueType,
    as_frame,
    feature_table,
    fit_chunks,
    summarize,
)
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

    whole = _opened_rows(frame._meta, {})

    def run(wanted: Mapping[str, ValueType], one: Pass) -> Any:
        whole.shown = whole.shown or _shown(frame, wanted)
        shared = dask.delayed(Parcel((wanted, one, whole.shown)), traverse=False)
        level = [
            dask.delayed(_summarize)(shared, partition, starts[number], number)
            for number, partition in enumerate(partitions)
        ]
        while len(level) > 1:
            groups = range(0, len(level), _MERGED_AT_ONCE)
            level = [dask.delayed(_merge)(shared, *level[at:][:_MERGED_AT_ONCE]) for at in groups]
        return level[0].compute()

    return fit_chunks(run, schema, whole, sparse=sparse, seed=seed, plugins=plugins)


def score(
    model: ModelLike,
    frame: dd.DataFrame,
    *,
    keep: Sequence[str] = (),
    important_fields: int = 0,
    top: int = 0,
) -> dd.DataFrame:
    """`Model.score` on each partition, lazily. The index stays."""
    model = _opened(model)
    return _map(
        partial(model.score, keep=keep, important_fields=important_fields, top=top), model, frame
    )


def transform(model: ModelLike, frame: dd.DataFrame, *, keep: Sequence[str] = ()) -> dd.DataFrame:
    """The columns that `textop transform` writes, for each partition, lazily. The index stays."""
    model = _opened(model)
    return _map(partial(_features, model, keep), model, frame)


def _opened(model: ModelLike) -> textop.Model:
    return model if isinstance(model, textop.Model) else textop.load(model)


def _checked(frame: dd.DataFrame) -> dd.DataFrame:
    if not isinstance(frame, dd.DataFrame):
        raise DataError(
            f"Expected a Dask DataFrame, not a {type(frame).__name__}. For a file or a table in "
            "memory, give textop's own functions a `scheduler`."
        )
    return frame


def _features(model: textop.Model, keep: Sequence[str], rows: Source) -> pd.DataFrame:
    return as_frame([feature_table(model, rows, keep)], rows.index)


def _opened_rows(rows: pd.DataFrame, shown: Notations) -> Source:
    """A partition, which knows what the whole frame has shown of its notation."""
    source = textop.open_table(rows, all_rows=True)
    source.shown = dict(shown)
    return source


def _shown(frame: dd.DataFrame, wanted: Mapping[str, ValueType]) -> Notations:
    """It takes a pass over the rows, but only where numbers or dates are held as strings."""
    strings = frame._meta.select_dtypes(["object", "string", "category"])
    held = _opened_rows(strings, {}).present(list(wanted))
    spelt = {name: wanted[name] for name in held if wanted[name] in ("number", "time", "date")}
    survey = dask.delayed(lambda rows: _opened_rows(rows, {}).survey(spelt))
    parts = dask.compute(*map(survey, frame.to_delayed())) if spelt else []
    return {name: dict(ChainMap(*(part.get(name, {}) for part in parts))) for name in spelt}


def _map(
    work: Callable[[Source], pd.DataFrame], model: textop.Model, frame: dd.DataFrame
) -> dd.DataFrame:
    packed = Parcel((work, _shown(_checked(frame), model.inputs)))
    # The result for no rows gives the columns' types, and a missing column comes out at once.
    meta = _apply(frame._meta, packed, {"number": 0})
    return frame.map_partitions(_apply, dask.delayed(packed, traverse=False), meta=meta)


def _apply(rows: pd.DataFrame, packed: Parcel, partition_info: Any = None) -> pd.DataFrame:
    work, shown = packed.contents
    with _naming(partition_info["number"]):
        result = work(_opened_rows(rows, shown))
    result.attrs.clear()  # one partition's drift would pass for the whole table's
    return result


def _summarize(shared: Parcel, rows: pd.DataFrame, start: int, number: int) -> Any:
    wanted, one, shown = shared.contents
    with _naming(number):
        return summarize(one, _opened_rows(rows, shown).batches(wanted), start)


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
