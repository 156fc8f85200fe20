"""A promised rate holds on new rows, and the decision is in the graph. All rows are generated."""

import json

import dask.dataframe as dd
import numpy as np
import onnxruntime
import pandas as pd
import pytest
from starlette.testclient import TestClient

import textop
import textop_dask
from textop.serving import create_app

pytestmark = pytest.mark.filterwarnings("ignore::textop.errors.TextopWarning")


def tickets(rows, seed=0):
    random = np.random.default_rng(seed)
    words = random.integers(60, size=(rows, 8))
    pulls = np.random.default_rng(99).normal(size=(60, 6))[words].sum(axis=1)
    is_vague = random.random(rows) < 0.3
    pairs = zip(words, is_vague, strict=True)
    return pd.DataFrame(
        {
            "notes": [" ".join(f"w{w}" for w in row) + " vague" * int(v) for row, v in pairs],
            "rare": pulls[:, 0] + random.logistic(size=rows) > 6,
            "team": np.array([*"abcde"])[(pulls[:, 1:] + random.gumbel(size=(rows, 5))).argmax(1)],
            "hours": 50 + pulls[:, 0] + random.normal(size=rows) * np.where(is_vague, 5, 1),
            "cost": np.exp(pulls[:, 0] / 4 + random.normal(size=rows)).round(2),
        }
    )


KNOWN, NEW = tickets(2500), tickets(6000, seed=1)


def train(goal, table=KNOWN, **options):
    columns = ["notes", goal, *table.filter(["w"])]
    return textop.train(table[columns], goal, **{"learner": "linear"} | options)


@pytest.mark.parametrize(("option", "rate"), [("precision", 0.25), ("recall", 0.8)])
def test_a_cut_keeps_its_promise(option, rate):
    model = train("rare", **{option: rate})
    scores = model.score(NEW)
    hits = (scores.prediction & NEW.rare).sum()
    found = hits / (scores.prediction if option == "precision" else NEW.rare).sum()
    assert found > rate - 0.03
    assert (scores.probability_true >= 0.5).sum() < scores.prediction.sum() < 0.6 * len(NEW)
    assert textop.evaluate(model, NEW)["metrics"][option] == pytest.approx(found)


def test_each_listed_cut_is_the_one_that_its_option_picks():
    cuts = train("rare").metadata.validation["cuts"]
    assert len(cuts) > 3
    for cut in cuts[::2]:
        option, rate = cut["option"].removeprefix("--").split()
        model = train("rare", **{option: float(rate)})
        assert model.metadata.decision["threshold"] == pytest.approx(cut["threshold"])
        assert model.metadata.validation["metrics"]["recall"] == pytest.approx(cut["recall"])


def test_a_threshold_is_in_the_graph():
    session = onnxruntime.InferenceSession(train("rare", threshold=0.1).content)
    outputs, notes = ["textop_prediction", "textop_probabilities"], NEW.notes.to_numpy(object)
    flagged, chances = session.run(outputs, {"notes": notes})
    assert (flagged == (chances[:, 1] >= 0.1)).all()
    assert flagged.sum() > (chances[:, 1] >= 0.5).sum()


def test_sure_rows_are_right_as_often_as_promised():
    model = train("team", accuracy=0.85)
    scores = model.score(NEW, top=2)
    assert 0.83 < (scores.prediction == NEW.team)[scores.sure].mean() < 0.92
    assert scores.sure.mean() == pytest.approx(model.metadata.validation["sureShare"], abs=0.15)
    assert (scores.class_1 == scores.prediction).all()
    assert (scores.confidence_1 == scores.filter(like="probability_").max(axis=1)).all()
    assert (scores.confidence_1 >= scores.confidence_2).all()


def test_ranges_are_wider_for_harder_rows():
    scores, is_vague = train("hours", interval=0.9).score(NEW), NEW.notes.str.contains("vague")
    holds = NEW.hours.between(scores.low, scores.high).groupby(is_vague).mean()
    widths = (scores.high - scores.low).groupby(is_vague).mean()
    assert holds.between(0.85, 0.95).all()
    assert widths[True] > 2 * widths[False]


@pytest.mark.parametrize("rows", [40, 1500])
def test_a_range_of_an_amount_is_never_negative(rows):
    scores = train("cost", KNOWN[:rows], interval=0.8).score(NEW)
    assert 0.7 < NEW.cost.between(scores.low, scores.high).mean() < 0.95
    assert (scores.low >= 0).all()
    assert scores.low.le(scores.prediction.clip(0)).all() & scores.prediction.le(scores.high).all()


