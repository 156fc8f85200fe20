"""The step that every kind here comes to: weighted counts times a types × columns matrix."""

from base64 import b64encode
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from textop.plugin import Step, Text, TextVar, Var, Vocabulary, threaded_product
from textop_svd.counting import TypeCounts, single_words

# What a model file spends on word vectors: under 350 kB.
_MOST_WORDS, _MOST_DIMENSIONS = 2000, 64


@dataclass(frozen=True)
class Projection(Step):
    counts: TypeCounts
    loadings: np.ndarray
    """Their precision is that of the kernel. A lighthouse's terms can be large and cancel."""
    labels: list[str]
    top_words: list[list[str]]
    word_vectors: dict[str, Any] | None = None
    intercept: float = 0.0

    @property
    def names(self) -> list[str]:
        return self.labels

    def transform(self, text: Text) -> np.ndarray:
        columns = threaded_product(self.counts.transform(text, self.loadings.dtype))(self.loadings)
        return columns + self.intercept if self.intercept else columns

    def export(self, text: TextVar) -> Var:
        columns = self.counts.export(text) @ self.loadings
        return columns + self.intercept if self.intercept else columns

    def select(self, columns: np.ndarray) -> Self:
        return replace(
            self,
            loadings=self.loadings.take(columns, axis=1),
            labels=[self.labels[column] for column in columns],
            top_words=[self.top_words[column] for column in columns],
        )

    def describe(self) -> dict[str, Any]:
        vectors = {"wordVectors": self.word_vectors} if self.word_vectors else {}
        return {"topWords": self.top_words, **vectors}


def word_vectors(vocabulary: Vocabulary, vectors: np.ndarray) -> dict[str, Any]:
    """The commonest words' leading dimensions, at length 1, as `inspect` reads them."""
    words = single_words(vocabulary)
    words = words[np.argsort(-vocabulary.row_counts[words], kind="stable")[:_MOST_WORDS]]
    vectors = vectors[words, :_MOST_DIMENSIONS]
    vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-20)
    return {
        "words": vocabulary.subset(words).names,
        "dimensions": vectors.shape[1],
        "values": b64encode(vectors.astype("<f2").tobytes()).decode(),
    }
