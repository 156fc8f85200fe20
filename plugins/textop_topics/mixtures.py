"""A row's mixture of fitted topics. It takes a fixed number of updates, so the graph can too."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from textop.plugin import (
    SparseVar,
    Step,
    Text,
    TextVar,
    Var,
    Vocabulary,
    graph,
    in_threads,
    row_slices,
)

_LDA_UPDATES, _NMF_UPDATES = 20, 30
_TINY = 1e-12  # keeps a row with no term from dividing by zero, and gives it equal shares


@dataclass(frozen=True)
class Mixture(Step):
    topics: np.ndarray
    """Terms × topics."""
    top_words: list[list[str]]

    @property
    def names(self) -> list[str]:
        return ["_".join([str(at), *words[:3]]) for at, words in enumerate(self.top_words)]

    def describe(self) -> dict[str, Any]:
        return {"topWords": self.top_words}


@dataclass(frozen=True)
class LdaMixture(Mixture):
    """Each update deals a row's words out among the topics, by the last update's shares."""

    vocabulary: Vocabulary

    def transform(self, text: Text) -> np.ndarray:
        counts, width = text.counts(self.vocabulary), self.topics.shape[1]
        topics = self.topics.astype(np.float64)

        def mix(span: slice) -> np.ndarray:
            rows = counts[span]
            chances, sizes = topics[rows.indices], np.diff(rows.indptr)
            shares = np.ones((len(sizes), width))
            for _ in range(_LDA_UPDATES):
                ratios = rows.data / np.einsum("ij,ij->i", chances, shares.repeat(sizes, axis=0))
                dealt = csr_array((ratios, rows.indices, rows.indptr), rows.shape) @ topics
                shares = shares * dealt + 1 / width
            return shares / shares.sum(axis=1, keepdims=True)

        return np.concatenate(in_threads(mix, row_slices(counts.indptr, 100_000 // width)))

    def export(self, text: TextVar) -> Var:
        counts, width = text.counts(self.vocabulary), self.topics.shape[1]
        topics = graph.const(self.topics)

        def mix(columns: Var, amounts: Var) -> Var:
            chances = topics[columns].astype(np.float64)
            shares, prior = graph.const(np.ones(width)), graph.const(1 / width)
            for _ in range(_LDA_UPDATES):
                shares = shares * (amounts / (chances @ shares) @ chances) + prior
            return shares

        return counts.map_rows(mix) / (counts.row_sums() + 1).reshape(-1, 1)


@dataclass(frozen=True)
class NmfMixture(Mixture):
    """Multiplicative updates toward the non-negative least-squares fit of the row's TF-IDF."""

    weighting: Step

    def transform(self, text: Text) -> np.ndarray:
        return self._mixed(self.weighting.transform(text) @ self.topics.astype(float), np.asarray)

    def export(self, text: TextVar) -> Var:
        weights = self.weighting.export(text)
        assert isinstance(weights, SparseVar)
        return self._mixed(weights @ self.topics, graph.const)

    def _mixed(self, matches: Any, store: Any) -> Any:
        """The same arithmetic on arrays and on graph values."""
        topics = self.topics.astype(np.float64)
        overlaps, shares = store(topics.T @ topics), matches + _TINY
        matches = shares
        for _ in range(_NMF_UPDATES):
            shares = shares * matches / (shares @ overlaps)
        shares = shares + _TINY**0.5
        return shares / (shares @ np.ones((len(topics.T), 1)))
