"""The LABELS and DATE opTypes, on generated rows."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import f1_score

import textop

pytestmark = pytest.mark.filterwarnings("ignore::textop.errors.TextopWarning")
TAGS = ["brakes", "engine", "tyres"]
DATE = textop.fit({"at": ["2024-01-31 14:30"]}, [{"fieldName": "at", "opType": "DATE"}])


def tagged(rows, seed=0):
    random = np.random.default_rng(seed)
    tags = [random.permutation(TAGS)[: random.integers(1, 3)].tolist() for _ in range(rows)]
    words = [
        [f"{t[::-1]}{random.integers(3)}" for t in own if random.random() < 0.9] for own in tags
    ]
    filler = random.integers(200, size=(rows, 4))
    notes = [" ".join([*own, *(f"w{w}" for w in f)]) for own, f in zip(words, filler, strict=True)]
    return pd.DataFrame({"notes": notes, "tags": tags})


def joined(table):
    return table.assign(tags=table.tags.str.join("|"))


@pytest.mark.parametrize("learner", ["auto", "linear", "svm"])
def test_a_goal_of_labels(learner):
    model, new = textop.train(joined(tagged(700)), "tags", learner=learner), joined(tagged(400, 1))
    scores, found = model.score(new, important_fields=1), textop.evaluate(model, new)["metrics"]
    actual, given = (c.str.get_dummies()[TAGS] for c in (new.tags, scores.prediction))
    assert list(scores)[:4] == ["prediction", *(f"probability_{tag}" for tag in TAGS)]
    assert found["macroF1"] == pytest.approx(f1_score(actual, given, average="macro"))
    assert found["microF1"] == pytest.approx(f1_score(actual, given, average="micro"))
    assert found["macroF1"] > 0.9
    assert scores.important_1_value.str.contains("sekarb|enigne|seryt").mean() > 0.8


def test_every_spelling_of_a_set_gives_the_same_model(tmp_path):
    table = tagged(150)
    table.to_csv(tmp_path / "lists.csv", index=False)
    table.to_json(tmp_path / "lists.jsonl", orient="records", lines=True)
    turned = table.assign(tags=[" | ".join(own[::-1]) for own in table.tags])
    forms = [table, pa.table(table), turned, tmp_path / "lists.csv", tmp_path / "lists.jsonl"]
    scores = [textop.train(form, "tags", learner="linear").score(table[:9]) for form in forms]
    assert all(found.equals(scores[0]) for found in scores)


def test_labels_as_an_input():
    schema = [{"fieldName": "tags", "opType": "LABELS", "separator": ";"}]
    model = textop.fit({"tags": ["a;b", "b; C", "n/a", None]}, schema)
    assert model.feature_names == ["tags__has__C", "tags__has__a", "tags__has__b"]
    rows = ["B ;a;b", "c;new", "", None, ";", ["a", "C"], []]
    expected = [[0, 1, 1], [1, 0, 0], [0] * 3, [0] * 3, [0] * 3, [1, 1, 0], [0] * 3]
    assert model.transform({"tags": rows}).tolist() == expected
    assert [model.transform({"tags": [row]})[0].tolist() for row in rows] == expected


def test_titles_with_bars_and_lists_of_numbers_are_no_labels():
    titles = [f"Flat {at} near the river | sleeps {at} | view {at}" for at in range(60)]
    vectors = np.random.default_rng(0).random((60, 3)).tolist()
    found = textop.detect(pa.table({"title": titles, "vector": vectors}))
    assert [field.op_type for field in found] == ["TEXT", "INFORMATIONAL"]


def test_labels_are_analysed():
    table = joined(tagged(400))
    signals = textop.signals(table, "tags", top=6)
    assert all(term[:-1] == tag[::-1] for term, tag in signals[["term", "class"]].to_numpy())
    assert "sekarb" in textop.signals(table, "tags", goal_class="brakes").term[0]
    assert "Macro F1" in textop.report(table, "tags", learner="linear").html


@given(st.lists(st.datetimes(pd.Timestamp("1700-01-01"), pd.Timestamp("2250-01-01")), min_size=1))
@settings(max_examples=40)
def test_the_calendar_is_pythons(times):
    expected = [[t.hour, t.weekday() + 1, t.day, t.month] for t in times]
    rows = {"at": [t.replace(microsecond=0) for t in times]}
    assert DATE.transform(rows)[:, -4:].tolist() == expected


@pytest.mark.parametrize(
    "written",
    [
        "2024-01-31T23:30:00-08:00",
        "31/01/2024 11:30 PM",
        "2024-01-31 23:30 CET",
        pd.Timestamp("2024-01-31 23:30", tz="Asia/Tokyo"),
        202401312330,
        45322.98,
    ],
)
def test_a_date_is_the_time_on_the_clock(written):
    features = DATE.transform({"at": pd.Series([written, None])})
    names = [n.rpartition("__")[2] for n in np.compress(features[0], DATE.feature_names)]
    assert names[:3] == ["23:00", "Wednesday", "January"]
    assert not features[1, :-4].any()


@pytest.mark.parametrize(("time", "op_type"), [(None, "TEMPORAL"), ("none", "DATE")])
def test_a_goal_that_depends_on_the_weekday(time, op_type):
    random = np.random.default_rng(0)
    days = pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(300, size=600), "D")
    late = (days.weekday >= 5) ^ (random.random(600) < 0.1)
    table = tagged(600)[["notes"]].assign(opened=days.strftime("%Y-%m-%d"), late=late)
    model = textop.train(table, "late", time=time, learner="linear")
    assert model.schema.field("opened").op_type == op_type
    assert model.metadata.validation["metrics"]["rocAuc"] > 0.75
    effects = model.explain(table[days.weekday == 5][:1])
    assert (effects.field[0], effects.value[0]) == (
        "opened",
        table.opened[days.weekday == 5].iloc[0],
    )
    assert "Sunday" in textop.report(table, "late", time=time, learner="linear").html
