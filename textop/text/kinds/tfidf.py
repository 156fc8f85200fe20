"""Counts weighted by how rare each term is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from textop.common.threads import in_threads, row_slices
from textop.features import Step
from textop.graph import SparseVar, op
from textop.text.fitting import TrainingText, VocabularyKind
from textop.text.kinds.terms import TermCounts
from textop.words.reading import Text, TextVar


@dataclass(frozen=True)
class TermWeights(TermCounts):
    sublinear: bool = False
    smooth: bool = False
    normalize: bool = False

    @cached_property
    def idf(self) -> np.ndarray:
        """Rounded to float32, as the graph stores it."""
        rows = np.maximum(self.vocabulary.row_counts + self.smooth, 1)
        return (1 + np.log((self.vocabulary.rows + self.smooth) / rows)).astype(np.float32)

    def transform(self, text: Text) -> csr_array:
        counts = text.counts(self.vocabulary)
        values, idf = np.empty(counts.nnz, np.float32), self.idf.astype(np.float64)

        def weigh(rows: slice) -> None:
            offsets = counts.indptr[rows.start : rows.stop + 1]
            cells = slice(offsets[0], offsets[-1])
            weights, amounts = idf.take(counts.indices[cells]), counts.data[cells]
            if self.sublinear:  # a table of logarithms, since counts are small and whole
                logarithms = np.log(np.arange(int(amounts.max(initial=0)) + 1).clip(1))
                amounts = (1 + logarithms).take(amounts.astype(np.int32))
            weights *= amounts
            if self.normalize:
                lengths = np.diff(offsets)
                squares = np.add.reduceat(weights * weights, offsets[:-1][lengths > 0] - offsets[0])
                weights *= np.repeat(1 / np.sqrt(squares), lengths[lengths > 0])
            values[cells] = weights

        in_threads(weigh, row_slices(counts.indptr))
        return csr_array((values, counts.indices.copy(), counts.indptr.copy()), counts.shape)

    def export(self, text: TextVar) -> SparseVar:
        weights = text.counts(self.vocabulary)
        if self.sublinear:
            weights = weights.with_values(op.Log(weights.values) + 1)
        elif self.normalize:
            weights = weights.with_values(weights.values)  # merging whole counts is cheaper
        weights = weights.scale_columns(self.idf)
        return weights.scale_rows(1 / weights.row_norms()) if self.normalize else weights


class TfIdf(VocabularyKind):
    """Count × (1 + ln(rows / rows with the term))."""

    sublinear: bool = False
    """Use 1 + ln(count) in place of the count."""
    smooth: bool = False
    """Add 1 to both numbers of rows."""
    normalize: bool = False
    """Scale each row to length 1."""

    def fit(self, text: TrainingText) -> Step:
        return TermWeights(text.vocabulary, self.sublinear, self.smooth, self.normalize)
