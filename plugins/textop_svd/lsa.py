"""Latent semantic analysis: the leading left singular vectors of the rows × types matrix."""

from dataclasses import replace
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from textop.plugin import FeatureKind, Step, TrainingText, randomized_svd, threaded_product
from textop_svd.components import Components, Factors, decompose
from textop_svd.counting import TypeCounts
from textop_svd.projection import Projection, word_vectors


class LsaOptions(FeatureKind):
    """What `lsa` and `lighthouse` share."""

    components: Components = 100
    """How many singular vectors, or "auto"."""
    weighting: Literal["none", "tfidf", "sqrt"] = "tfidf"
    """Counts as they are, TF-IDF at length 1, or count / √(row's length × type's total)."""
    pool_rare: bool = False
    """Count the words that are no term as one more type."""

    def space(self, kind: str, text: TrainingText) -> tuple[TypeCounts, Factors]:
        """The fitted weighting, and U, the singular values and V of the weighted rows."""
        counts = self._weighted(TypeCounts(text.vocabulary, self.pool_rare), text)
        matrix = counts.transform(text)

        def errors(is_held: np.ndarray, most: int) -> np.ndarray:
            right = randomized_svd(matrix[~is_held], most, seed=text.context.seed)[2].T
            return _errors_from_other_terms(matrix[is_held], right)

        return counts, decompose(kind, matrix, self.components, text, errors)

    def _weighted(self, counts: TypeCounts, text: TrainingText) -> TypeCounts:
        if self.weighting == "none":
            return counts
        plain = counts.transform(text)
        amounts = plain.data if self.weighting == "sqrt" else None
        totals = np.maximum(np.bincount(plain.indices, amounts, len(counts)), 1)
        if self.weighting == "sqrt":
            return replace(counts, weights=(totals**-0.5).astype("f"), divisor="root of length")
        idf = 1 + np.log(len(text) / totals)
        return replace(counts, weights=idf.astype("f"), divisor="norm")


class Lsa(LsaOptions):
    """Each row's place among the main directions in which the rows' terms vary."""

    def fit(self, text: TrainingText) -> Step:
        counts, (_, values, right) = self.space("lsa", text)
        return Projection(
            counts,
            np.ascontiguousarray(right / values),
            [str(at) for at in range(len(values))],
            counts.vocabulary.top_terms(right),
            word_vectors(counts.vocabulary, right),
        )


def _errors_from_other_terms(rows: csr_array, right: np.ndarray) -> np.ndarray:
    """The squared error, less a constant, of predicting each cell from the rest of its row.

    Plain reconstruction, `rows @ V @ V.T`, would gain from every component, since a cell helps
    to predict itself. So the diagonal of `V @ V.T` is left out.
    """
    scores = threaded_product(rows)(right)
    squares = np.bincount(rows.indices, np.square(rows.data), rows.shape[1])
    diagonal = np.square(right).cumsum(axis=1)
    agreement = (threaded_product(rows.T)(scores) * right).cumsum(axis=1)
    return (
        squares @ (diagonal * (2 + diagonal))
        - 2 * (diagonal * agreement).sum(axis=0, dtype=float)
        - np.square(scores).sum(axis=0, dtype=float).cumsum()
    )
