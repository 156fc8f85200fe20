"""A user's own pipeline, exported by skl2onnx, keeps textop's features exact."""

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from skl2onnx import to_onnx
from skl2onnx.common.data_types import FloatTensorType, StringTensorType
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import StandardScaler

from tests.support import dense
from textop import Featurizer, TextFeaturizer, TextopError
from textop.testing import ODD_ROWS, generated_rows

ROWS = [*generated_rows(), *(row or "" for row in ODD_ROWS)]
LEAKS = ["leak" in row for row in ROWS]
TABLE = pd.DataFrame(
    {
        "title": ROWS[::-1],
        "notes": ROWS,
        "hours": np.linspace(0, 9, len(ROWS), dtype=np.float32),
        "shift": np.arange(len(ROWS)) % 3,
    }
)


def run(exported, table):
    onnx.checker.check_model(exported)
    session = onnxruntime.InferenceSession(exported.SerializeToString())
    shapes = {given.name: [-1, *given.shape[1:]] for given in session.get_inputs()}
    return session.run(None, {n: table[n].to_numpy().reshape(s) for n, s in shapes.items()})


@pytest.mark.parametrize("shape", [[None], [None, 1]])
def test_counts_are_exact(shape):
    featurizer = TextFeaturizer(max_ngram_size=3).fit(ROWS)
    exported = to_onnx(featurizer, initial_types=[("notes", StringTensorType(shape))])
    for rows in (TABLE, TABLE[:1], TABLE[:0]):
        assert np.array_equal(run(exported, rows)[0], dense(featurizer.transform(rows["notes"])))


def test_a_pipeline_with_two_featurizers_and_a_learner():
    chars = TextFeaturizer(features=[{"kind": "chars"}, {"kind": "tfidf"}])
    pipeline = make_pipeline(
        make_union(TextFeaturizer(stem="english"), chars), LogisticRegression()
    )
    pipeline.fit(ROWS, LEAKS)
    declared = [("notes", StringTensorType([None]))]
    exported = to_onnx(pipeline, initial_types=declared, options={"zipmap": False})
    np.testing.assert_allclose(run(exported, TABLE)[1], pipeline.predict_proba(ROWS), atol=1e-5)


def test_inside_a_column_transformer():
    columns = make_column_transformer(
        (TextFeaturizer(), "notes"), (TextFeaturizer(), ["title"]), (StandardScaler(), ["hours"])
    )
    expected = dense(columns.fit_transform(TABLE))
    np.testing.assert_allclose(run(to_onnx(columns, TABLE[:1]), TABLE)[0], expected, atol=1e-6)


def test_a_whole_table():
    op_types = {"notes": "TEXT", "hours": "CONTINUOUS", "shift": "CATEGORICAL", "title": "TEXT"}
    featurizer = Featurizer([{"fieldName": n, "opType": t} for n, t in op_types.items()]).fit(TABLE)
    exported = to_onnx(featurizer, TABLE[:1])
    assert np.array_equal(run(exported, TABLE)[0], dense(featurizer.transform(TABLE)))


def test_columns_that_a_column_transformer_has_merged():
    featurizer = Featurizer([{"fieldName": name, "opType": "TEXT"} for name in ("notes", "title")])
    columns = make_column_transformer((featurizer, ["title", "notes"])).fit(TABLE)
    exported = to_onnx(columns, TABLE[:1])
    assert np.array_equal(run(exported, TABLE)[0], dense(columns.transform(TABLE)))


def test_mistakes_are_named():
    featurizer = TextFeaturizer().fit(ROWS)
    with pytest.raises(TextopError, match="declare this input as StringTensorType"):
        to_onnx(featurizer, initial_types=[("notes", FloatTensorType([None, 1]))])
    with pytest.raises(TextopError, match="target_opset of 20"):
        to_onnx(featurizer, initial_types=[("notes", StringTensorType([None]))], target_opset=15)
