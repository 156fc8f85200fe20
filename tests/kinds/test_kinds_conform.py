"""Every plugin kind, with each value of its options, gives the same in the graph as in training."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textop
from tests.support import DATA, dense, fit_text, needs_data, plain_runtime
from textop.testing import check_feature_kind, generated_rows

pytestmark = pytest.mark.filterwarnings("ignore:.*(give only|no name was mined)")

NAMES = {
    "part": ["main valve", "valve", "电池", "crème"],
    "fault": ["is leaking", "valve is", "valve"],
}
FEATURES = [
    {"kind": "lsa"},
    {"kind": "lsa", "components": 2, "weighting": "sqrt", "poolRare": True},
    {"kind": "lsa", "components": "auto", "weighting": "none"},
    {"kind": "eigenwords"},
    {"kind": "eigenwords", "components": "auto", "pooling": "centroid", "poolRare": True},
    {"kind": "lighthouse", "pattern": r"(\d+)"},
    {"kind": "lighthouse", "pattern": r"(\d+)", "components": "auto", "weighting": "sqrt"},
    {"kind": "topics", "components": 4},
    {"kind": "topics", "components": 4, "method": "nmf"},
    {"kind": "entities"},
    {"kind": "entities", "names": NAMES, "patterns": {"code": r"\p{Lu}+-\d*", "money": None}},
]
OTHERS = [
    {"kind": "lsa", "poolRare": True},
    {"kind": "lighthouse", "field": "size", "weighting": "none", "poolRare": True},
    {"kind": "topics", "components": 1},
    {"kind": "topics", "components": 1, "method": "nmf"},
    {"kind": "entities", "mine": True, "maxMined": 1},
    {"kind": "entities", "names": NAMES, "perName": False},
    {"kind": "entities", "patterns": ["quantity", "partNumber"]},
    {"kind": "entities", "patterns": {"maybe": "p*"}},
]
PATTERN_BLOCK = {"stem": "english", "stripAccents": True, "tokenizer": {"pattern": r"[\pL\d-]+"}}


@pytest.mark.parametrize("feature", [*FEATURES, *OTHERS], ids=str)
def test_it_conforms(feature):
    check_feature_kind(feature, fields={"size": [1, None, 5] * 40})


@pytest.mark.parametrize("feature", FEATURES[::2], ids=str)
def test_it_conforms_under_another_tokenizer(feature):
    check_feature_kind(feature, text=PATTERN_BLOCK)


def labelled(features):
    return [{**feature, "label": f"k{at}"} for at, feature in enumerate(features)]


def assert_graph_is_kernel(featurizer, run, rows):
    """Each block to its own scale, since LSA's values are far below 1."""
    kernel, computed = dense(featurizer.transform({"notes": rows})), run(rows)
    start = 0
    for encoding in featurizer.transform_.encodings:
        columns = slice(start, start := start + len(encoding.step.names))
        gap = np.abs(kernel[:, columns] - computed[:, columns])
        scale = np.abs(kernel[:, columns]).max(axis=1, keepdims=True)
        allowed = 0 if encoding.kind == "entities" else 2e-5 * scale + 1e-7
        assert (gap <= allowed).all(), encoding.names[0]
    return computed


@cache
def every_kind():
    featurizer = fit_text(generated_rows(), features=labelled(FEATURES))
    return featurizer, plain_runtime(featurizer.to_model())


PIECES = [
    *" ".join(generated_rows(9)).split(),
    *"  ,.-$%°\n\x1f",
    "Main Valve",
    "VALVE IS",
    "3 ſec",
]
PIECES += ["5 \u212ag", "a@b.co", "www.x.y", "2 May 2020", "1/2/03", "€", "USD", "CRE\u0300ME"]
ROWS = st.lists(st.sampled_from(PIECES) | st.just(" ") | st.text(max_size=4), max_size=25)


@settings(max_examples=120)
@given(st.lists(ROWS.map("".join) | ROWS.map(" ".join), min_size=1, max_size=5))
def test_the_graph_is_the_kernel_on_any_text(rows):
    featurizer, run = every_kind()
    together = assert_graph_is_kernel(featurizer, run, rows)
    assert np.array_equal(run(rows[-1:])[0], together[-1])


@settings(max_examples=40)
@given(st.lists(ROWS.map(" ".join), min_size=1, max_size=6))
def test_any_training_rows_fit_or_are_refused_plainly(rows):
    for feature in FEATURES:
        try:
            featurizer = fit_text(rows, minDocumentCount=1, features=[feature])
        except textop.TextopError:
            continue
        assert np.isfinite(dense(featurizer.transform({"notes": [*rows, "other"]}))).all()


def test_selected_columns_keep_their_names_values_and_words():
    transform = every_kind()[0].transform_
    text = transform.readers["notes"].read(
        textop.open_table({"n": generated_rows(9)}).read({"n": "text"})["n"]
    )
    for encoding in transform.encodings:
        step = encoding.step
        columns = np.arange(len(step.names))[::-3][::-1]
        chosen = step.select(columns)
        assert list(chosen.names) == [step.names[at] for at in columns]
        assert chosen.describe()["topWords"] == [step.describe()["topWords"][at] for at in columns]
        assert np.array_equal(
            dense(chosen.transform(text)), dense(step.transform(text))[:, columns]
        )


@needs_data
def test_the_graph_is_the_kernel_on_real_rows():
    rows = pd.read_csv(DATA / "listings" / "train.csv")["description"].fillna("").tolist()
    featurizer = fit_text(rows[:400], features=labelled(FEATURES))
    assert_graph_is_kernel(featurizer, plain_runtime(featurizer.to_model()), rows[400:600])
