"""Metrics come from rows that no fitted step has seen."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textop
from tests.support import DATA, needs_data
from tests.training.tables import as_goal, fields, planted, schema, texts, train
from textop.errors import TextopWarning
from textop.learners.linear import Linear
from textop.plugin import FeatureKind, Learner
from textop.text.kinds.terms import TermCounts


def watched(table, op_types, **options):
    """The model, and what a feature kind and the learner were given at each fit."""
    seen = SimpleNamespace(rows=[], columns=set(), groups=[])

    class Watch(FeatureKind):
        def needs(self):
            return {"at": "number"}

        def fit(self, text):
            seen.rows.append(np.asarray(text.context.column("at", "number")).astype(int))
            seen.columns.update(text.context.table.column_names)
            return TermCounts(text.vocabulary)

    class Watching(Learner):
        def fit(self, examples):
            seen.groups.append(examples.groups)
            return Linear().fit(examples)

    class Plugin:
        @textop.hookimpl
        def textop_feature_kinds(self):
            return {"watch": Watch}

        @textop.hookimpl
        def textop_learners(self):
            return {"watching": Watching()}

    model = train(
        table.assign(at=np.arange(len(table))),
        fields({"features": [{"kind": "watch"}]}, notes="TEXT", y="CONTINUOUS", **op_types),
        learner="watching",
        plugins=[Plugin()],
        **options,
    )
    return model, seen


def test_a_holdout_is_a_fifth_that_no_step_sees_and_the_refit_sees_all():
    model, seen = watched(planted(1200), {})
    fold, final = seen.rows
    held = model.held_out.goal.rows
    assert len(held) == 240 == model.metadata.validation["rows"]
    assert sorted([*fold, *held]) == list(final) == list(range(1200))
    assert "y" not in seen.columns


@pytest.mark.parametrize(("folds", "count"), [(None, 3), (4, 4)])
def test_folds_hold_each_row_out_once(folds, count):
    model, seen = watched(planted(120), {}, folds=folds)
    assert (np.bincount(np.concatenate(seen.rows[:-1])) == count - 1).all()
    assert model.held_out.goal.rows.tolist() == list(range(120))
    assert len(model.metadata.validation["foldScores"]) == count


@pytest.mark.parametrize("limit", [None, 10])
@pytest.mark.parametrize("goal", ["CONTINUOUS", "BOOLEAN"])
def test_noise_validates_at_chance(goal, limit):
    """Each text comes three times with its goal, so any leak between folds would score."""
    table = as_goal(planted(600).assign(y=np.random.default_rng(5).normal(2, size=600)), goal)
    model = train(pd.concat([table] * 3), schema(goal), max_allowed_fields=limit, folds=3)
    metrics = model.metadata.validation["metrics"]
    assert abs(metrics["rocAuc"] - 0.5) < 0.07 if goal == "BOOLEAN" else metrics["r2"] < 0.02
    assert not model.metadata.leaks


@pytest.mark.parametrize("way", ["group", "entity", "same text", "near text"])
def test_related_rows_stay_together_in_outer_and_inner_folds(way):
    table, family = planted(300), np.arange(300) % 75
    shared = np.array(texts(75, seed=1, length=30), object)[family]
    if way.endswith("text"):
        edits = [f" unit {at}" if way == "near text" else "" for at in range(300)]
        table["notes"] = np.where(np.arange(300) % 2, shared, [t.upper() for t in shared]) + edits
    _, seen = watched(
        table.assign(owner=family),
        {"owner": "ENTITY_ID"} if way == "entity" else {},
        group="owner" if way == "group" else None,
    )
    for rows, groups in zip(seen.rows, seen.groups, strict=True):
        assert set(np.bincount(family[rows])) <= {0, 4}
        assert len(set(zip(family[rows], groups, strict=True))) == len(set(groups)) == len(rows) / 4


def test_short_repetitive_texts_do_not_collapse_into_one_group():
    notes = np.random.default_rng(0).choice(["ok", "oil leak", "oil leak again", ""], 300)
    validation = train(planted(300).assign(notes=notes), schema()).metadata.validation
    assert validation["groups"] == 300


def test_a_chain_of_near_texts_does_not_collapse_into_one_group():
    words = [f"w{at}" for at in range(340)]
    notes = [" ".join(words[at : at + 30]) for at in range(300)]
    assert train(planted(300).assign(notes=notes), schema()).metadata.validation["groups"] > 50


def test_copies_stay_together_among_texts_that_share_a_long_template():
    own = texts(100, seed=2, length=15)
    notes = [f"{texts(1, length=45)[0]} {own[at % 100]} unit{at}" for at in range(300)]
    groups = train(planted(300).assign(notes=notes), schema()).metadata.validation["groups"]
    assert 60 <= groups <= 100


def test_one_huge_group_is_not_the_holdout():
    table = planted(300).assign(owner=np.where(np.arange(300) < 180, -1, np.arange(300)))
    for seed in range(5):
        held = train(table, schema(), group="owner", folds=1, seed=seed).held_out.goal.rows
        assert held.min() >= 180
        assert len(held) >= 25


def dated(rows):
    days = np.random.default_rng(0).permutation(rows)
    return planted(rows).assign(day=pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")), days


def test_the_latest_rows_are_held_out():
    table, days = dated(200)
    model, seen = watched(table, {"day": "TEMPORAL"})
    assert sorted(days[model.held_out.goal.rows]) == list(range(160, 200))
    assert sorted(days[seen.rows[0]]) == list(range(160))
    assert model.metadata.validation["method"] == "latest"


def test_folds_in_time_fit_only_on_the_past():
    table, days = dated(200)
    model, seen = watched(table, {"day": "TEMPORAL"}, folds=3)
    assert [days[rows].max() for rows in seen.rows] == [49, 99, 149, 199]
    assert sorted(days[model.held_out.goal.rows]) == list(range(50, 200))


@settings(max_examples=12)
@given(owners=st.integers(2, 150), span=st.integers(1, 60))
def test_held_out_rows_are_later_and_of_other_groups(owners, span):
    table, days = dated(150)
    table = table.assign(day=days // span, owner=np.arange(150) % owners)
    model, seen = watched(table, {"day": "TEMPORAL", "owner": "ENTITY_ID"})
    held, fitted = table.iloc[model.held_out.goal.rows], table.iloc[seen.rows[0]]
    assert held.day.min() > fitted.day.max()
    assert set(held.owner).isdisjoint(fitted.owner)


def test_one_time_for_all_rows_is_noted():
    with pytest.warns(TextopWarning, match="day: .* at random"):
        model = train(planted(60).assign(day="2024-01-01"), schema(day="TEMPORAL"))
    assert model.metadata.validation["method"] == "folds"


@needs_data
def test_listings_validate_near_their_test_figure():
    folder = DATA / "listings"
    model = textop.train(
        folder / "train.csv", "log_price", folder / "schema.json", learner="linear"
    )
    tested = textop.evaluate(model, folder / "test.csv")["metrics"]["r2"]
    assert abs(model.metadata.validation["metrics"]["r2"] - tested) < 0.06
