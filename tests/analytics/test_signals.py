import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

import textop
from tests.analytics.planted import CLASS_SCHEMA, NUMBER_SCHEMA, SCHEMA, likelier, orders, schema
from textop.errors import TextopWarning


def test_a_planted_term_comes_first_with_its_figures():
    table, has = orders()
    table["goal"] = likelier(has)
    best = textop.signals(table, goal="goal", schema=SCHEMA).iloc[0]
    assert (best.feature, best.term, best.rows) == ("notes__counts__leak", "leak", has.sum())
    assert best.beyond_chance
    present, absent = best["values"]
    assert present["mean"] == pytest.approx(table.goal[has].mean())
    assert absent["difference"] == pytest.approx(table.goal[~has].mean() - table.goal.mean())


@pytest.mark.parametrize("fields", [SCHEMA, NUMBER_SCHEMA, CLASS_SCHEMA])
def test_scores_are_scikit_learns_mutual_information_on_the_same_bins(fields):
    table, has = orders(600)
    level = table.hours / 500 + has + np.random.default_rng(2).normal(size=600)
    table.loc[::17, "hours"] = np.nan
    goals = {"BOOLEAN": level > 1, "CONTINUOUS": level, "CATEGORICAL": level.round().astype(str)}
    table["goal"] = goals[fields[-1]["opType"]].replace("-0.0", "0.0")
    goal = pd.cut(level, 10, labels=False) if fields is NUMBER_SCHEMA else table.goal
    found = textop.signals(table, goal="goal", schema=fields, merge=False, bins="width")
    assert found.score.round(12).is_monotonic_decreasing
    bins = {"hours": pd.cut(table.hours, 10, labels=False).fillna(-1), "site": table.site}
    for term in found.term[found.term != ""][::10]:
        bins[f"notes__counts__{term}"] = (" " + table.notes + " ").str.contains(f" {term} ")
    scores = found.set_index("feature").score
    for feature, codes in bins.items():
        expected = mutual_info_score(codes, goal) / entropy(goal.value_counts())
        assert scores[feature] == pytest.approx(expected, abs=1e-9)


def test_each_value_and_bin_has_its_rows_and_mean():
    table, _ = orders(500)
    values = textop.signals(table, goal="goal", schema=SCHEMA).set_index("feature")["values"]
    for name, keys in (("site", table.site), ("hours", pd.qcut(table.hours, 10, labels=False))):
        expected, found = table.groupby(keys).goal, pd.DataFrame(values[name])
        assert found.rows.tolist() == expected.size().tolist()
        assert found["mean"].tolist() == pytest.approx(expected.mean().tolist())


def test_one_phrase_takes_one_place():
    table, has = orders(phrase="hydraulic hose burst")
    table["goal"] = likelier(has)
    found = textop.signals(table, goal="goal", schema=SCHEMA, top=10)
    assert found.term.str.contains("hydraulic|hose|burst").sum() == 1
    assert {"hydraulic hose", "hose burst"} <= {found.term[0], *found.similar[0]}


def test_the_clearest_of_equal_terms_names_the_group():
    table, has = orders(phrase="after gearbox failure")
    table["goal"] = likelier(has)
    assert textop.signals(table, "goal", SCHEMA).term[0] == "gearbox failure"


def test_a_bin_is_named_by_the_numbers_in_it():
    table = {"rooms": [0, 1, 2, 3, 15, None], "goal": [True, False] * 3}
    (values,) = textop.signals(table, "goal", schema(rooms="CONTINUOUS"), bins="width")["values"]
    assert [value["value"] for value in values] == ["0 to 1", "2 to 3", "15", "(missing)"]


def test_a_negation_is_not_grouped_with_its_term():
    table, has = orders()
    negated = has & (np.arange(len(has)) % 4 == 0)
    table.loc[negated, "notes"] = table.notes[negated].str.replace("leak", "no leak")
    table["goal"] = likelier(has & ~negated)
    found = textop.signals(table, goal="goal", schema=SCHEMA).set_index("term")
    assert found.difference["leak"] > 0 > found.difference["no leak"]
    assert "no leak" not in found.similar["leak"]


def test_noise_is_within_chance():
    assert not textop.signals(orders()[0], goal="goal", schema=SCHEMA).beyond_chance.any()


def test_a_term_names_the_class_that_it_points_to():
    table, has = orders(600)
    table["goal"] = np.where(has, "seal", table.site)
    assert textop.signals(table, "goal", CLASS_SCHEMA).set_index("term")["class"]["leak"] == "seal"
    one = textop.signals(table, "goal", CLASS_SCHEMA, goal_class="seal")
    assert (one.term[0], one.score[0]) == ("leak", pytest.approx(1))
    with pytest.raises(textop.TextopError, match='Did you mean "seal"'):
        textop.signals(table, "goal", CLASS_SCHEMA, goal_class="seel")


def test_every_op_type_and_dense_kinds_are_read():
    table, has = orders(400)
    table = table.assign(goal=likelier(has), flag=has, size=np.where(has, "L", "S"), blank=np.nan)
    fields = [
        {**SCHEMA[0], "text": {"features": [{"kind": "tfidf"}, {"kind": "stats"}]}},
        {"fieldName": "size", "opType": "ORDINAL", "values": ["S", "M", "L"]},
        *schema(flag="BOOLEAN", blank="CONTINUOUS", goal="BOOLEAN"),
    ]
    found = textop.signals(table, "goal", fields).set_index("feature")
    alike = ["flag", "size", "notes__tfidf__leak", "notes__stats__words"]
    assert found.score[alike].tolist() == pytest.approx([found.score.max()] * 4)
    assert [value["value"] for value in found["values"]["size"]] == ["S", "L"]
    assert found.score["blank"] == 0


def test_rows_without_a_goal_are_left_out_with_a_note():
    table, _ = orders(300)
    table["goal"] = table.goal.astype(object).where(table.index >= 100)
    with pytest.warns(TextopWarning, match="100 of 300"):
        found = textop.signals(table, "goal", SCHEMA).set_index("feature")
    assert sum(value["rows"] for value in found["values"]["site"]) == 200


def test_a_rare_value_that_stands_out_is_shown_among_many(command):
    table, _ = orders(900)
    table["site"] = ["rare" if at < 25 else f"site{at % 15}" for at in range(900)]
    table.assign(goal=table.goal | (table.site == "rare")).to_csv("t.csv", index=False)
    assert "rare" in command("signals t.csv --goal goal")[1].split("most telling of 16 values")[1]


def test_the_command_prints_a_table_or_json(command):
    table, has = orders(500)
    table.assign(goal=likelier(has)).to_csv("t.csv", index=False)
    assert 'notes has "leak"' in command("signals t.csv --goal goal")[1]
    found = json.loads(command("signals t.csv --goal goal --top 3 --json")[1])
    assert (len(found), found[0]["term"]) == (3, "leak")
    assert command("signals t.csv --goal goal --top 0")[0] == 2


def test_words_that_a_mark_joins_are_found_apart():
    table, has = orders()
    table["notes"] = table.notes.str.replace("leak", "hose,leak/drip") + "."
    table["goal"] = likelier(has)
    terms = set(textop.signals(table, "goal", merge=False).term)
    assert {"leak", "leak drip"} <= terms
    assert not terms & {",", "/", "."}
