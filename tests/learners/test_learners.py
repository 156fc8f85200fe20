"""Every learner, on every kind of goal. `train` refuses a graph that differs from the fit."""

import numpy as np
import pytest

import textop
from tests.training.tables import as_goal, fields, planted, schema, texts, train

LEARNERS = ["linear", "tree", "forest", "boosting", "neural", "svm", "auto", "linear,forest"]
GOALS = ["CONTINUOUS", "BOOLEAN", "CATEGORICAL"]
GOOD_ENOUGH = {"CONTINUOUS": 0.6, "BOOLEAN": 0.8, "CATEGORICAL": 0.55}


def main_metric(model, table):
    return next(iter(textop.evaluate(model, table)["metrics"].values()))


@pytest.mark.parametrize("goal", GOALS)
@pytest.mark.parametrize("learner", LEARNERS)
def test_a_learner_predicts_new_rows_alike_in_any_batch(learner, goal):
    table, new = as_goal(planted(600), goal), as_goal(planted(400, seed=1), goal)
    model = train(table, schema(goal), learner=learner, folds=1)
    assert main_metric(model, new) > GOOD_ENOUGH[goal]
    scores = model.score(new)
    assert model.score(new[7:8]).iloc[0].equals(scores.iloc[7])
    assert list(model.score(new[:0]).columns) == list(scores.columns)


@pytest.mark.parametrize("learner", ["auto", "svm", "forest", "neural"])
def test_probabilities_are_calibrated(learner):
    table, new = (as_goal(planted(rows, seed), "BOOLEAN") for rows, seed in [(1500, 0), (5000, 1)])
    chances = train(table, schema("BOOLEAN"), learner=learner, folds=1).score(new).probability_true
    fifths = np.array_split(np.argsort(chances.to_numpy()), 5)
    assert np.mean([abs(chances[rows].mean() - new.y[rows].mean()) for rows in fifths]) < 0.04


def test_auto_finds_what_no_weighted_sum_can():
    table, new = (
        rows.assign(y=rows.hours * np.where(rows.notes.str.contains("leak"), 1, -1))
        for rows in (planted(1000), planted(400, seed=1))
    )
    assert main_metric(train(table, schema(), folds=1), new) < 0.1
    assert main_metric(train(table, schema(), learner="auto", folds=1), new) > 0.7


@pytest.mark.parametrize("goal", GOALS)
def test_auto_needs_no_text(goal):
    table, new = as_goal(planted(), goal), as_goal(planted(seed=1), goal)
    given = fields(hours="CONTINUOUS", site="CATEGORICAL", y=goal)
    found = textop.evaluate(train(table, given, learner="auto", folds=1), new)
    metric = next(iter(found["metrics"]))
    assert found["metrics"][metric] > found["baseline"][metric] + 0.05


@pytest.mark.parametrize("learner", LEARNERS[:-1])
def test_thirty_rows_and_a_class_seen_once(learner):
    classes = ["leak", "noise"] * 14 + ["leak", "rare"]
    notes = [f"{text} {name}" for text, name in zip(texts(30), classes, strict=True)]
    given = fields(notes="TEXT", y="CATEGORICAL")
    model = train({"notes": notes, "y": classes}, given, learner=learner)
    scores = model.score({"notes": ["a leak", "some noise"]})
    assert scores.prediction.tolist() == ["leak", "noise"]
    np.testing.assert_allclose(scores.filter(like="probability_").sum(axis=1), 1, rtol=1e-5)


@pytest.mark.filterwarnings("ignore:notes may give the goal away")
@pytest.mark.parametrize(
    ("first", "length"),
    [(0x430, 6), (0x4E00, 6), (0x4E00, 70)],
    ids=["Cyrillic", "Han", "long Han"],
)
def test_the_default_model_learns_many_classes_in_any_script(first, length):
    random = np.random.default_rng(0)
    words = np.array(["".join(map(chr, first + random.integers(30, size=4))) for _ in range(200)])
    classes = random.integers(12, size=900)
    between = "" if first == 0x4E00 else " "
    notes = [
        between.join(random.permutation([words[at], *random.choice(words[12:], length)]))
        for at in classes
    ]
    table = {"notes": notes, "y": [f"class {at}" for at in classes]}
    seen, new = (
        {name: column[rows] for name, column in table.items()}
        for rows in (slice(600), slice(600, None))
    )
    assert main_metric(textop.train(seen, "y", folds=1), new) > 0.9


@pytest.mark.parametrize("goal", GOALS)
def test_auto_gives_the_same_bytes_again(goal):
    table = as_goal(planted(200), goal)
    first, second = (train(table, schema(goal), learner="auto", folds=1) for _ in range(2))
    assert first.content == second.content


@pytest.mark.parametrize("learner", ["auto", "linear"])
def test_the_default_features_ignore_spelling_and_bound_length(learner):
    table = planted()
    table["notes"] += np.where(table.y > 3, " café au lait", "")
    model = textop.train(table, "y", learner=learner, folds=1)
    notes = ["w1 café leak", "  W1   CAFE\u0301 leak\r\n", "w1 w2 leak " * 20_000]
    rows = {"notes": notes, "hours": [0] * 3, "site": ["north"] * 3, "noise": [0] * 3}
    plain, respelt, long = model.score(rows).prediction
    assert plain == respelt
    assert table.y.min() < long < table.y.max()
