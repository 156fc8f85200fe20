import json

import numpy as np
import pandas as pd
import pytest

import textop
from tests.analytics.planted import CLASS_SCHEMA, SCHEMA, orders, schema
from textop.analytics.prescriptions.levers import Dial
from textop.analytics.prescriptions.searching import best_settings
from textop.errors import TextopWarning

FIELDS = [
    *schema(order="ENTITY_ID", notes="TEXT", site="CATEGORICAL", rush="BOOLEAN"),
    {"fieldName": "hours", "opType": "CONTINUOUS", "range": {"min": 100, "max": 900}},
    {"fieldName": "crew", "opType": "CONTINUOUS", "dataType": "INTEGER"},
    *schema(goal="CONTINUOUS"),
]


@pytest.fixture(scope="module")
def table():
    table, has = orders(400)
    table = table.assign(order=range(400), rush=table.goal, crew=np.arange(400) % 5 + 1)
    sites = table.site.map({"north": 0, "south": 5, "east": -5})
    return table.assign(goal=20 * has + table.hours / 50 + sites + 4 * table.rush - 2 * table.crew)


@pytest.fixture(scope="module")
def model(table):
    return textop.train(table, "goal", FIELDS, learner="linear", folds=1)


def test_levers_reach_their_best_and_the_scores_are_the_models(model, table):
    rows = table[:30]
    found = textop.prescribe(model, rows, ["hours", "site", "rush"], maximize=True, keep=["notes"])
    best = {"hours": 900, "site": "south", "rush": True}
    for name, value in best.items():
        assert (found[f"optimized_{name}"] == value).all()
        assert found[f"original_{name}"].tolist() == rows[name].tolist()
    assert found.columns[:2].tolist() == ["order", "notes"]
    assert found.original_score.tolist() == model.score(rows).prediction.tolist()
    assert found.optimized_score.tolist() == model.score(rows.assign(**best)).prediction.tolist()


@pytest.mark.parametrize("learner", ["tree", "forest", "boosting", "neural", "svm", "auto"])
def test_every_learners_scores_are_its_files(learner, table):
    rows = table[:120].assign(goal=table.goal[:120] > table.goal.median())
    fields = [*FIELDS[:-1], *schema(goal="BOOLEAN")]
    model = textop.train(rows, "goal", fields, learner=learner, folds=1)
    for levers in (["site"], ["hours", "rush"]):
        found = textop.prescribe(model, rows, levers, maximize=True)
        best = rows.assign(**{name: found[f"optimized_{name}"] for name in levers})
        assert found.original_score.tolist() == model.score(rows).probability_true.tolist()
        assert found.optimized_score.tolist() == model.score(best).probability_true.tolist()


@pytest.mark.parametrize("others", [[], FIELDS[1:2]], ids=["alone", "before a text"])
def test_a_lever_may_be_the_first_input(others, table):
    model = textop.train(table, "goal", [FIELDS[2], *others, FIELDS[-1]], learner="linear", folds=1)
    found = textop.prescribe(model, table[:5], "site", maximize=True)
    assert (found.optimized_site == "south").all()


@pytest.mark.parametrize(
    "lever",
    [["crew=0.5:3.5", "site=north,south"], {"crew": (0.5, 3.5), "site": ["north", "south"]}],
)
def test_limits_can_be_given_and_a_whole_number_stays_whole(model, table, lever):
    found = textop.prescribe(model, table[:10], lever, minimize=True)
    assert set(zip(found.optimized_crew, found.optimized_site, strict=True)) == {(3, "north")}


def test_a_missing_range_is_taken_from_the_rows_with_a_note(model, table):
    with pytest.warns(TextopWarning, match="1 to 5"):
        assert (textop.prescribe(model, table, "crew", minimize=True).optimized_crew == 5).all()
    with pytest.raises(textop.TextopError, match="no range"):
        textop.prescribe(model, table[:1], "crew", minimize=True)


def test_a_row_is_the_same_alone_and_odd_rows_work(model, table):
    rows = table[:3].assign(hours=[np.nan, 5000, 300], site=["mars", None, "east"])

    def find(part):
        return textop.prescribe(model, part, ["hours", "site"], maximize=True)

    assert find(rows).optimized_hours.tolist() == [900] * 3
    assert find(rows[2:]).optimized_score[2] == find(rows).optimized_score[2]
    assert find(rows[:0]).columns.tolist() == find(rows).columns.tolist()


def test_the_search_finds_an_inner_peak_and_leaves_an_idle_lever_alone():
    peaks, levers = np.array([3.337, 71.9]), [Dial(name, 0, 100, False) for name in "abc"]

    def merit(settings):
        return -np.square(settings[:, 0] - peaks) - np.square(settings[:, 1] - 40)

    settings, _ = best_settings(levers, np.full((2, 3), 12.3), merit)
    assert settings[:, 0] == pytest.approx(peaks, abs=0.1)
    assert settings[:, 1:].tolist() == [[40, 12.3]] * 2


@pytest.mark.filterwarnings("ignore:.*give the goal away")
def test_a_probability_is_the_score_of_classes(table):
    rows = table.assign(goal=table.hours > 500)
    boolean = textop.train(rows, "goal", SCHEMA, learner="linear", folds=1)
    found = textop.prescribe(boolean, rows[:5], "hours=0:1000", minimize=True)
    assert found.original_score.tolist() == boolean.score(rows[:5]).probability_true.tolist()
    assert (found.optimized_score < 0.2).all()
    rows["goal"] = np.where(rows.hours > 900, "late", rows.site)
    classes = textop.train(rows, "goal", CLASS_SCHEMA, learner="linear", folds=1)
    found = textop.prescribe(classes, rows[:5], "site", maximize=True, goal_class="east")
    assert (found.optimized_site == "east").all()
    with pytest.raises(textop.TextopError, match="--goal-class"):
        textop.prescribe(classes, rows, "site", maximize=True)


@pytest.mark.parametrize(
    ("lever", "message"),
    [
        ("notes", "a TEXT field can't be a lever. Text has no range"),
        ("goal", "no input"),
        ("hour", 'Did you mean "hours"'),
        ("hours=9:1", "the lower first"),
        ("hours=lots", "two numbers"),
        ("hours=0:inf", "two numbers"),
        ("site=nort", 'Did you mean "north"'),
        ([], "1 to 10"),
    ],
)
def test_a_wrong_lever_is_refused_with_the_reason(model, table, lever, message):
    with pytest.raises(textop.TextopError, match=message):
        textop.prescribe(model, table, lever, maximize=True)


def test_the_command_writes_a_table_or_json(command, model, table):
    model.save("m.onnx")
    table[:4].to_csv("t.csv", index=False)
    line = "prescribe m.onnx t.csv --lever hours"
    assert "4 rows" in command(f"{line} --minimize -o p.csv")[2]
    assert pd.read_csv("p.csv").optimized_hours.tolist() == [100] * 4
    assert json.loads(command(f"{line} --maximize --json")[1])[0]["optimized_hours"] == 900
    assert command(line)[0] == command(f"{line} --maximize --lever notes")[0] == 2
