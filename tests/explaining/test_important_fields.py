import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textop
from textop.explaining.rows import MAX_SEARCHED_BYTES
from textop.registry import registry_with

pytestmark = pytest.mark.filterwarnings("ignore:.*give the goal away")

FILLER = [f"{a}{b}{c}" for a in "bdlmst" for b in ("ar", "en", "ol") for c in ("ka", "po")]
HAN_FILLER = list("的一是在有人这中大为上个国我以要他时来用们生到作地于出就分对成会")


def planted(word, rows=160, *, filler=FILLER, joiner=" ", seed=0):
    """Generated texts of idle words, half of which hold `word`."""
    chance = random.Random(seed)
    texts = [chance.choices(filler, k=chance.randint(5, 9)) for _ in range(rows)]
    for words in texts[::2]:
        words.insert(chance.randint(0, len(words)), word)
    has_word = np.arange(rows) % 2 == 0
    return pd.DataFrame({"notes": map(joiner.join, texts), "goal": has_word})


def train(table, op_type="BOOLEAN", learner="linear", **text):
    notes = {"fieldName": "notes", "opType": "TEXT", **({"text": text} if text else {})}
    schema = [notes, {"fieldName": "goal", "opType": op_type}]
    return textop.train(table, "goal", schema, learner=learner, folds=1)


def without(text, spans):
    for start, end in reversed(spans):
        text = f"{text[:start]} {text[end:]}"
    return text


@pytest.mark.parametrize("op_type", ["BOOLEAN", "CONTINUOUS"])
@pytest.mark.parametrize("learner", list(registry_with().learners))
def test_a_planted_word_is_found_from_the_file_alone(learner, op_type, tmp_path):
    table = planted("quixwug")
    if op_type == "CONTINUOUS":
        table["goal"] = 100 - 5.0 * table["goal"]
    train(table, op_type, learner).save(tmp_path / "model.onnx")
    model, sign = textop.load(tmp_path / "model.onnx"), 1 if op_type == "BOOLEAN" else -1
    scores = model.score(planted("Quixwug", 20, seed=1)[::2], important_fields=1)
    assert set(scores["important_1_field"]) == {"notes"}
    assert set(scores["important_1_value"]) == {"Quixwug"}
    assert (sign * scores["important_1_effect"] > 0.1).all()
    terms = textop.inspect(model)["strongestTerms"]
    assert max(terms, key=lambda term: sign * term["effect"])["term"] == "quixwug"


@pytest.mark.parametrize("word", ["漏油", "オイル漏れ"])
def test_a_planted_word_is_found_in_a_language_without_spaces(word):
    model = train(planted(word, filler=HAN_FILLER, joiner=""))
    new = planted(word, 200, filler=HAN_FILLER, joiner="", seed=1)[::2]
    found = model.explain(new, top=1)
    assert found["value"].tolist() == [word] * 100
    assert (found["effect"] > 0.5).all()


def test_words_that_matter_only_together_are_named_as_a_phrase():
    table = pd.concat([planted("out of order"), planted("order of out", seed=1).assign(goal=False)])
    text = "barka Out of Order, menpo"
    best = train(table).explain({"notes": [text]}).iloc[0]
    assert (best["value"], best["spans"]) == ("Out of Order", [(6, 18)])


def test_a_phrase_ends_at_a_mark_and_stops_are_not_named():
    model = train(planted(": oil leak ,"), punctuation="separate", maxNGramSize=3)
    found = model.explain({"notes": ["barka: oil leak, denpo."]})["value"].tolist()
    assert set(found) - {"oil", "leak", "oil leak"} == {":", "barka", "denpo"}


def test_classes_are_explained_toward_the_predicted_one():
    words = {"pump": "hydraulic", "fuse": "electric", "weld": "frame"}
    # The classes share their idle words, so that those can't tell them apart by chance.
    table = pd.concat(planted(w, 80)[::2].assign(goal=c) for w, c in words.items())
    model = train(table, "CATEGORICAL")
    scores = model.score({"notes": [f"barka {word} denpo" for word in words]}, important_fields=1)
    assert dict(zip(scores["important_1_value"], scores["prediction"], strict=True)) == words
    assert (scores["important_1_effect"] > 0.3).all()
    terms = textop.inspect(model, top=1)["strongestTerms"]
    assert {term["term"]: term["class"] for term in terms} == words


@pytest.mark.parametrize(
    ("text", "written", "spans"),
    [
        ({}, "🙂 Leak, barka LEAK", [(2, 6), (14, 18)]),
        ({"stem": "english"}, "leaks barka leak", [(0, 5), (12, 16)]),
        ({"stripAccents": True}, "le\u0301ak barka léak", [(0, 5), (12, 16)]),
        ({"punctuation": "separate"}, "(leak)", [(1, 5)]),
        ({"tokenizer": {"pattern": "[a-z]+"}}, "barka/leak/denpo", [(6, 10)]),
        ({"features": [{"kind": "chars"}]}, "barka leaky", [(6, 11)]),
    ],
)
def test_every_spelling_of_a_word_is_left_out_together(text, written, spans):
    model = train(planted("leak"), **{"maxNGramSize": 1, **text})
    assert model.explain({"notes": [written]})["spans"][0] == spans


