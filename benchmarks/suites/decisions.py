"""Whether promised rates hold on the test rows, and how review and similar do beside peers."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC

import textop
from benchmarks.harness import Row, Tables, best_time, race

_SEEDS = (0, 1, 2)
_PROMISES = [
    ("workorders", "precision", 0.6),
    ("workorders", "recall", 0.9),
    ("banking", "accuracy", 0.95),
    ("injuries", "accuracy", 0.9),
    ("costs", "interval", 0.9),
    ("listings", "interval", 0.9),
    ("clothing", "interval", 0.9),
]


def run(tables: Tables) -> Iterator[Row]:
    warnings.simplefilter("ignore")
    for table, option, rate in _PROMISES:
        runs = [_promise(tables, table, option, rate, seed) for seed in _SEEDS]
        for name in runs[0]:
            figures = ", ".join(f"{found[name]:.5g}" for found in runs)
            yield Row(f"{table} --{option} {rate}: {name}", figures)
    found = textop.evaluate(_train(tables, "emotions"), tables.path("emotions", "test.csv"))
    for metric in ("macroF1", "microF1"):
        yield Row(f"emotions: {metric}", f"{found['metrics'][metric]:.3f}")
    yield from _review(tables)
    yield from _similar(tables)


def _train(tables: Tables, table: str, **options: Any) -> textop.Model:
    data, schema = (tables.path(table, name) for name in ("train.csv", "schema.json"))
    return textop.train(data, tables.goal(table), schema, **options)


def _promise(tables: Tables, table: str, option: str, rate: float, seed: int) -> dict[str, float]:
    model, test = _train(tables, table, seed=seed, **{option: rate}), tables.path(table, "test.csv")
    found = textop.evaluate(model, test)
    if option == "accuracy":
        return {"accuracy": found["sureAccuracy"], "share that is sure": found["sureShare"]}
    if option != "interval":
        return {option: found["metrics"][option]}
    scores, actual = model.score(test), tables.read(table, "test")[tables.goal(table)]
    beyond = (scores.low - actual).clip(0) + (actual - scores.high).clip(0)
    is_high = scores.prediction > scores.prediction.median()
    return {
        "coverage": found["coverage"],
        "in the lower half": (beyond[~is_high] == 0).mean(),
        "in the upper half": (beyond[is_high] == 0).mean(),
        "interval score": (scores.high - scores.low + 2 / (1 - rate) * beyond).mean(),
    }


def _tfidf() -> Any:
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    return make_union(
        words, TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    )


def _review(tables: Tables) -> Iterator[Row]:
    rows, goal, random = tables.read("banking"), tables.goal("banking"), np.random.default_rng(0)
    classes, codes = np.unique(rows[goal], return_inverse=True)
    swapped = random.permutation(len(rows))[: len(rows) // 20]
    codes[swapped] = (codes[swapped] + random.integers(1, len(classes), len(swapped))) % len(
        classes
    )
    ours = textop.review(rows.assign(**{goal: classes[codes]}), goal).row
    matrix = _tfidf().fit_transform(rows[tables.text_fields("banking")[0]])
    margins = cross_val_predict(LinearSVC(), matrix, codes, method="decision_function", n_jobs=2)
    is_own = np.eye(len(classes), dtype=bool)[codes]
    theirs = np.argsort(margins[is_own] - np.where(is_own, -np.inf, margins).max(axis=1))
    found = [f"{np.isin(order[: len(swapped)], swapped).sum()}" for order in (ours, theirs)]
    yield Row(
        f"review: of {len(swapped)} swapped labels, in its top 5%", found[0], "LinearSVC", found[1]
    )


def _similar(tables: Tables) -> Iterator[Row]:
    past, new = (tables.read("banking", part) for part in ("train", "test"))
    goal, (field,) = tables.goal("banking"), tables.text_fields("banking")

    def ours() -> Any:
        return textop.similar(past, new[[field]], 1).row

    def theirs() -> Any:
        features = _tfidf()
        known = features.fit_transform(past[field])
        return (features.transform(new[field]) @ known.T).toarray().argmax(axis=1)

    right = [f"{np.mean(past[goal].to_numpy()[f()] == new[goal]):.3f}" for f in (ours, theirs)]
    yield Row("similar: the nearest row shares the class", right[0], "TF-IDF", right[1])
    yield race("similar: time", best_time(ours), "TF-IDF", best_time(theirs))
