"""textop's own solvers against scikit-learn's, on the same TF-IDF matrix."""

import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier

import textop
from benchmarks.harness import Row, Tables, race
from textop.learners.linear import Linear
from textop.learners.neural import Network
from textop.plugin import Block, Examples


def run(tables: Tables) -> Iterator[Row]:
    ridge = GridSearchCV(Ridge(), {"alpha": [0.3, 1, 3, 10]}, cv=3, n_jobs=2)
    logistic = GridSearchCV(LogisticRegression(), {"C": [3, 10, 30]}, cv=3, n_jobs=2)
    network = MLPClassifier(96, batch_size=128, max_iter=10, random_state=0)
    yield _compare("ridge, tuned", tables, "clothing", Linear(), ridge)
    yield _compare("logistic, tuned", tables, "banking", Linear(), logistic)
    yield _compare("network, 10 epochs", tables, "banking", Network(10), network)


def _compare(work: str, tables: Tables, table: str, ours: Any, theirs: Any) -> Row:
    field, parts = tables.text_fields(table)[-1], ("train", "test")
    kinds = [{"kind": "tfidf", "normalize": True}]
    featurizer = textop.TextFeaturizer(max_vocab_size=None, stop_words="none", features=kinds)
    featurizer.fit(tables.texts(table, field))
    known, new = (featurizer.transform(tables.texts(table, field, part)) for part in parts)
    goal, actual = (tables.read(table, part)[tables.goal(table)].to_numpy() for part in parts)
    if is_number := goal.dtype.kind in "if":
        goal, actual, count = *((g - goal.mean()) / goal.std() for g in (goal, actual)), 0
    else:
        classes, goal = np.unique(goal, return_inverse=True)
        actual, count = np.searchsorted(classes, actual), len(classes)
    (encoding,) = featurizer.transform_.encodings
    examples = Examples([Block(encoding, known)], goal, count, np.arange(len(goal)))
    with warnings.catch_warnings(action="ignore"):
        fit, seconds = _timed(lambda: ours.fit(examples))
        peer, peer_seconds = _timed(lambda: theirs.fit(known, goal))
    predicted, score = (
        fit.predict([Block(encoding, new)]),
        r2_score if is_number else accuracy_score,
    )
    own = score(actual, predicted if is_number else predicted.argmax(axis=1))
    scores = f"test score {own:.3f} against {score(actual, peer.predict(new)):.3f}"
    return race(f"{work}, {table}: {scores}", seconds, "scikit-learn", peer_seconds)


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start
