"""What `train` makes of ordinary tables, awkward ones and mistakes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import textop
from tests.training.tables import as_goal, fields, planted, schema, texts, train
from textop.errors import ExportError, TextopWarning
from textop.learners.linear import Linear
from textop.optypes.numbers import Continuous
from textop.plugin import Learner, Predictor

GOALS = ["CONTINUOUS", "BOOLEAN", "CATEGORICAL", "ORDINAL"]


@pytest.mark.parametrize("goal", GOALS)
def test_the_model_beats_the_baseline(goal):
    validation = train(as_goal(planted(), goal), schema(goal)).metadata.validation
    headline = next(iter(validation["metrics"]))
    assert validation["metrics"][headline] > validation["baseline"][headline] + 0.15


def test_an_ordinal_goal_is_classes_in_the_order_of_its_values():
    listed = schema("ORDINAL")
    listed[-1]["values"] = ["low", "mid", "high", "unseen"]
    table = as_goal(planted(150), "ORDINAL")
    scores = train(table, listed).score(table)
    assert list(scores)[1:] == [f"probability_{value}" for value in listed[-1]["values"]]
    assert (scores.probability_unseen == 0).all()
    assert (scores.prediction == table.y).mean() > 0.6


def test_the_same_seed_gives_the_same_bytes_from_any_container(tmp_path):
    table = as_goal(planted(150), "CATEGORICAL").round(3)
    table.to_csv(tmp_path / "t.csv", index=False)
    first, other = (train(table, schema("CATEGORICAL"), seed=seed) for seed in (3, 4))
    assert first.content == train(tmp_path / "t.csv", schema("CATEGORICAL"), seed=3).content
    assert first.metadata.validation != other.metadata.validation


def test_the_recorded_schema_gives_the_same_model():
    table = planted(200)
    chosen = train(table, None)
    again = train(table, chosen.metadata.fields)
    assert chosen.metadata.settledFields == ["notes"]
    assert again.metadata.settledFields == []
    assert again.feature_names == chosen.feature_names


def test_the_best_candidate_of_an_op_type_is_chosen_and_recorded():
    class Powered(Continuous):
        def for_training(self, field, context):
            return [field.model_copy(update={"power": power}) for power in (2, 1, 4)]

        def fit(self, field, column, context):
            fitted = super().fit(field, column, context)
            return fitted if field.power == 1 else fitted._replace(encodings=[])

    class Plugin:
        @textop.hookimpl
        def textop_op_types(self):
            return {"POWERED": Powered()}

    model = train(planted(200), schema(hours="POWERED"), plugins=[Plugin()])
    assert model.schema.field("hours").power == 1


@pytest.mark.parametrize("rows", [2, 3, 6, 30])
@pytest.mark.parametrize("goal", ["CONTINUOUS", "BOOLEAN", "CATEGORICAL"])
def test_few_rows_with_a_value_seen_once(goal, rows):
    odd, usual = {"CONTINUOUS": (5, 1), "BOOLEAN": (True, False)}.get(goal, ("odd", "usual"))
    table = planted(rows).assign(y=[odd] + [usual] * (rows - 1))
    table.loc[:1, "notes"] = ["oil leak", "oil change"]
    model = train(table, schema(goal))
    assert model.metadata.validation["rows"] == rows
    assert model.score(table).notna().all(axis=None)


def test_a_fold_too_small_for_any_term_does_without_that_field():
    table = planted(30).assign(notes=["rare a1", "rare b2"] + [f"u{at}" for at in range(28)])
    assert "notes__counts__rare" in train(table, schema(), folds=30).feature_names


def test_rows_without_a_goal_are_counted():
    table = planted(100)
    table.loc[:9, "y"] = np.nan
    model = train(table, schema())
    assert (model.metadata.rows, model.metadata.rowsWithoutGoal) == (90, 10)
    assert model.held_out.goal.rows.tolist() == list(range(10, 100))


def test_a_learner_whose_graph_differs_is_not_saved():
    @dataclass
    class Wrong(Predictor):
        inner: Predictor

        def predict(self, blocks):
            return self.inner.predict(blocks)

        def export(self, blocks):
            return self.inner.export(blocks) + 0.01

    class Faulty(Learner):
        def fit(self, examples):
            return Wrong(Linear().fit(examples))

    class Plugin:
        @textop.hookimpl
        def textop_learners(self):
            return {"faulty": Faulty()}

    for offset in (0, 1e6):
        table = planted(60).assign(y=planted(60).y + offset)
        with pytest.raises(ExportError, match="nothing was saved"):
            train(table, schema(), learner="faulty", plugins=[Plugin()])


LEAKS = {
    "a threshold": ("BOOLEAN", "CONTINUOUS", lambda t: t.y),
    "a transform": ("CONTINUOUS", "CONTINUOUS", lambda t: np.exp(t.y)),
    "a code": ("CATEGORICAL", "CATEGORICAL", lambda t: np.digitize(t.y, [1, 3])),
    "being missing": ("BOOLEAN", "CONTINUOUS", lambda t: t.noise.where(t.y > 2)),
    "a word": (
        "BOOLEAN",
        "TEXT",
        lambda t: np.where(t.y > 2, "refund ", "") + pd.Series(texts(300)),
    ),
    "the class's name": (
        "CATEGORICAL",
        "TEXT",
        lambda t: as_goal(t, "CATEGORICAL").y + " " + pd.Series(texts(300)),
    ),
}


@pytest.mark.parametrize("how", LEAKS)
def test_a_field_that_gives_the_goal_away_is_pointed_out(how):
    goal, op_type, make = LEAKS[how]
    table = as_goal(planted(300).assign(later=make), goal)
    with pytest.warns(TextopWarning, match="later may give the goal away"):
        leaks = train(table, schema(goal, later=op_type), folds=1).metadata.leaks
    assert [leak["field"] for leak in leaks] == ["later"]
    assert how != "a word" or leaks[0]["words"] == ["refund"]


def test_a_row_number_in_a_table_of_repeated_rows_is_no_leak():
    table = pd.concat([planted(40).assign(serial=[f"s{at}" for at in range(40)])] * 30)
    assert not train(table, schema(serial="CATEGORICAL")).metadata.leaks


LIGHTHOUSE = {"features": [{"kind": "lighthouse", "field": "Y"}]}
MISTAKES = {
    "y: every row .* same one": ({"y": 1.5}, schema(), {}),
    "y: no row has a value": ({"y": np.nan}, schema(), {}),
    "y: a TEXT field can't be the goal": ({"y": "a b"}, schema("TEXT"), {}),
    "y: .* 60 different values in 60 rows": ({"y": texts(60)}, schema("CATEGORICAL"), {}),
    "y, row 1: ": ({"y": "many"}, schema(), {}),
    'no column "absent"': ({}, schema(absent="CONTINUOUS"), {}),
    "No field but the goal": ({}, fields(notes="INFORMATIONAL", y="CONTINUOUS"), {}),
    "notes: no term .* 60 rows": ({}, schema(text={"minDocumentFrequency": 0.9}), {}),
    "y: a feature is fitted on this field": ({}, schema(text=LIGHTHOUSE), {}),
    '"Y" is the goal': ({}, schema(Y="CONTINUOUS"), {}),
    'Did you mean "linear"': ({}, schema(), {"learner": "liner"}),
    'Did you mean "site"': ({}, schema(), {"group": "sites"}),
    "y: grouping by the goal": ({}, schema(), {"group": "y"}),
    "site: .* every row in one group": ({"site": "a"}, schema(), {"group": "site"}),
    "4 folds need 4 groups": ({}, schema(), {"group": "site", "folds": 4}),
    "folds must be a whole number": ({}, schema(), {"folds": 2.5}),
    "seed must be a whole number": ({}, schema(), {"seed": -1}),
    "max_allowed_fields must be": ({}, schema(), {"max_allowed_fields": 0}),
    "Say how many": ({}, schema(), {"redundancy_filter": True}),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_mistakes(message):
    columns, given, options = MISTAKES[message]
    with pytest.raises(textop.TextopError, match=message):
        train(planted(60).assign(**columns), given, **options)


def test_too_many_classes_are_refused():
    table = planted(3003).assign(y=np.arange(3003) // 3)
    with pytest.raises(textop.TextopError, match="1,001 classes, and the limit is 1,000"):
        train(table, schema("CATEGORICAL"))
