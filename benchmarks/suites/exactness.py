"""Rows whose features in ONNX Runtime differ from those that training computed."""

from collections.abc import Iterator

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.harness import TABLES, Row, Tables
from benchmarks.suites.graph import export, plain_session
from textop import TextFeaturizer
from textop.features.verification import differing_rows

_FEATURES = [
    *({"kind": kind} for kind in ["counts", "presence", "frequency", "tfidf", "chars", "stats"]),
    *({"kind": kind, "components": 20} for kind in ["lsa", "eigenwords"]),
    {"kind": "lighthouse", "pattern": r"(\d+)", "components": 20},
    {"kind": "topics", "components": 5, "method": "nmf"},
    {"kind": "entities"},
]
_COUNTING = {
    "words": (1, None),
    "1-2 grams": (2, None),
    "1-2 grams, stop words gone": (2, "english"),
}


def run(tables: Tables) -> Iterator[Row]:
    columns = [
        (tables.texts(table, field), tables.texts(table, field, "test"))
        for table in TABLES
        for field in tables.text_fields(table)
    ]
    total = sum(len(train) + len(test) for train, test in columns)
    for name, (size, stop_words) in _COUNTING.items():
        featurizer = TextFeaturizer(max_ngram_size=size, stop_words=stop_words)
        vectorizer = CountVectorizer(
            ngram_range=(1, size), stop_words=stop_words, max_features=2000
        )
        differing = sum(_textop_differs(featurizer, *column) for column in columns)
        peer = sum(_skl2onnx_differs(vectorizer, *column) for column in columns)
        peer_figure = f"{peer:,} ({peer / total:.1%})"
        yield Row(f"counts of {name}", f"{differing:,} of {total:,}", "skl2onnx", peer_figure)
    for feature in _FEATURES[1:]:
        differing = sum(_textop_differs(TextFeaturizer(features=[feature]), *c) for c in columns)
        yield Row(feature["kind"], f"{differing:,} of {total:,}")


def _textop_differs(featurizer: TextFeaturizer, train: list[str], test: list[str]) -> int:
    """Training rows are compared with what fitting itself gave."""
    expected = [featurizer.fit_transform(train), featurizer.transform(test)]
    model = featurizer.to_model(sparse=True)
    computed = [model.transform({"text": rows}) for rows in (train, test)]
    return sum(len(differing_rows(*pair)) for pair in zip(expected, computed, strict=True))


def _skl2onnx_differs(vectorizer: CountVectorizer, train: list[str], test: list[str]) -> int:
    session = plain_session(export(vectorizer.fit(train), vectorizer))
    rows, differing = np.array(train + test, object), 0
    for batch in np.array_split(rows, len(rows) // 500):
        computed = session.run(None, {"text": batch})[0]
        differing += len(differing_rows(vectorizer.transform(batch), computed))
    return differing