@pytest.mark.parametrize(
    ("goal", "options"), [("team", {"accuracy": 0.8}), ("cost", {"interval": 0.9})]
)
def test_every_way_of_scoring_decides_alike(goal, options):
    model, rows, top = train(goal, KNOWN[:900], **options), NEW[["notes"]][:9], 2 * (goal == "team")
    expected = model.score(rows, top=top)
    client = TestClient(create_app(model), "http://localhost")
    answer = client.post(f"/score?top={top}", json={"rows": rows.to_dict("records")}).json()
    spread = textop_dask.score(model, dd.from_pandas(rows, 2), top=top).compute()
    for found in (pd.DataFrame(answer["rows"]), spread):
        pd.testing.assert_frame_equal(found, expected, check_dtype=False, atol=1e-6)
    assert client.post("/score?top=many", json={"rows": []}).status_code == 422
    assert list(model.score(rows[:0], top=top)) == list(expected)


@pytest.mark.parametrize(
    ("goal", "option", "rate"),
    [("rare", "recall", 0.99), ("team", "accuracy", 0.999), ("cost", "interval", 0.999)],
)
def test_too_high_a_rate_is_refused_with_one_that_works(goal, option, rate):
    with pytest.raises(textop.TextopError, match="best that they support") as refusal:
        train(goal, KNOWN[:600], **{option: rate})
    best = float(str(refusal.value).rpartition(" ")[2].rstrip("."))
    assert train(goal, KNOWN[:600], **{option: best}).metadata.decision[option] == best


@pytest.mark.parametrize(
    ("goal", "options", "message"),
    [
        ("team", {"interval": 0.9}, "is for a goal of a number"),
        ("team", {"recall": 0.9}, "has 5 classes"),
        ("cost", {"accuracy": 0.9}, "Use --interval"),
        ("rare", {"precision": 0.9, "recall": 0.9}, "together"),
        ("rare", {"precision": 90}, "between 0 and 1"),
        ("rare", {"weight": "w"}, "w, row 1: the weight -1 is negative"),
        ("rare", {"held_out": "nowhere/held.csv"}, "Can't write"),
    ],
)
def test_a_bad_combination_is_refused_before_any_training(goal, options, message, monkeypatch):
    monkeypatch.setattr("textop.training.training.validate", None)
    with pytest.raises(textop.TextopError, match=message):
        train(goal, KNOWN.assign(w=-1), **options)


def test_weights_decide_between_rows_that_disagree():
    flipped = KNOWN.assign(hours=100 - KNOWN.hours, w=0.01)[1000:]
    model = train("hours", pd.concat([KNOWN.assign(w=1)[:1000], flipped]), weight="w")
    tested = textop.evaluate(model, NEW)["metrics"]["r2"]
    assert list(model.inputs) == ["notes"]
    assert tested > 0.25
    assert model.metadata.validation["metrics"]["r2"] == pytest.approx(tested, abs=0.15)


def test_equal_weights_change_nothing_and_zero_drops_a_row():
    weighed = train("team", KNOWN[:600].assign(w=[2.5] * 400 + [0] * 200), weight="w")
    assert weighed.score(NEW[:50]).equals(train("team", KNOWN[:400]).score(NEW[:50]))


def test_the_command_writes_every_rows_held_out_prediction(tmp_path, run):
    KNOWN[["notes", "rare"]][:1200].to_csv(data := tmp_path / "t.csv", index=False)
    arguments = ["train", data, "--goal", "rare", "--learner", "linear", "-o", tmp_path / "m.onnx"]
    code, out, _ = run(*arguments, "--held-out", tmp_path / "held.csv")
    held = pd.read_csv(tmp_path / "held.csv")
    assert (code, "--recall 0.5" in out, "average precision" in out) == (0, True, True)
    assert (held.row.tolist(), held.actual.tolist()) == ([*range(1200)], KNOWN.rare[:1200].tolist())
    assert "also an input" in run(*arguments, "--held-out", data)[2]


def test_compare(tmp_path, run):
    weak, strong = train("team", KNOWN[:100]), train("team")
    found = textop.compare(weak, strong, pd.concat([NEW[:1000], KNOWN[:50]]))
    scores = [textop.evaluate(model, NEW[:1000])["metrics"]["accuracy"] for model in (weak, strong)]
    assert (found["verdict"], found["trainingRows"]) == ("better", 50)
    assert found["interval"][0] < found["difference"] == pytest.approx(scores[1] - scores[0])
    assert textop.compare(strong, strong, NEW[:300])["verdict"] == "unclear"
    paths = [tmp_path / name for name in ("strong.onnx", "weak.onnx", "new.csv")]
    strong.save(paths[0]), weak.save(paths[1]), NEW[:1000].to_csv(paths[2], index=False)
    assert json.loads(run("compare", *paths, "--json")[1])["verdict"] == "worse"
    assert [run("compare", *paths, *more)[0] for more in ([], ["--fail-if-worse"])] == [0, 1]
    with pytest.raises(textop.TextopError, match="different goals"):
        textop.compare(weak, train("rare", KNOWN[:300]), NEW)
