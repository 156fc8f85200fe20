"""`Model`: what a user does with a file."""

from __future__ import annotations

import os
from collections.abc import Container, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from textop.errors import TextopError
from textop.modelfile import Metadata, ModelFile, packaging
from textop.modelfile.drift import Drift
from textop.registry.scheduling import workers
from textop.tables import TableLike, as_frame, open_aligned, open_table

if TYPE_CHECKING:
    import onnx
    import pandas as pd
    from scipy.sparse import csr_array


class Model(ModelFile):
    """A trained model, which scores, or a fitted transform, which gives features."""

    held_out: Any = None
    """From `train`: the validation rows' `Predictions`. They are not saved in the file."""

    def _repr_html_(self) -> str:
        from textop.rendering.notebook import model_html

        return model_html(self)

    def score(
        self,
        table: TableLike,
        *,
        keep: Sequence[str] = (),
        important_fields: int = 0,
        top: int = 0,
        scheduler: str | None = None,
    ) -> pd.DataFrame:
        """The identifiers and `keep` fields, `prediction`, and each class's probability.

        Then `class_<rank>` and `confidence_<rank>` for the `top` likeliest classes, and for each of
        `important_fields`: `important_<rank>_field`, `_value` and `_effect`.
        `attrs["drift"]` has each field's share of words or values that training didn't see.
        """
        source, drift = open_table(table), Drift(self.metadata)
        batches = self.score_batches(
            source,
            keep=keep,
            important_fields=important_fields,
            top=top,
            drift=drift,
            scheduler=scheduler,
        )
        scores = as_frame(batches, source.index)
        scores.attrs["drift"] = drift.summary()
        return scores

    def score_batches(
        self,
        table: TableLike,
        *,
        keep: Sequence[str] = (),
        important_fields: int = 0,
        top: int = 0,
        drift: Drift | None = None,
        scheduler: str | None = None,
    ) -> Iterator[pa.Table]:
        """What `score` gives, a piece at a time, so that memory stays flat."""
        if self.is_transform:
            raise TextopError(
                "This file is a transform, which makes features but no predictions. "
                "Use `transform` with it, or make a model with `train`."
            )
        self.check_top(top)
        with workers(scheduler) as mapper:
            work = partial(self._score_batch, important_fields, top)
            for scores, counted in mapper(work, self.read(table, keep)):
                if drift:
                    drift.add(counted)
                yield scores

    def _score_batch(
        self, important_fields: int, top: int, batch: tuple[pa.Table, pa.Table]
    ) -> tuple[pa.Table, Drift]:
        (rows, copied), drift = batch, Drift(self.metadata)
        columns = self.predict(rows, drift, top)
        if important_fields:
            from textop.explaining import important_columns  # plain scoring needn't load it

            columns |= important_columns(self, rows, important_fields)
        return beside(copied, columns), drift

    def explain(self, table: TableLike, top: int | None = None) -> pd.DataFrame:
        """What moved each row, largest first: `row`, `field`, `value`, `effect` and `spans`.

        `row` counts from 0, and `spans` are the (start, end) characters of a word or a phrase.
        """
        from textop.explaining import explain

        return explain(self, table, top)

    def transform(
        self, table: TableLike, *, scheduler: str | None = None
    ) -> np.ndarray | csr_array:
        """The features: CSR from a file fitted as sparse, else a NumPy array."""
        from textop.features.blocks import stack_rows

        with workers(scheduler) as mapper:
            inputs = (rows for rows, _ in self.read(open_aligned(table), identify=False))
            return stack_rows(list(mapper(self.features, inputs)))


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model or a transform that textop saved. It needs none of the plugins that made it."""
    file = packaging.open_file(path)
    return Model(file.content, file.metadata, file.session)


def package(graph: onnx.ModelProto, metadata: Metadata) -> Model:
    """A graph and its metadata as a model, ready to be checked and saved."""
    return Model(*packaging.pack(graph, metadata))


def beside(copied: pa.Table, computed: dict[str, Any]) -> pa.Table:
    """Copied columns, then computed ones."""
    names = [copied_name(name, computed) for name in copied.column_names]
    return pa.table([*copied.columns, *computed.values()], names=[*names, *computed])


def copied_name(name: str, computed: Container[str]) -> str:
    return f"input_{name}" if name in computed else name
