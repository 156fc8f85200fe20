"""`max_allowed_fields` and the redundancy filter."""

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

import textop
from tests.support import dense
from tests.training.tables import as_goal, fields, planted, schema, train

SITES = ["site__is__east", "site__is__north", "site__is__south"]


@pytest.mark.parametrize("goal", ["CONTINUOUS", "BOOLEAN", "CATEGORICAL"])
def test_terms_compete_with_whole_fields(goal):
    model = train(as_goal(planted(800), goal), schema(goal), max_allowed_fields=3, folds=1)
    assert model.feature_names == ["notes__counts__leak", "hours", *SITES]
    assert [given.name for given in model.session.get_inputs()] == ["notes", "hours", "site"]


def test_terms_are_ranked_by_mutual_information():
    table, given = as_goal(planted(300), "BOOLEAN"), fields(notes="TEXT", y="BOOLEAN")
    every = textop.fit(table, given, goal="y")
    scores = [mutual_info_score(table.y, column) for column in every.transform(table).T]
    by_name = dict(zip(every.feature_names, scores, strict=True))
    kept = textop.fit(table, given, goal="y", max_allowed_fields=20).feature_names
    assert sorted(map(by_name.get, kept)) == pytest.approx(sorted(scores)[-20:])


@pytest.mark.parametrize(
    "text",
    [
        {},
        {"stem": "english"},
        {"features": [{"kind": "stats"}, {"kind": "presence"}]},
    ],
)
def test_the_graph_holds_no_other_term(text):
    table = planted(500)
    table["notes"] = table.notes.str.replace("w", "zebra")
    model = train(table, schema(text=text), max_allowed_fields=4, folds=1)
    assert model.content.count(b"zebra") <= 3


def test_a_text_is_no_input_once_its_terms_are_gone():
    table = planted(300).eval("y = hours + noise")
    model = train(table, schema(), max_allowed_fields=2)
    assert len(model.score(table[["hours", "noise"]])) == 300


def test_a_normalised_block_is_normalised_over_the_kept_terms():
    text = {"features": [{"kind": "tfidf", "normalize": True}]}
    table, given = planted(300), fields(text, notes="TEXT", y="CONTINUOUS")
    featurizer = textop.Featurizer(given, goal="y", max_allowed_fields=12)
    fitted = dense(featurizer.fit_transform(table))
    assert fitted.shape == (300, 12)
    assert set(np.linalg.norm(fitted, axis=1).round(4)) == {0, 1}
    np.testing.assert_allclose(featurizer.to_model().transform(table), fitted, atol=1e-6)


def test_the_redundancy_filter_skips_copies():
    table = planted(800).eval("minutes = 1e6 - 60 * hours").assign(place=lambda t: t.site + "!")
    table["notes"] = table.notes.str.replace("leak", "bad leak")
    given = schema(minutes="CONTINUOUS", place="CATEGORICAL")
    options = {"goal": "y", "max_allowed_fields": 3}
    assert list(textop.fit(table, given, **options).inputs) == ["notes"]
    kept = textop.fit(table, given, **options, redundancy_filter=True)
    assert len(kept.feature_names) == 5
    assert {"notes", "site"} < set(kept.inputs)


def test_a_code_for_each_row_does_not_win_by_chance():
    table = planted(300).assign(code=[f"c{at}" for at in range(300)])
    kept = textop.fit(table, schema(code="CATEGORICAL"), goal="y", max_allowed_fields=1)
    assert kept.feature_names == ["notes__counts__leak"]


def test_fit_leaves_the_goal_out_and_uses_rows_without_one():
    table = planted(200)
    table.loc[:49, "y"] = np.nan
    everything = textop.fit(table, schema(), goal="y")
    assert "y" not in everything.inputs
    roomy = textop.fit(table, schema(), goal="y", max_allowed_fields=10**6)
    assert (roomy.feature_names, roomy.metadata.rows) == (everything.feature_names, 200)


def test_a_limit_needs_a_goal():
    with pytest.raises(textop.TextopError, match="--goal"):
        textop.fit(planted(30), schema(), max_allowed_fields=3)
