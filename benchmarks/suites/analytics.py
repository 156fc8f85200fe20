"""Each analysis of the injuries table, beside a budget of three plain counts of its text."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import adjusted_rand_score

import textop
from benchmarks.harness import TABLES, Row, Tables, best_time, duration, race

MIXED_ROWS, NOISY_GOALS = 500, 100


def run(tables: Tables) -> Iterator[Row]:
    yield from _speed(tables)
    yield _report(tables)
    yield _mixed_texts(tables)
    yield _noise(tables)


def _speed(tables: Tables) -> Iterator[Row]:
    table, goal = tables.read("injuries"), tables.goal("injuries")
    schema, texts = tables.path("injuries", "schema.json"), tables.texts("injuries", "NARRATIVE")
    budget = 3 * best_time(lambda: CountVectorizer(ngram_range=(1, 2)).fit(texts), 4)
    model = textop.train(table, goal, schema, learner="linear", folds=1)
    lever = "FIPS_STATE_CD"
    analyses = {
        "signals": lambda: textop.signals(table, goal, schema),
        "profiles": lambda: textop.profiles(table, goal, schema),
        "8 clusters, exported and checked": lambda: textop.clusters(table, 8, schema),
        f"prescribe every row, a lever of {table[lever].nunique()} values": lambda: (
            textop.prescribe(model, table, lever, minimize=True, goal_class="ANKLE")
        ),
    }
    for name, work in analyses.items():
        peer = "three CountVectorizer 1–2 gram fits"
        yield race(f"injuries: {name}", best_time(work, 4), peer, budget)


def _report(tables: Tables) -> Row:
    table, goal = tables.read("workorders"), tables.goal("workorders")
    spent = best_time(lambda: textop.report(table, goal, tables.path("workorders", "schema.json")))
    return Row("workorders: report, with training and validation", duration(spent))


def _mixed_texts(tables: Tables) -> Row:
    kinds = [
        [text for text in tables.texts(table, tables.text_fields(table)[-1]) if text][:MIXED_ROWS]
        for table in TABLES
    ]
    truth, ours, theirs = np.repeat(range(3), MIXED_ROWS), [], []
    for chosen in combinations(kinds, 3):
        texts = [text for kind in chosen for text in kind]
        ours.append(adjusted_rand_score(truth, textop.clusters({"text": texts}, 3).labels))
        weights = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit_transform(texts)
        labels = KMeans(3, n_init=10, random_state=0).fit_predict(weights)
        theirs.append(adjusted_rand_score(truth, labels))
    return Row(
        "three tables' texts in one column, all ten choices: adjusted Rand index",
        f"mean {np.mean(ours):.3f}, least {min(ours):.3f}",
        "TF-IDF and KMeans",
        f"mean {np.mean(theirs):.3f}, least {min(theirs):.3f}",
    )


def _noise(tables: Tables) -> Row:
    table, goal = tables.read("workorders"), tables.goal("workorders")
    schema, random = tables.path("workorders", "schema.json"), np.random.default_rng(0)
    shuffled = (table.assign(**{goal: random.permutation(table[goal])}) for _ in range(NOISY_GOALS))
    alarms = sum(not textop.profiles(rows, goal, schema).empty for rows in shuffled)
    return Row("workorders: shuffled goals that yield any profile", f"{alarms} of {NOISY_GOALS}")
