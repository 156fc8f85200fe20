"""From a request's body to its answer's, whatever carries them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson
import pyarrow as pa

from textop.errors import TextopError
from textop.graph.sessions import as_feeds, batches
from textop.model import Model
from textop.model.model import copied_name
from textop.modelfile.file import FEATURES, PROBABILITIES, SPARSE_FEATURES
from textop.serving.rows import Row, parse_rows, read_columns, read_identifiers
from textop.tables import STRING_TYPES

MAX_ROWS = 10_000
MAX_VALUES = 2_000_000
SMALL_BODY = 4096
"""Bytes. Such a request is one batch, and takes less time than handing it to a thread."""


class TooLarge(TextopError):
    """A request is past one of the limits."""


class Answerer:
    """Each row gets the columns that `score` or `transform` writes."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.names = (
            model.feature_names
            if model.is_transform
            else [*model.decisions, *model.probability_names]
        )
        self.identifiers = {n: copied_name(n, self.names) for n in model.metadata.identifiers}
        self.max_rows = MAX_ROWS
        if not model.is_sparse:
            self.max_rows = max(1, min(MAX_ROWS, MAX_VALUES // len(self.names)))
        wanted = (*model.decisions.values(), PROBABILITIES, FEATURES, *SPARSE_FEATURES)
        self._outputs = [name for name in wanted if name in model.output_names]

    def __call__(self, body: bytes, top: int = 0) -> bytes:
        rows = parse_rows(body)
        if len(rows) > self.max_rows:
            raise TooLarge(
                f"{len(rows):,} rows are more than the {self.max_rows:,} that a request may "
                "have. Send them in several requests."
            )
        columns = read_columns(rows, self._model.inputs, self._model.metadata.notations)
        copied = {to: read_identifiers(rows, name) for name, to in self.identifiers.items()}
        answers: list[Row] = [{} for _ in rows]
        for name, cells in copied.items():
            for answer, cell in zip(answers, cells or [], strict=False):
                answer[name] = cell
        start = 0
        for feeds in self._batches(columns, is_small=len(body) <= SMALL_BODY or not rows):
            end = start + len(next(iter(feeds.values())))
            self._fill(answers[start:end], self._model.run_graph(self._outputs, feeds), top)
            start = end
        # NumPy's float32 values are written in their shortest spelling, as in a file.
        return orjson.dumps({"rows": answers}, option=orjson.OPT_SERIALIZE_NUMPY)

    def _batches(
        self, columns: dict[str, list[Any]], *, is_small: bool
    ) -> Iterator[dict[str, np.ndarray]]:
        feeds = {
            name: np.array([cell or "" for cell in columns[name]], object)
            if value_type in STRING_TYPES
            else np.array(columns[name], np.float64)
            for name, value_type in self._model.inputs.items()
        }
        return iter([feeds]) if is_small else map(as_feeds, batches(pa.table(feeds)))

    def _fill(self, answers: list[Row], results: list[np.ndarray], top: int) -> None:
        names = self.names
        if self._model.is_sparse:
            rows, columns, values = results
            for row, column, value in zip(rows.tolist(), columns.tolist(), values, strict=True):
                answers[row][names[column]] = value
            return
        for name in self._model.decisions:
            for answer, value in zip(answers, results.pop(0).tolist(), strict=True):
                answer[name] = value
            names = names[1:]
        for matrix in results:
            for answer, values in zip(answers, matrix, strict=True):
                answer.update(zip(names, values, strict=True))
            for name, best in self._model.best_classes(matrix, top).items():
                cells = best.to_pylist() if isinstance(best, pa.Array) else best
                for answer, value in zip(answers, cells, strict=True):
                    answer[name] = value
