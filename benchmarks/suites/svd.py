"""The randomized SVD and the kinds built on it, beside scikit-learn."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from sklearn.decomposition import LatentDirichletAllocation, TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.pipeline import make_pipeline

from benchmarks.harness import Row, Tables, best_time, race
from textop import TextFeaturizer
from textop.plugin import randomized_svd

COMPONENTS = 100


def run(tables: Tables) -> Iterator[Row]:
    for table in ["listings", "clothing", "injuries"]:
        columns = [tables.texts(table, field) for field in tables.text_fields(table)]
        texts = max(columns, key=lambda column: sum(map(len, column)))
        for size in (1, 2):
            yield from _compare(f"{table}, {'words' if size == 1 else '1–2 grams'}", texts, size)
    texts = tables.texts("listings", "description")
    ours = TextFeaturizer(max_ngram_size=1, features=[{"kind": "topics"}])
    peer = make_pipeline(
        CountVectorizer(stop_words="english", max_features=1000),
        LatentDirichletAllocation(10, random_state=0),
    )
    yield race(
        "listings: text to 10 LDA topics",
        best_time(lambda: ours.fit_transform(texts)),
        "CountVectorizer + LatentDirichletAllocation",
        best_time(lambda: peer.fit_transform(texts)),
    )


def _compare(name: str, texts: list[str], size: int) -> Iterator[Row]:
    """Both sides keep stop words, and every term that is in two rows."""
    vectorizer = TfidfVectorizer(ngram_range=(1, size), min_df=2)
    matrix = csr_array(vectorizer.fit_transform(texts))
    peer = TruncatedSVD(COMPONENTS, random_state=0)
    yield race(
        f"{name}: SVD of {matrix.shape[0]:,} × {matrix.shape[1]:,}",
        best_time(lambda: randomized_svd(matrix, COMPONENTS)),
        "TruncatedSVD",
        best_time(lambda: peer.fit_transform(matrix)),
    )
    ours, theirs = (
        _energy(matrix, axes) for axes in (randomized_svd(matrix, COMPONENTS)[2], peer.components_)
    )
    yield Row(
        f"{name}: energy captured",
        f"{ours:.2%}",
        "TruncatedSVD",
        f"{theirs:.2%}",
        f"{ours / theirs:.2%}",
    )
    featurizer = TextFeaturizer(
        stop_words="none",
        max_ngram_size=size,
        max_vocab_size=None,
        features=[{"kind": "lsa", "components": COMPONENTS}],
    )
    yield race(
        f"{name}: text to {COMPONENTS} components",
        best_time(lambda: featurizer.fit_transform(texts)),
        "TfidfVectorizer + TruncatedSVD",
        best_time(lambda: make_pipeline(vectorizer, peer).fit_transform(texts)),
    )


def _energy(matrix: csr_array, axes: np.ndarray) -> float:
    """The share of the matrix's sum of squares that lies along the axes."""
    return float(np.square(matrix @ axes.T).sum() / np.square(matrix.data).sum())
