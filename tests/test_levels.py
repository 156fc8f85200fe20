"""A category or a class is one value however it is typed, also in plain ONNX Runtime."""

from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textop
from tests.support import dense, plain_runtime
from textop.errors import TextopWarning

KNOWN = ["North Yard", "Straße", "Café", "007", "2.5", "1.1", "1.10", "1200", "-3", "0", "ガス", ""]


def fitted(cells, **field):
    featurizer = textop.Featurizer([{"fieldName": "v", "opType": "CATEGORICAL", **field}])
    return featurizer.fit({"v": cells}), plain_runtime(featurizer.to_model())


@pytest.fixture(scope="module")
def sites():
    return fitted(KNOWN)


def found(sites, typed):
    featurizer, run = sites
    row = dense(featurizer.transform({"v": [typed]}))[0]
    np.testing.assert_array_equal(run([typed])[0], row)
    return [name[len("v__is__") :] for name in featurizer.get_feature_names_out()[row > 0]]


@pytest.mark.parametrize(
    ("typed", "known"),
    [
        *[
            (typed, "North Yard")
            for typed in (" NORTH  yard. ", "Ｎorth\u00a0Yard\u200e", "NorthYard")
        ],
        *[("STRASSE", "Straße"), ("CAFE\u0301", "Café"), ("ｶﾞｽ", "ガス")],
        *[("7", "007"), ("7.00", "007"), ("2,50", "2.5"), ("1,200", "1200"), ("-3.0", "-3")],
        *[("0.0", "0"), ("1.10", "1.10"), ("N/A", "(missing)"), (" ", "(missing)")],
    ],
)
def test_another_spelling(sites, typed, known):
    assert found(sites, typed) == [known]


@pytest.mark.parametrize("typed", ["Cafe", "North", "3", "70", "1.100", "Café" + " " * 300])
def test_what_is_new_or_could_be_two_values_is_unknown(sites, typed):
    assert found(sites, typed) == []


def test_the_commonest_spelling_is_shown():
    featurizer, _ = fitted(["dock", "Dock", "Dock", "DOCK.", "n/a", None, "None"])
    names = featurizer.get_feature_names_out().tolist()
    assert names == ["v__is__(missing)", "v__is__Dock", "v__is__None"]


def test_listed_values_stay_apart():
    grades = fitted(["a", "A", "b"], values=["a", "A", "B"])
    assert [found(grades, typed) for typed in ("a", " A ", "b.", "A.")] == [["a"], ["A"], ["B"], []]


def test_decimals_and_ordinals():
    featurizer, _ = fitted(["0", "2.5"])
    column = pa.array([Decimal(0), Decimal("2.5")], pa.decimal128(38, 10))
    assert dense(featurizer.transform({"v": column})).tolist() == [[1, 0], [0, 1]]
    _, run = fitted(["LOW", "high ", "High", "n/a"], opType="ORDINAL", values=["low", "high"])
    assert run(["Low.", "HIGH", "?"]).tolist() == [[0, 0], [1, 0], [1, 1]]


cells = st.text(
    st.sampled_from("aAß.,-+017 \tｓÉ\u0301\u200b/n\x1f\0") | st.characters(codec="utf-8"),
    max_size=4,
)


@given(st.lists(cells, min_size=1, max_size=8), st.lists(cells, max_size=20), st.booleans())
def test_the_graph_agrees_on_any_string(training, new, lists_both):
    featurizer, run = fitted(training, values=["a", "A"] * lists_both)
    rows = [*training, *new, *map(str.upper, training)]
    np.testing.assert_array_equal(run(rows), dense(featurizer.transform({"v": rows})))


def test_classes_and_missing_words():
    classes = ["High", "Low", "None"] * 20 + ["high.", "LOW", "#N/A", "unknown"]
    table = {"x": [0, 1, 2] * 20 + [0, 1, 2, 2], "y": classes}
    with pytest.warns(TextopWarning, match="read as missing, in 2 of the rows"):
        model = textop.train(table, "y", learner="linear")
    assert model.metadata.classes == ["High", "Low", "None"]
    tested = textop.evaluate(model, {"x": [0, 2], "y": ["HIGH", "none"]})
    assert (tested["metrics"]["accuracy"], tested["unseenClasses"]) == (1, [])


def test_unknown_categories_and_numbers_are_reported():
    table = {"site": ["Dock", "Yard"] * 10, "x": np.arange(20) / 2, "y": np.arange(20.0)}
    new = {"site": ["DOCK", "Quay", None, "Pier"], "x": [-1, 9.5, None, 3], "y": [1, 2, 3, 4]}
    assert textop.evaluate(textop.train(table, "y", learner="linear"), new)["drift"] == {
        "site": {"categories": 4, "unknownShare": 0.5, "trainingShare": 0},
        "x": {"numbers": 4, "unknownShare": 0.25, "trainingShare": 0},
    }
