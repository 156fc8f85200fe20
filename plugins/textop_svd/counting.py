"""W, the rows × types matrix. The types are terms, then "unknown", then "end of row"."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse
from scipy.sparse import csr_array

from textop.plugin import SparseVar, Text, TextVar, Vocabulary, graph, op


@dataclass(frozen=True)
class TypeCounts:
    """Counts, times each type's weight, over a measure of the row's size."""

    vocabulary: Vocabulary
    has_unknown: bool = False
    has_end: bool = False
    weights: np.ndarray | None = None
    divisor: Literal["norm", "length", "root of length"] | None = None

    def __len__(self) -> int:
        return len(self.vocabulary) + self.has_unknown + self.has_end

    @property
    def word_columns(self) -> np.ndarray:
        """For each word id, the column of that word alone, or else that of the unknown type."""
        columns = np.full(len(self.vocabulary.words) + 1, len(self.vocabulary), np.int32)
        single = single_words(self.vocabulary)
        columns[self.vocabulary.terms[single, 0]] = single
        return columns

    def transform(self, text: Text, dtype: DTypeLike = np.float32) -> csr_array:
        counts, kept = text.counts(self.vocabulary), text.kept(self.vocabulary.words)
        extra = []
        if self.has_unknown:
            is_unknown = (self.word_columns == len(self.vocabulary)).take(kept.ids)
            extra.append(np.bincount(kept.rows[is_unknown], minlength=len(text)))
        if self.has_end:
            extra.append(np.sign(kept.lengths))
        if extra:
            counts = sparse.hstack([counts, csr_array(np.column_stack(extra), dtype="f")], "csr")
        values, sizes = counts.data.astype(dtype, copy=False), np.diff(counts.indptr)
        if self.weights is not None:
            values = values * self.weights.take(counts.indices)
        if self.divisor == "norm":
            squares = np.add.reduceat(np.square(values, dtype=float), counts.indptr[:-1][sizes > 0])
            values = values / np.repeat(np.sqrt(squares).astype(dtype), sizes[sizes > 0])
        elif self.divisor:
            lengths = (kept.lengths + self.has_end).astype(dtype)
            values = values / np.repeat(
                lengths if self.divisor == "length" else lengths**0.5, sizes
            )
        return csr_array((values, counts.indices, counts.indptr), counts.shape)

    def export(self, text: TextVar) -> SparseVar:
        kept, blocks = text.kept(self.vocabulary.words), [text.counts(self.vocabulary)]
        extra = []
        if self.has_unknown:
            is_unknown = graph.const(self.word_columns == len(self.vocabulary)).take(kept.ids)
            extra.append(kept.rows[is_unknown])
        if self.has_end:
            extra.append(graph.positions(kept.lengths > 0))
        blocks += [SparseVar(graph.Entries(rows, rows * 0), text.height, 1) for rows in extra]
        counts = SparseVar.hstack(blocks)
        counts = counts.with_values(counts.values)  # merged once, for the norm and the product
        if self.weights is not None:
            counts = counts.scale_columns(self.weights)
        if self.divisor == "norm":
            return counts.scale_rows(1 / counts.row_norms())
        if self.divisor:
            lengths = (kept.lengths + int(self.has_end)).astype(np.float64)
            return counts.scale_rows(
                1 / (lengths if self.divisor == "length" else op.Sqrt(lengths))
            )
        return counts


def single_words(vocabulary: Vocabulary) -> np.ndarray:
    """The columns whose term is one word."""
    return np.flatnonzero((vocabulary.terms[:, 1:] < 0).all(axis=1))
