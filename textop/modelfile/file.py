"""A model file in memory. Everything it computes, ONNX Runtime computes."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from textop.common import progress
from textop.common.outputs import check_writable, replacing
from textop.common.threads import in_threads
from textop.errors import ModelFileError, TextopError, check_whole
from textop.graph.sessions import BATCH_ROWS, as_feeds, batches, open_session
from textop.modelfile.drift import Drift
from textop.modelfile.metadata import Metadata, checking
from textop.schema import Schema, load_schema
from textop.schema.spelling import as_names
from textop.tables import TableLike, ValueType, open_table, text_fields

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from scipy.sparse import csr_array

PREDICTION, PROBABILITIES, FEATURES = "textop_prediction", "textop_probabilities", "textop_features"
DECISIONS = {name: f"textop_{name}" for name in ("sure", "low", "high")}
"""The outputs that a model has only if it was asked for them, by their columns."""
SPARSE_FEATURES = ["textop_rows", "textop_columns", "textop_values"]

_DENSE_VALUES = 4_000_000  # in one batch of a dense transform


class ModelFile:
    """The bytes of a file, its metadata, and a session that runs its graph."""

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

    @cached_property
    def schema(self) -> Schema:
        with checking("schema"):
            return load_schema(self.metadata.fields)

    @property
    def inputs(self) -> dict[str, ValueType]:
        return self.metadata.inputs

    @property
    def text_fields(self) -> list[str]:
        return text_fields(self.inputs)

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
        has_any = PROBABILITIES in self.output_names
        return probability_names(self.metadata.classes or []) if has_any else []

    @cached_property
    def decisions(self) -> dict[str, str]:
        """The outputs with one value a row, by their columns in a score."""
        named = {"prediction": PREDICTION} | DECISIONS
        return {name: output for name, output in named.items() if output in self.output_names}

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
            self._batches(rows),
        )
        return runs[0] if len(runs) == 1 else [np.concatenate(p) for p in zip(*runs, strict=True)]

    def predict(self, rows: pa.Table, drift: Drift | None = None, top: int = 0) -> dict[str, Any]:
        """The columns of a score, for rows that were read as `inputs` says."""
        outputs = [*self.decisions.values(), *[PROBABILITIES] * bool(self.probability_names)]
        results = self.run(rows, outputs, drift)
        columns = dict(zip(self.decisions, map(self._typed, results), strict=False))
        if not self.probability_names:
            return columns
        by_class = zip(self.probability_names, np.ascontiguousarray(results[-1].T), strict=True)
        return columns | dict(by_class) | self.best_classes(results[-1], top)

    def best_classes(self, probabilities: np.ndarray, top: int) -> dict[str, Any]:
        """`class_1`, `confidence_1` and so on. There are no more than there are classes."""
        if not top:
            return {}
        columns, classes = {}, np.array(self.metadata.classes)
        order = np.argsort(-probabilities, axis=1, kind="stable")[:, :top].T
        for rank, best in enumerate(order, 1):
            columns[f"class_{rank}"] = self._typed(classes[best])
            columns[f"confidence_{rank}"] = probabilities[np.arange(len(best)), best]
        return columns

    def check_top(self, top: int) -> None:
        if check_whole("top", top, 0) and not self.probability_names:
            raise TextopError(
                "--top lists the likeliest classes, and this file gives none. Drop it."
            )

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

        most = max(1, _DENSE_VALUES // width) if is_dense else BATCH_ROWS
        return stack_rows(in_threads(compute, self._batches(rows, most)))

    def read(
        self, table: TableLike, keep: Sequence[str] = (), *, identify: bool = True
    ) -> Iterator[tuple[pa.Table, pa.Table]]:
        """Batches of the graph's inputs, each with the columns that are copied to the output."""
        source = open_table(table)
        identifiers = source.present(self.metadata.identifiers) if identify else []
        copied = dict.fromkeys([*identifiers, *as_names(keep)], "raw")
        # A kept input is wanted twice, converted and as it is. A padded name finds it again.
        padded: dict[str, ValueType] = {
            f"{name} " if name in self.inputs else name: "raw" for name in copied
        }
        with progress.task("Running the model") as advance:
            for batch in source.batches({**self.inputs, **padded}, self.metadata.notations):
                yield batch, batch.select(list(padded)).rename_columns(list(copied))
                advance(len(batch))

    def _batches(self, rows: pa.Table, most: int = BATCH_ROWS) -> Iterator[pa.Table]:
        return batches(rows.select(list(self.inputs)), min(most, self.metadata.batch_rows or most))

    @staticmethod
    def _typed(predictions: np.ndarray) -> pa.Array:
        return pa.array(predictions, pa.large_string() if predictions.dtype.kind in "OU" else None)


def probability_names(classes: Sequence[str | bool]) -> list[str]:
    return [f"probability_{str(c).lower() if isinstance(c, bool) else c}" for c in classes]