def test_an_effect_is_the_change_that_scoring_shows(model, orders):
    rows = orders.head(30)
    found = model.explain(rows)
    changed = rows.iloc[found["row"]].reset_index(drop=True)
    neutral = {"hours": orders["hours"].median(), "machine": "never seen"}
    for at, (field, spans) in enumerate(zip(found["field"], found["spans"], strict=True)):
        value = changed.loc[at, field]
        changed.loc[at, field] = without(value, spans) if spans else neutral[field]
    before = model.score(rows)["probability_true"].to_numpy()[found["row"]]
    after = model.score(changed)["probability_true"]
    assert set(found["field"]) == {"notes", "hours", "machine"}
    np.testing.assert_allclose(found["effect"], before - after, atol=1e-6)
    assert found.groupby("row")["effect"].apply(lambda e: e.abs().is_monotonic_decreasing).all()


def test_a_row_is_explained_alike_alone_and_among_others(model, orders):
    rows = orders.head(300)
    together = model.score(rows, important_fields=3)
    for at in (0, 7, 255, 256, 299):
        alone = model.score(rows[at : at + 1], important_fields=3)
        assert alone.iloc[0].tolist() == together.iloc[at].tolist()
    assert together.iloc[:, :-6].equals(model.score(rows, important_fields=1))
    assert together.iloc[:, :-9].equals(model.score(rows))


@settings(max_examples=40)
@given(st.lists(st.text(max_size=8) | st.sampled_from(["seized", "not working", "漏", " "])))
def test_spans_lie_in_the_text_and_do_not_overlap(model, pieces):
    text = " ".join(pieces)
    found = model.explain({"notes": [text], "hours": [None], "machine": [None]})
    words = found[found["spans"].map(len) > 0]
    for value, ((start, end), *_) in zip(words["value"], words["spans"], strict=True):
        assert text[start:end] == value
    edges = [edge for span in sorted(s for own in words["spans"] for s in own) for edge in span]
    assert edges == sorted(edges)


def test_a_long_text_costs_a_bounded_number_of_runs(monkeypatch):
    model = train(planted("quixwug"), features=[{"kind": "presence"}])
    words = [f"w{number}" for number in range(5000)]
    text = " ".join([*words[:3000], "quixwug", *words[3000:]])
    scored, run = [], model.run

    def counting(rows, *others):
        scored.extend(map(len, rows["notes"].to_pylist()))
        return run(rows, *others)

    monkeypatch.setattr(model, "run", counting)
    assert model.explain({"notes": [text]})["value"][0] == "quixwug"
    assert sum(scored) < 80 * len(text)


def test_a_text_past_the_limit_is_left_out_whole():
    model = train(planted("quixwug"), features=[{"kind": "presence"}])
    found = model.explain({"notes": ["quixwug" + " " * MAX_SEARCHED_BYTES, "quixwug"]})
    assert found["value"].tolist() == ["(the whole text)", "quixwug"]
    assert found["effect"][0] == found["effect"][1] > 0.5


def test_ranks_that_nothing_fills_are_empty(model, orders):
    row = {"notes": [None], "hours": [orders["hours"].median()], "machine": ["loader"]}
    scores = model.score(row, important_fields=2).iloc[0]
    assert (scores["important_1_field"], scores["important_1_value"]) == ("machine", "loader")
    assert scores.filter(like="important_2").isna().all()


def test_no_rows_give_the_same_columns(model, orders):
    empty = model.score(orders[:0], important_fields=2)
    assert (len(empty), list(empty)) == (0, list(model.score(orders[:1], important_fields=2)))
    assert list(model.explain(orders[:0])) == ["row", "field", "value", "effect", "spans"]


def test_a_model_without_text_is_explained():
    table = pd.DataFrame({"size": np.arange(101.0), "goal": 3 * np.arange(101.0)})
    schema = [{"fieldName": name, "opType": "CONTINUOUS"} for name in table]
    model = textop.train(table, "goal", schema, learner="linear")
    assert model.explain({"size": [60, 30]})["effect"].tolist() == pytest.approx([30, -60], 0.05)
    assert textop.inspect(model)["strongestTerms"] == []


@pytest.mark.parametrize("count", [-1, 101, 1.5, "3"])
def test_a_bad_count_is_refused(model, orders, count):
    with pytest.raises(textop.TextopError, match="1 to 100 important fields"):
        model.score(orders, important_fields=count)
