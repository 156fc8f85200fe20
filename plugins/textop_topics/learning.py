"""Fitting topics with scikit-learn. Both results are topics × terms, the largest topic first."""

import warnings

import numpy as np
from scipy.sparse import csr_array
from scipy.special import digamma
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.exceptions import ConvergenceWarning

from textop.plugin import randomized_svd

_ROW_VISITS, _MOST_PASSES, _BATCH = 20_000, 10, 256  # LDA visits rows one at a time, in Python


def nmf_topics(weights: csr_array, count: int, seed: int) -> np.ndarray:
    """Topics of length 1. There are no more of them than the matrix's rank."""
    left, values, right = randomized_svd(weights, count, seed=seed)
    # Each singular pair starts a topic from its larger half, positive or negative (NNDSVD).
    sizes = [
        np.linalg.norm((sign * left).clip(0), axis=0)
        * np.linalg.norm((sign * right).clip(0), axis=1)
        for sign in (1, -1)
    ]
    scales = np.where(sizes[0] >= sizes[1], 1, -1).astype(np.float32) * np.sqrt(values)
    start = {"W": left * scales, "H": right * scales[:, None]}
    model = NMF(len(values), init="custom", tol=1e-3, max_iter=100, random_state=seed)
    # The topics need not have settled, and a perfect fit's error may round to below zero.
    unsettled = warnings.catch_warnings(action="ignore", category=ConvergenceWarning)
    with unsettled, np.errstate(invalid="ignore"):
        shares = model.fit_transform(
            weights, **{key: np.ascontiguousarray(part.clip(0)) for key, part in start.items()}
        )
    lengths = np.linalg.norm(model.components_, axis=1)
    order = _largest_first(shares.sum(axis=0) * lengths)
    return model.components_[order] / lengths[order, None]


def lda_topics(counts: csr_array, start: np.ndarray, seed: int) -> np.ndarray:
    """Topics that sum to 1. From NMF's topics, LDA needs far fewer passes than from noise."""
    filled = np.random.default_rng(seed).permutation(np.flatnonzero(np.diff(counts.indptr)))
    sample = counts[filled[:_ROW_VISITS]].astype(np.float64)
    model = LatentDirichletAllocation(
        len(start),
        total_samples=len(filled),
        batch_size=_BATCH,
        learning_offset=2,
        mean_change_tol=1e-2,
        random_state=seed,
    ).partial_fit(sample[:1])
    # Each term's occurrences are dealt out by its weight in each topic; some evenly, to stay free.
    shares = start + 0.05 * start.mean(axis=0) + 1e-12
    model.components_ = shares / shares.sum(axis=0) * counts.sum(axis=0) + model.topic_word_prior_
    totals = model.components_.sum(axis=1, keepdims=True)
    model.exp_dirichlet_component_ = np.exp(digamma(model.components_) - digamma(totals))
    for _ in range(min(_ROW_VISITS // sample.shape[0], _MOST_PASSES)):
        model.partial_fit(sample)
    totals = model.components_.sum(axis=1)
    return (model.components_ / totals[:, None])[_largest_first(totals)]


def _largest_first(sizes: np.ndarray) -> np.ndarray:
    """Without the topics that no row uses."""
    return np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
