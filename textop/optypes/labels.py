"""Fields with several values a row: LABELS."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from textop.features import ChunkedContext, Encoding, FitContext, FittedField, OpType, Step
from textop.features.passes import Pass, Passes
from textop.graph import Entries, SparseVar, Var, op
from textop.graph.strings import as_ranges, character_class, flatten, matches
from textop.schema import Field
from textop.strings.levels import Levels, value_counts
from textop.tables.values.labels import LIST_MARK, split_labels


@dataclass(frozen=True)
class MultiHot(Step):
    """A column for each label. Labels are matched as categories are, and a new one is ignored."""

    levels: Levels
    separator: str
    holds = "terms"

    @property
    def names(self) -> list[str]:
        return self.levels.names

    def transform(self, column: pa.ChunkedArray) -> csr_array:
        labels, rows = split_labels(column, self.separator)
        codes, shape = self.levels.codes(labels), (len(column), len(self.names))
        cells = rows[codes >= 0].astype(np.int32), codes[codes >= 0]
        return csr_array((np.ones(len(cells[0])), cells), shape).sign()

    def export(self, column: Var) -> SparseVar:
        marks = character_class(as_ranges([self.separator, LIST_MARK]))
        labels, rows = flatten(matches(column, f"[^{marks}]+"))
        is_filled = (~labels.equals("")).reshape(-1)
        codes, rows = self.levels.export(labels.compress(is_filled)), rows[is_filled]
        entries = Entries(rows[codes >= 0], codes[codes >= 0])
        counts = SparseVar(entries, column.length(), len(self.names))
        return counts.with_values(op.Sign(counts.values))


class Labels(OpType):
    """Any number of a set of values, as one column for each."""

    value_type = "labels"
    as_goal = "labels"

    def fit(self, field: Field, column: pa.ChunkedArray, context: FitContext) -> FittedField:
        return _multi_hot(field, _counts(field, column))._replace(source=column)

    def fit_chunks(self, field: Field, context: ChunkedContext) -> Passes[FittedField]:
        counting = Pass(
            lambda c: _counts(field, c[field.name]), lambda parts: sum(parts, Counter())
        )
        return _multi_hot(field, (yield counting))


def _counts(field: Field, column: pa.ChunkedArray) -> Counter[str]:
    return value_counts(split_labels(column, field.separator)[0])


def _multi_hot(field: Field, counts: Counter[str]) -> FittedField:
    step = MultiHot(Levels.of_labels(counts, field.values or []), field.separator)
    return FittedField([Encoding(field.name, "labels", step, label="has")], None)
