"""A model file in memory. Everything it computes, ONNX Runtime computes."""

from __future__ import annotations

import os
from collections.abc import Container, Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from textop import progress
from textop.errors import ModelFileError, TextopError
from textop.graph.sessions import as_feeds, batches, open_session
from textop.model.drift import Drift
from textop.model.metadata import Metadata, checking
from textop.outputs import check_writable, replacing
from textop.scheduling import workers
from textop.schema import Schema, load_schema
from textop.tables import TableLike, ValueType, as_frame, open_aligned, open_table
from textop.threads import in_threads

if TYPE_CHECKING:
    import pandas as pd
    from onnxruntime import InferenceSession
    from scipy.sparse import csr_array

PREDICTION, PROBABILITIES, FEATURES = "textop_prediction", "textop_probabilities", "textop_features"
SPARSE_FEATURES = ["textop_rows", "textop_columns", "textop_values"]

_DENSE_VALUES = 4_000_000  # in one batch of a dense transform


class Model:
    """A trained model, which scores, or a fitted transform, which gives features."""

    held_out: Any = None
    """From `train`: the validation rows' `Predictions`. They are not saved in the file."""

    def __init__(
        self, content: bytes, metadata: Metadata, session: InferenceSession | None = None
    ) -> None:
        self.content = content
        """The bytes of the ONNX file."""
        self.metadata = metadata
        self.session = session or open_session(content)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.content, self.metadata)

    def __repr__(self) -> str:
        what = "transform" if self.is_transform else f"model of {self.metadata.goal!r}"
        return f"<textop {what}: {len(self.feature_names):,} features from {list(self.inputs)}>"

    def _repr_html_(self) -> str:
        from textop.reporting.notebook import model_html

        return model_html(self)

    @cached_property
    def schema(self) -> Schema:
        with checking("schema"):
            return load_schema(self.metadata.fields)

    @property
    def inputs(self) -> dict[str, ValueType]:
        return self.metadata.inputs

    @property
    def feature_names(self) -> list[str]:
        return self.metadata.feature_names

    @property
    def is_transform(self) -> bool:
        return self.metadata.task == "transform"

    @property
    def is_sparse(self) -> bool:
        return SPARSE_FEATURES[0] in self.output_names

    @cached_property
    def output_names(self) -> list[str]:
        return [output.name for output in self.session.get_outputs()]

    @cached_property
    def probability_names(self) -> list[str]:
        classes = (self.metadata.classes or []) if PROBABILITIES in self.output_names else []
        return [f"probability_{str(c).lower() if isinstance(c, bool) else c}" for c in classes]

    def save(self, path: str | os.PathLike[str]) -> None:
        check_writable(path, ".onnx")
        with replacing(path) as draft:
            draft.write_bytes(self.content)

    def run_graph(self, outputs: Sequence[str], feeds: dict[str, np.ndarray]) -> list[np.ndarray]:
        try:
            return list(self.session.run(outputs, feeds))
        except Exception as error:  # the runtime's errors share no base class
            if "alloc" in str(error):
                raise MemoryError from None
            raise ModelFileError(
                "The model's graph failed, so its file is damaged. Copy or train it again."
            ) from error

    def run(
        self, rows: pa.Table, outputs: Sequence[str], drift: Drift | None = None
    ) -> list[np.ndarray]:
        """Outputs that have one entry a row, for rows that were read as `inputs` says."""
        if drift:
            results = self.run(rows, [*outputs, *drift.outputs])
            drift.count(results[len(outputs) :])
            return results[: len(outputs)]
        runs = in_threads(
            lambda batch: self.run_graph(outputs, as_feeds(batch)),
            batches(rows.select(list(self.inputs))),
        )
        return runs[0] if len(runs) == 1 else [np.concatenate(p) for p in zip(*runs, strict=True)]

    def score(
        self,
        table: TableLike,
        *,
        keep: Sequence[str] = (),
        important_fields: int = 0,
        scheduler: str | None = None,
    ) -> pd.DataFrame:
        """The identifiers and `keep` fields, `prediction`, and each class's probability.

        Then, for each of `important_fields`: `important_<rank>_field`, `_value` and `_effect`.
        `attrs["drift"]` has each field's share of words or values that training didn't see.
        """
        source, drift = open_table(table), Drift(self.metadata)
        batches = self.score_batches(
            source, keep=keep, important_fields=important_fields, drift=drift, scheduler=scheduler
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
        drift: Drift | None = None,
        scheduler: str | None = None,
    ) -> Iterator[pa.Table]:
        """What `score` gives, a piece at a time, so that memory stays flat."""
        if self.is_transform:
            raise TextopError(
                "This file is a transform, which makes features but no predictions. "
                "Use `transform` with it, or make a model with `train`."
            )
        with workers(scheduler) as mapper:
            work = partial(self._score_batch, important_fields)
            for scores, counted in mapper(work, self.read(table, keep)):
                if drift:
                    drift.add(counted)
                yield scores

    def _score_batch(
        self, important_fields: int, batch: tuple[pa.Table, pa.Table]
    ) -> tuple[pa.Table, Drift]:
        (rows, copied), drift = batch, Drift(self.metadata)
        columns = self.predict(rows, drift)
        if important_fields:
            from textop.model.explaining import important_columns

            columns |= important_columns(self, rows, important_fields)
        return beside(copied, columns), drift

    def explain(self, table: TableLike, top: int | None = None) -> pd.DataFrame:
        """What moved each row, largest first: `row`, `field`, `value`, `effect` and `spans`.

        `row` counts from 0, and `spans` are the (start, end) characters of a word or a phrase.
        """
        from textop.model.explaining import explain

        return explain(self, table, top)

    def predict(self, rows: pa.Table, drift: Drift | None = None) -> dict[str, Any]:
        """The columns of a score, for rows that were read as `inputs` says."""
        if PROBABILITIES not in self.output_names:
            return {"prediction": self._typed(*self.run(rows, [PREDICTION], drift))}
        predictions, probabilities = self.run(rows, [PREDICTION, PROBABILITIES], drift)
        by_class = zip(self.probability_names, np.ascontiguousarray(probabilities.T), strict=True)
        return {"prediction": self._typed(predictions)} | dict(by_class)

    def transform(
        self, table: TableLike, *, scheduler: str | None = None
    ) -> np.ndarray | csr_array:
        """The features: CSR from a file fitted as sparse, else a NumPy array."""
        from textop.features.blocks import stack_rows

        with workers(scheduler) as mapper:
            inputs = (rows for rows, _ in self.read(open_aligned(table), identify=False))
            return stack_rows(list(mapper(self.features, inputs)))

    def features(self, rows: pa.Table) -> np.ndarray | csr_array:
        """`transform`, for rows that were read as `inputs` says."""
        from textop.features.blocks import from_entries, stack_rows

        if not self.is_transform:
            raise TextopError(
                "This file is a model, which makes predictions. "
                "Use `score` with it, or make a transform with `fit`."
            )
        width = len(self.feature_names)
        is_dense = not self.is_sparse

        def compute(batch: pa.Table) -> np.ndarray | csr_array:
            results = self.run_graph([FEATURES] if is_dense else SPARSE_FEATURES, as_feeds(batch))
            return results[0] if is_dense else from_entries(results, (len(batch), width))

        most = max(1, _DENSE_VALUES // width) if is_dense else len(rows) + 1
        return stack_rows(in_threads(compute, batches(rows.select(list(self.inputs)), most)))

    def read(
        self, table: TableLike, keep: Sequence[str] = (), *, identify: bool = True
    ) -> Iterator[tuple[pa.Table, pa.Table]]:
        """Batches of the graph's inputs, each with the columns that are copied to the output."""
        source = open_table(table)
        keep = [keep] if isinstance(keep, str) else keep
        identifiers = source.present(self.metadata.identifiers) if identify else []
        copied = dict.fromkeys([*identifiers, *keep], "raw")
        # A kept input is wanted twice, converted and as it is. A padded name finds it again.
        padded: dict[str, ValueType] = {
            f"{name} " if name in self.inputs else name: "raw" for name in copied
        }
        with progress.task("Running the model") as advance:
            for batch in source.batches({**self.inputs, **padded}, self.metadata.notations):
                yield batch, batch.select(list(padded)).rename_columns(list(copied))
                advance(len(batch))

    @staticmethod
    def _typed(predictions: np.ndarray) -> pa.Array:
        return pa.array(predictions, pa.large_string() if predictions.dtype == object else None)


def beside(copied: pa.Table, computed: dict[str, Any]) -> pa.Table:
    """Copied columns, then computed ones."""
    names = [copied_name(name, computed) for name in copied.column_names]
    return pa.table([*copied.columns, *computed.values()], names=[*names, *computed])


def copied_name(name: str, computed: Container[str]) -> str:
    return f"input_{name}" if name in computed else name
