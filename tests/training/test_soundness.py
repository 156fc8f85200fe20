"""The default model on small, skewed and mistyped tables, and what is said of it."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import textop
from tests.training.tables import as_goal, fields, planted, schema, texts, train
from textop.cli import main
from textop.errors import TextopWarning


def printed(capsys, *arguments):
    with pytest.raises(SystemExit, match="0"):
        main([*map(str, arguments)])
    return capsys.readouterr().out


def test_many_classes_of_a_row_or_two():
    def table(classes, seed):
        notes = [
            f"{text} k{c}a k{c}b"
            for text, c in zip(texts(len(classes), seed), classes, strict=True)
        ]
        return {"notes": notes, "y": [f"c{c}" for c in classes]}

    model = textop.train(table(np.random.default_rng(0).integers(60, size=130), 0), "y", folds=1)
    assert textop.evaluate(model, table(np.arange(60), 1))["metrics"]["accuracy"] > 0.5


@pytest.mark.parametrize("learner", ["auto", "linear"])
def test_typos_are_named_and_move_no_other_row(learner):
    table, new = planted(), planted(seed=1)
    spoilt = table.copy()
    spoilt.loc[3, "hours"], spoilt.loc[6, "y"] = 1e6, -1e7
    with pytest.warns(TextopWarning) as said:
        model = train(spoilt, schema(), learner=learner, folds=1)
    assert ["row 7" in str(said[0].message), "row 4" in str(said[1].message)] == [True, True]
    assert [found["rows"] for found in model.metadata.outliers] == [[7], [4]]
    clean = train(table, schema(), learner=learner, folds=1)
    assert abs(model.score(new).prediction - clean.score(new).prediction).mean() < 0.15
    wild = model.score(new[:2].assign(hours=[-1e9, 1e9])).prediction
    assert wild.between(table.y.min() - 3, table.y.max() + 3).all()
    assert learner == "linear" or wild.between(table.y.min(), table.y.max()).all()


def test_a_long_tail_has_no_outliers():
    assert not train(planted().assign(y=lambda t: np.exp(t.y / 3)), schema()).metadata.outliers


def test_a_skewed_amount_is_predicted_in_its_units():
    table, new = (planted(1500, seed).assign(y=lambda t: np.exp(t.y / 1.5)) for seed in (0, 1))
    auto, linear = (train(table, schema(), learner=name, folds=1) for name in ("auto", "linear"))
    predicted = auto.score(new).prediction
    assert predicted.min() > 0
    assert predicted.mean() == pytest.approx(new.y.mean(), rel=0.15)
    errors = [textop.evaluate(model, new)["metrics"]["mae"] for model in (auto, linear)]
    assert errors[0] < 0.9 * errors[1]


def test_a_model_that_does_not_beat_the_baseline_says_so_first(tmp_path, capsys):
    table = planted(200).assign(y=np.random.default_rng(0).normal(size=200))
    table.to_csv(path := tmp_path / "t.csv", index=False)
    options = "--goal", "y", "--learner", "linear"
    summary = printed(capsys, "train", path, *options, "-o", tmp_path / "m.onnx")
    assert "doesn't clearly beat the baseline" in summary.splitlines()[0]
    assert "133 fitted, 67 held out" in summary
    page = textop.report(table, "y", learner="linear").html
    assert "does not clearly beat" in page.partition("<li")[2].partition("</li>")[0]


@pytest.mark.parametrize("goal", ["CONTINUOUS", "BOOLEAN", "CATEGORICAL"])
def test_the_interval_holds_the_true_metric(goal):
    model = train(as_goal(planted(), goal), schema(goal))
    truth, *_ = textop.evaluate(model, as_goal(planted(10_000, 99), goal))["metrics"].values()
    found = [textop.evaluate(model, as_goal(planted(200, n), goal)) for n in range(1, 21)]
    assert sum(low < truth < high for low, high in (one["interval"] for one in found)) >= 17
    assert np.ptp(found[0]["interval"]) < 0.2


def test_evaluate_knows_the_training_rows_in_any_spelling():
    table, new = planted(), planted(100, seed=1)
    model, old = train(table, schema()), table.sample(50, random_state=0)
    with pytest.warns(TextopWarning, match="trained on 50 of these 150 rows"):
        found = textop.evaluate(model, pd.concat([old.assign(site=old.site.str.upper()), new]))
    alone = textop.evaluate(model, new)
    assert (found["trainingRows"], alone["trainingRows"]) == (50, 0)
    assert found["newRows"]["metrics"] == pytest.approx(alone["metrics"])


FOOTER = " ".join(texts(1, seed=7, length=50))
OWN = np.array(texts(300, seed=3, length=10), object)
COPIES = {
    "numbers alone": ({"a": np.tile(np.arange(300.0) ** 2 % 997, 3)}, {"a": "CONTINUOUS"}),
    "prose as a category": (
        {"a": np.tile(OWN, 3), "b": np.arange(900) % 11},
        {"a": "CATEGORICAL", "b": "CONTINUOUS"},
    ),
    "a footer": (
        {"a": [f"{s} {t} {FOOTER}" for s in ("", "Re:", "Fwd:") for t in OWN]},
        {"a": "TEXT"},
    ),
    "an identifier": (
        {"a": np.tile(OWN, 3), "b": np.random.default_rng(0).integers(150, size=900)},
        {"a": "TEXT", "b": "ENTITY_ID"},
    ),
}


@pytest.mark.parametrize("way", COPIES)
def test_copies_of_noise_validate_at_chance(way):
    columns, op_types = COPIES[way]
    table = columns | {"y": np.tile(np.random.default_rng(1).random(300) < 0.5, 3)}
    given = fields({"maxVocabSize": None}, **op_types, y="BOOLEAN")
    found = train(table, given, learner="forest" if way == "numbers alone" else "linear")
    validation = found.metadata.validation
    assert validation["metrics"]["rocAuc"] < 0.62
    sides = (validation[f"{side}Rows"] for side in ("fitted", "heldOut", "satOut"))
    assert set(map(sum, zip(*sides, strict=True))) == {900}


@pytest.mark.parametrize(("values", "noise"), [(12, 0), (150, 1)])
def test_a_category_that_repeats_is_no_copy(values, noise):
    random = np.random.default_rng(0)
    codes = random.integers(values, size=900)
    table = {"a": codes, "y": random.normal(0, 2, values)[codes] + noise * random.normal(size=900)}
    assert (
        train(table, fields(a="CATEGORICAL", y="CONTINUOUS")).metadata.validation["metrics"]["r2"]
        > 0.5
    )


DAYS = pd.date_range("2021-01-01 09:30", periods=200)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("raised", DAYS.strftime("%Y%m%d").astype(int)),
        ("raised", DAYS.strftime("%a %b %d %H:%M:%S AEST %Y")),
        ("raised", DAYS.strftime("%d/%m/%Y %H:%M CET")),
        ("Start Date", 44197 + np.arange(200)),
    ],
)
def test_validation_follows_a_column_of_dates(name, cells):
    table = planted(200).assign(born=DAYS[::-1].to_series().sample(200, random_state=0).to_numpy())
    table = table.assign(**{name: cells}).sample(frac=1, random_state=0)
    model = train(table, None)
    assert model.metadata.validation["timeField"] == name
    assert table.index[model.held_out.goal.rows].min() == 160
    assert train(table, None, time="none").metadata.validation["timeField"] is None
    assert train(table, None, time="born").metadata.validation["timeField"] == "born"


@pytest.mark.parametrize("given", [None, schema()], ids=["detected", "given"])
def test_fields_can_be_ignored_or_made_text(given):
    model = train(planted(), given, ignore=["Noise", "notes"], text="site")
    assert model.inputs == {"hours": "number", "site": "text"}
    with pytest.raises(textop.TextopError, match="y: give a field to only one"):
        train(planted(), given, ignore="y")


def test_a_field_limit_offers_counts_of_words():
    model = textop.train(planted()[["notes", "y"]], "y", learner="linear", max_allowed_fields=5)
    assert "notes__counts__leak" in model.feature_names


def test_an_outlier_hides_no_signal():
    table = planted()
    table.loc[0, "hours"], table.loc[1, "y"] = 1e7, 1e8
    by_quantile, by_width = (textop.signals(table, "y", bins=b)[:3] for b in ("quantile", "width"))
    assert (
        set(by_quantile["label"]) == {'notes has "leak"', "hours", "site"} != set(by_width["label"])
    )


def test_what_is_left_undone_is_said(monkeypatch):
    with pytest.warns(TextopWarning, match="no lookback windows"):
        train(planted(), [field | {"timeSamplingInterval": 60} for field in schema()])
    with pytest.warns(TextopWarning, match="notes: a fold had too few rows"):
        train(
            planted(30).assign(notes=[f"leak x{n}" for n in range(30)]),
            schema(text={"minDocumentCount": 25}),
        )
    monkeypatch.setattr("textop.learners.logistic._MOST_STEPS", 1)
    with pytest.warns(TextopWarning, match="step limit"):
        train(as_goal(planted(), "BOOLEAN"), schema("BOOLEAN"))


def test_telemetry_is_off_unless_the_user_sets_it():
    script = "import os, textop; exit(os.environ['ORT_DISABLE_TELEMETRY'] != '1')"
    environment = {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
