"""Numbers, booleans and categories, in the kernel and in the graph."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textop
from tests.support import dense

SCHEMA = [
    {"fieldName": "order", "opType": "ENTITY_ID"},
    {"fieldName": "when", "opType": "TEMPORAL"},
    {"fieldName": "remark", "opType": "INFORMATIONAL"},
    {"fieldName": "run hours", "opType": "CONTINUOUS"},
    {"fieldName": "urgent", "opType": "BOOLEAN"},
    {"fieldName": "site", "opType": "CATEGORICAL"},
    {"fieldName": "wear", "opType": "ORDINAL", "values": ["low", "mid", "high"]},
]
TRAINING = {
    "order": ["001", "002", "003"],
    "when": [1, 2, 3],
    "remark": ["a", "b", "c"],
    "run hours": [1.0, None, 4.0],
    "urgent": [True, False, True],
    "site": [1.0, 2.0, None],
    "wear": ["high", "low", "high"],
}


@pytest.fixture(scope="module")
def featurizer():
    return textop.Featurizer(SCHEMA).fit(TRAINING)


@pytest.fixture(scope="module")
def model(featurizer):
    return featurizer.to_model()


def test_the_columns(featurizer):
    assert featurizer.get_feature_names_out().tolist() == [
        *["run hours", "run hours__missing", "urgent"],
        *["site__is__(missing)", "site__is__1", "site__is__2", "wear"],
    ]


def test_only_inputs_enter_the_graph_under_their_own_names(model):
    assert [(given.name, given.type) for given in model.session.get_inputs()] == [
        ("run hours", "tensor(double)"),
        ("urgent", "tensor(double)"),
        ("site", "tensor(string)"),
        ("wear", "tensor(string)"),
    ]


def test_missing_and_unseen_values_are_handled_inside_the_graph(model):
    feeds = {
        "run hours": np.array([np.nan, 7.0]),
        "urgent": np.array([np.nan, 0.0]),
        "site": np.array(["", "new"], object),
        "wear": np.array(["", "mid"], object),
    }
    assert model.session.run(None, feeds)[0].tolist() == [
        [2.5, 1, 1, 1, 0, 0, 2],
        [7, 0, 0, 0, 0, 0, 1],
    ]


@given(
    st.lists(
        st.fixed_dictionaries(
            {
                "run hours": st.none() | st.floats(-1e30, 1e30),
                "urgent": st.none() | st.booleans(),
                "site": st.sampled_from([None, "", "1", "2", "2.0", "new"]),
                "wear": st.sampled_from([None, "low", "high", "new"]),
            }
        ),
        max_size=5,
    )
)
def test_the_graph_equals_the_kernel(featurizer, model, rows):
    assert np.array_equal(model.transform(rows), dense(featurizer.transform(rows)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"run hours": ["1", "many", "3"]}, 'run hours, row 2: "many"'),
        ({"wear": ["high", "hihg", "low"]}, 'wear: "hihg" .* Did you mean "high"'),
    ],
)
def test_a_bad_value_is_named(change, message):
    with pytest.raises(textop.TextopError, match=message):
        textop.Featurizer(SCHEMA).fit(TRAINING | change)


def test_a_missing_field_is_named(model):
    with pytest.raises(textop.TextopError, match="urgent"):
        model.transform({name: cells for name, cells in TRAINING.items() if name != "urgent"})
