"""Both featurizers as scikit-learn users meet them."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils import estimator_checks

from tests.support import dense, text_schema
from textop import Featurizer, TextFeaturizer, TextopError
from textop.testing import generated_rows

ROWS = generated_rows()
LEAKS = ["leak" in row for row in ROWS]
TABLE = pd.DataFrame({"notes": ROWS, "hours": np.arange(len(ROWS)) / 100})
both = pytest.mark.parametrize(
    ("featurizer", "given"),
    [(TextFeaturizer(), TABLE["notes"]), (Featurizer(text_schema({})), TABLE)],
    ids=["TextFeaturizer", "Featurizer"],
)


# The other checks feed matrices of numbers. The tests below do their work with text.
@pytest.mark.parametrize(
    "check",
    [
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_get_feature_names_out_error",
        "check_get_params_invariance",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_set_params",
        "check_transformers_unfitted",
        "check_valid_tag_types",
    ],
)
@pytest.mark.parametrize("kind", [TextFeaturizer, Featurizer])
def test_estimator_checks(kind, check):
    getattr(estimator_checks, check)(kind.__name__, kind())


@both
def test_fitting_is_repeatable_and_leaves_the_parameters(featurizer, given):
    fitted = clone(featurizer)
    assert fitted.fit(given, LEAKS) is fitted
    assert fitted.get_params() == featurizer.get_params()
    first = fitted.transform(given)
    assert sparse.issparse(first)
    assert first.format == "csr"
    assert np.array_equal(dense(first), dense(fitted.fit_transform(given)))
    assert np.array_equal(dense(first)[::-3], dense(fitted.transform(given[::-3])))


@both
def test_a_pickle_transforms_and_exports_but_holds_no_row(featurizer, given):
    fitted = clone(featurizer).fit(given)
    pickled = pickle.dumps(fitted)
    assert max(ROWS, key=len).encode() not in pickled
    restored = pickle.loads(pickled)
    assert np.array_equal(dense(restored.transform(given)), dense(fitted.transform(given)))
    assert restored.to_model().content == fitted.to_model().content


@both
@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_set_output(featurizer, given, library):
    fitted = clone(featurizer).set_output(transform=library)
    frame = fitted.fit_transform(given[5:])
    assert list(frame.columns) == fitted.get_feature_names_out().tolist()
    assert np.array_equal(frame.to_numpy(), dense(clone(featurizer).fit_transform(given[5:])))
    if library == "pandas":
        assert frame.index.equals(given[5:].index)


@pytest.mark.parametrize("column", ["notes", ["notes"]])
def test_grid_search_over_a_column_transformer(column):
    columns = make_column_transformer((TextFeaturizer(), column), ("passthrough", ["hours"]))
    pipeline = Pipeline([("columns", columns), ("learner", LogisticRegression())])
    grid = {"columns__textfeaturizer__max_vocab_size": np.array([1, 100])}
    search = GridSearchCV(pipeline, grid, cv=3).fit(TABLE, LEAKS)
    assert search.best_params_ == {"columns__textfeaturizer__max_vocab_size": 100}
    assert search.best_score_ > 0.95
    names = search.best_estimator_[0].get_feature_names_out()
    assert "textfeaturizer__counts__leaking" in names


def test_grid_search_over_schemas():
    pipeline = Pipeline([("features", Featurizer()), ("learner", LogisticRegression())])
    schemas = [text_schema({"maxVocabSize": size}) for size in (1, 100)]
    search = GridSearchCV(pipeline, {"features__schema": schemas}, cv=3).fit(TABLE, LEAKS)
    assert search.best_params_["features__schema"] == schemas[1]


@pytest.mark.parametrize(
    "make",
    [
        tuple,
        iter,
        np.array,
        pd.Series,
        pl.Series,
        pa.array,
        lambda rows: pd.Series(rows, dtype=object),
        lambda rows: pd.Series(rows, dtype="category"),
        lambda rows: np.array(rows, object).reshape(-1, 1),
        lambda rows: pd.DataFrame({"a": rows}),
        lambda rows: pl.DataFrame({"a": rows}),
        lambda rows: pa.table({"a": pa.chunked_array([rows[:7], rows[7:]])}),
    ],
)
def test_every_container_gives_what_a_list_does(make):
    expected = dense(TextFeaturizer().fit_transform(ROWS))
    assert np.array_equal(dense(TextFeaturizer().fit_transform(make(ROWS))), expected)


def test_missing_text_is_empty_and_not_the_word_nan():
    featurizer = TextFeaturizer().fit(["nan none", "nan none"])
    assert featurizer.transform([None, np.nan, pd.NA]).nnz == 0


def test_a_dense_block_makes_the_result_dense():
    features = [{"kind": "counts"}, {"kind": "stats"}]
    assert isinstance(TextFeaturizer(features=features).fit_transform(ROWS), np.ndarray)


def test_tfidf_with_its_three_switches_is_scikit_learns():
    switches = {"sublinear": True, "smooth": True, "normalize": True}
    weights = TextFeaturizer(features=[{"kind": "tfidf", **switches}]).fit(ROWS[:80])
    counts = TextFeaturizer().fit(ROWS[:80])
    peer = TfidfTransformer(sublinear_tf=True).fit(counts.transform(ROWS[:80]).astype(float))
    expected = peer.transform(counts.transform(ROWS).astype(float))
    np.testing.assert_allclose(dense(weights.transform(ROWS)), dense(expected), rtol=3e-7)


@pytest.mark.parametrize(
    ("given", "message"), [("one string", "Put it in a list"), (TABLE, "one column")]
)
def test_what_is_not_a_column_is_refused(given, message):
    with pytest.raises(TextopError, match=message):
        TextFeaturizer().fit(given)
