"""The default model on each table's test rows, against tuned scikit-learn pipelines and skrub."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import onnxruntime
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.metrics import accuracy_score, r2_score, roc_auc_score
from sklearn.pipeline import make_pipeline

import textop
from benchmarks.accuracy_peers import expert_pipeline, skrub_pipeline
from benchmarks.harness import TABLES, Row, Tables, best_time, race
from benchmarks.suites.graph import export, plain_session, time_a_row

_SEEDS = (0, 1, 2)
_METRICS = {
    "BOOLEAN": ("ROC AUC", roc_auc_score),
    "CONTINUOUS": ("R²", r2_score),
    "CATEGORICAL": ("accuracy", accuracy_score),
}
_PEERS: dict[str, Callable] = {
    "words": partial(expert_pipeline, characters=False),
    "words + characters": partial(expert_pipeline, characters=True),
    "skrub": skrub_pipeline,
}


def run(tables: Tables) -> Iterator[Row]:
    our_time = peer_time = 0.0
    for table in TABLES:
        *fields, goal = schema = textop.load_schema(tables.path(table, "schema.json"))
        train, test = tables.read(table), tables.read(table, "test")
        metric, measure = _METRICS[goal.op_type]
        is_boolean, scores, times = goal.op_type == "BOOLEAN", [], []
        for seed in _SEEDS:
            start = time.perf_counter()
            model = textop.train(train, goal.name, schema, seed=seed)
            times.append(time.perf_counter() - start)
            predicted = model.score(test)["probability_true" if is_boolean else "prediction"]
            scores.append(measure(test[goal.name], predicted))
        our_time += np.mean(times)

        for name, make in _PEERS.items():
            pipeline, inputs = make(fields, goal)
            start = time.perf_counter()
            pipeline.fit(inputs(train), train[goal.name])
            took = time.perf_counter() - start
            rows = inputs(test)
            predicted = pipeline.predict_proba(rows)[:, 1] if is_boolean else pipeline.predict(rows)
            figures = np.mean(scores), measure(test[goal.name], predicted)
            yield Row(f"{table}, {metric}", f"{figures[0]:.4f}", name, f"{figures[1]:.4f}")
            if name == "words + characters":
                peer_time += took
                yield race(f"{table}, training", np.mean(times), name, took)
        validated = next(iter(model.metadata.validation["metrics"].values()))
        yield Row(f"{table}, {metric} that `train` reports", f"{validated:.3f}")
        yield Row(f"{table}, file", f"{len(model.content) / 1e6:.1f} MB")
        if table == "clothing":
            yield _scoring(model, train, test)
    yield race("the five trainings", our_time, "words + characters", peer_time)


def _scoring(model: textop.Model, train: pd.DataFrame, test: pd.DataFrame) -> Row:
    """The whole default model against an export that reads the review's words alone."""
    peer = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), max_features=40_000), Ridge())
    peer_file = export(peer.fit(train["Review Text"].fillna(""), train["Rating"]), peer[0])
    rows, session = test[:2048], plain_session(model.content)
    feeds = [_feeds(session, rows[at : at + 256]) for at in range(0, len(rows), 256)]
    ours = best_time(lambda: [session.run(["textop_prediction"], feed) for feed in feeds])
    theirs = time_a_row(peer_file, rows["Review Text"].fillna("").tolist(), 256)
    return race("clothing, scoring a row, 256 at a time", ours / len(rows), "skl2onnx", theirs)


def _feeds(session: onnxruntime.InferenceSession, rows: pd.DataFrame) -> dict[str, np.ndarray]:
    return {
        given.name: rows[given.name].fillna("").astype(str).to_numpy(object)
        if given.type == "tensor(string)"
        else rows[given.name].to_numpy(float)
        for given in session.get_inputs()
    }
