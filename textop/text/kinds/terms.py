"""The kinds with one column for each term: counts, presence and frequency."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from textop.features import Step
from textop.graph import SparseVar, op
from textop.schema.blocks import Holds
from textop.text.fitting import TrainingText, VocabularyKind
from textop.words.reading import Text, TextVar
from textop.words.vocabulary import Vocabulary


@dataclass(frozen=True)
class TermCounts(Step):
    """The base of every step whose columns are a vocabulary's terms."""

    vocabulary: Vocabulary

    @property
    def holds(self) -> Holds:
        return "terms" if self.vocabulary.joiner else "fragments"

    @property
    def names(self) -> list[str]:
        return self.vocabulary.names

    def transform(self, text: Text) -> csr_array:
        return text.counts(self.vocabulary)

    def export(self, text: TextVar) -> SparseVar:
        return text.counts(self.vocabulary)

    def select(self, columns: np.ndarray) -> Self:
        return replace(self, vocabulary=self.vocabulary.subset(columns))


class TermPresence(TermCounts):
    def transform(self, text: Text) -> csr_array:
        return text.counts(self.vocabulary).sign()

    def export(self, text: TextVar) -> SparseVar:
        counts = text.counts(self.vocabulary)
        return counts.with_values(op.Sign(counts.values))


class TermFrequency(TermCounts):
    def transform(self, text: Text) -> csr_array:
        shares = text.counts(self.vocabulary).astype(np.float64)
        shares.data /= np.repeat(text.kept(self.vocabulary.words).lengths, np.diff(shares.indptr))
        return shares

    def export(self, text: TextVar) -> SparseVar:
        lengths = text.kept(self.vocabulary.words).lengths.astype(np.float64)
        return text.counts(self.vocabulary).scale_rows(1 / lengths)


class Counts(VocabularyKind):
    """Occurrences of each term."""

    def fit(self, text: TrainingText) -> Step:
        return TermCounts(text.vocabulary)


class Presence(VocabularyKind):
    """1 where a row holds the term, else 0."""

    def fit(self, text: TrainingText) -> Step:
        return TermPresence(text.vocabulary)


class Frequency(VocabularyKind):
    """Each term's count over the number of words that the row keeps."""

    def fit(self, text: TrainingText) -> Step:
        return TermFrequency(text.vocabulary)
