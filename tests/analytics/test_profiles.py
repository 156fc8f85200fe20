import json

import numpy as np
import pandas as pd
import pytest

import textop
from tests.analytics.planted import CLASS_SCHEMA, NUMBER_SCHEMA, SCHEMA, likelier, orders, schema


def planted(rows=3000, seed=0):
    table, has = orders(rows, seed)
    meets = has & table.hours.between(200, 400, "right").to_numpy()
    return table.assign(goal=likelier(meets)), meets


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_term_and_range_is_recovered(seed):
    table, meets = planted(seed=seed)
    (best,) = textop.profiles(table, goal="goal", schema=SCHEMA).to_dict("records")
    assert best["profile"] == 'notes has "leak" and hours in (200, 400]'
    assert (best["rows"], best["mean"]) == (meets.sum(), pytest.approx(table.goal[meets].mean()))
    error = table.goal.std(ddof=0) / np.sqrt(meets.sum())
    assert best["z"] == pytest.approx((best["mean"] - table.goal.mean()) / error)
    assert 0 < best["held_out_rows"] < best["rows"]
    assert meets[best["example_rows"]].all()


def test_a_low_number_is_found_with_a_category():
    table, has = orders()
    table["goal"] = np.random.default_rng(3).normal(50, 5, len(has))
    table.loc[has & (table.site == "east"), "goal"] -= 10
    best = textop.profiles(table, "goal", NUMBER_SCHEMA, minimize=True).iloc[0]
    assert best.conditions == ['notes has "leak"', "site is east"]
    assert best.z < -10


def test_each_profile_of_many_classes_names_its_class():
    table, has = orders()
    table["goal"] = np.where(has, "seal", np.where(table.hours > 500, "wear", "other"))
    found = textop.profiles(table, "goal", CLASS_SCHEMA).set_index("class")
    assert found.profile["seal"] == 'notes has "leak"'
    assert found.profile["wear"] == 'hours > 500 and notes lacks "leak"'


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", ["even", "rare", "long tail", "classes", "copied rows"])
def test_a_goal_of_pure_noise_yields_none(kind, seed):
    table, _ = orders(200 if kind == "copied rows" else 1500, seed)
    random, fields = np.random.default_rng(seed + 100), SCHEMA
    if kind == "rare":
        table["goal"] = random.random(len(table)) < 0.02
    elif kind == "long tail":
        table["goal"], fields = random.lognormal(0, 2, len(table)), NUMBER_SCHEMA
    elif kind == "classes":
        table["goal"], fields = random.choice(list("abcdefgh"), len(table)), CLASS_SCHEMA
    elif kind == "copied rows":
        table = pd.concat([table] * 10)
    found = textop.profiles(table, "goal", fields)
    assert found.empty
    assert {"profile", "rows", "mean", "z"} <= set(found.columns)


def test_rows_of_one_group_count_as_one():
    table, _ = orders()
    owners = np.arange(len(table)) % 20
    table = table.assign(
        owner=owners, goal=owners < 5, notes=table.notes + " by" + owners.astype(str)
    )
    assert not textop.profiles(table, "goal", SCHEMA).empty
    assert textop.profiles(table, "goal", SCHEMA, group="owner").empty
    assert textop.profiles(table, "goal", [*schema(owner="ENTITY_ID"), *SCHEMA]).empty


def test_stock_phrases_still_give_a_profile():
    table, _ = planted()
    kinds = np.arange(len(table)) % 16
    table["notes"] = [f"{'leak' if k < 4 else 'check'} part{k} unit{k} bay{k}" for k in kinds]
    table["goal"] = likelier(kinds < 4)
    assert textop.profiles(table, "goal", SCHEMA).profile[0] == 'notes has "leak"'


def test_settings():
    table, has = orders(4000)
    is_old = (table.hours > 900).to_numpy()
    chance = np.maximum(np.where(has, 0.6, 0.05), 0.98 * is_old * (table.site == "east"))
    table["goal"] = np.random.default_rng(5).random(len(table)) < chance

    def find(**settings):
        return textop.profiles(table, "goal", SCHEMA, **settings)

    both = ['notes has "leak"', "hours > 900 and site is east"]
    assert find().profile.tolist() == both
    assert find(rank="distance")["mean"][0] > 0.95 > find()["mean"][0]
    assert find(count=1).profile.tolist() == both[:1]
    assert find(depth=1).conditions.map(len).max() == 1
    assert find(min_share=0.2).share.min() >= 0.2
    assert find(overlap=False).rows[1] == (is_old & (table.site == "east") & ~has).sum()
    assert find(seed=3).equals(find(seed=3))


@pytest.mark.parametrize(
    "settings",
    [{"depth": 9}, {"count": 0}, {"min_share": 2}, {"rank": "best"}, {"seed": -1}, {"group": "x"}],
)
def test_a_wrong_setting_is_refused(settings):
    with pytest.raises(textop.TextopError):
        textop.profiles(orders(50)[0], "goal", SCHEMA, **settings)


def test_a_tiny_table_yields_none():
    table = {"notes": ["oil leak"] * 3, "goal": [True, False, True]}
    assert textop.profiles(table, "goal", schema(notes="TEXT", goal="BOOLEAN")).empty


def test_the_command_prints_a_table_or_json(command):
    planted()[0].to_csv("t.csv", index=False)
    orders(300)[0].to_csv("noise.csv", index=False)
    assert "hours in (200, 400]" in command("profiles t.csv --goal goal")[1]
    assert json.loads(command("profiles t.csv --goal goal --json")[1])[0]["z"] > 10
    assert "No profile" in command("profiles noise.csv --goal goal")[1]
    assert command("profiles t.csv --goal goal --maximize --minimize")[0] == 2
