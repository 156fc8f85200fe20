"""Eigenwords: the singular vectors of the matrix of which word directly precedes which."""

from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from textop.plugin import FeatureKind, SchemaError, Step, TrainingText, randomized_svd
from textop_svd.components import Components, decompose
from textop_svd.counting import TypeCounts, single_words
from textop_svd.projection import Projection, word_vectors


class Eigenwords(FeatureKind):
    """A row's words, pooled in a space where words with like neighbours lie together."""

    components: Components = 50
    """How many pairs of singular vectors, or "auto". Each pair gives two columns."""
    pooling: Literal["correlation", "centroid"] = "correlation"
    """Divide the sum of the words' vectors by the norm of the counts, or by their number."""
    pool_rare: bool = False
    """Count the words that are no term as one more type."""

    def fit(self, text: TrainingText) -> Step:
        words = text.vocabulary.subset(single_words(text.vocabulary))
        if not len(words):
            raise SchemaError("eigenwords: the vocabulary has no term of one word. Add some.")
        divisor: Literal["norm", "length"] = "length" if self.pooling == "centroid" else "norm"
        counts = TypeCounts(words, self.pool_rare, has_end=True, divisor=divisor)
        rows, first, second = _adjacent_types(counts, text)

        def bigrams(chosen: np.ndarray | slice) -> csr_array:
            cells = first[chosen], second[chosen]
            return csr_array((np.ones(len(cells[0]), np.float32), cells), (len(counts),) * 2)

        def errors(is_held: np.ndarray, most: int) -> np.ndarray:
            """The squared error, less a constant, in the held-out rows' bigram counts."""
            fitted, held = bigrams(~is_held[rows]), bigrams(is_held[rows])
            left, values, right = randomized_svd(fitted, most, seed=text.context.seed)
            expected = values.astype(float) * held.sum() / max(fitted.sum(), 1)
            return np.cumsum(expected * (expected - 2 * (left * (held @ right.T)).sum(axis=0)))

        matrix = bigrams(slice(None))
        left, values, right = decompose("eigenwords", matrix, self.components, text, errors)
        loadings = np.hstack([left, right])
        return Projection(
            counts,
            loadings,
            [f"{side}_{at}" for side in ("left", "right") for at in range(len(values))],
            words.top_terms(loadings),
            word_vectors(words, np.dstack([left, right]).reshape(len(counts), -1)),
        )


def _adjacent_types(counts: TypeCounts, text: TrainingText) -> tuple[np.ndarray, ...]:
    """The row and both types of each pair. The end of a row also precedes its first word."""
    kept, unknown, end = text.kept(counts.vocabulary.words), len(counts.vocabulary), len(counts) - 1
    types = counts.word_columns.take(kept.ids)
    if not counts.has_unknown:
        types[types == unknown] = -1
    filled = np.flatnonzero(kept.lengths)
    following = np.roll(types, -1)
    following[kept.offsets[filled + 1] - 1] = end
    rows = np.append(kept.rows, filled)
    first = np.append(types, np.full(len(filled), end, np.int32))
    second = np.append(following, types.take(kept.offsets[filled]))
    is_known = (first >= 0) & (second >= 0)
    return rows[is_known], first[is_known], second[is_known]
