"""Files of every released format version give what they gave then. Their rows are generated."""

from pathlib import Path

import pandas as pd
import pytest

import textop

FOLDERS = sorted((Path(__file__).parent / "released").iterdir())
pytestmark = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


@pytest.mark.parametrize("name", ["model", "clusters"])
def test_scores(folder, name):
    scores = textop.load(folder / f"{name}.onnx").score(folder / "rows.csv")
    expected = pd.read_csv(folder / f"{name}.csv", dtype=scores.dtypes.to_dict())
    pd.testing.assert_frame_equal(scores, expected[scores.columns], rtol=1e-5)


def test_features(folder):
    transform = textop.load(folder / "features.onnx")
    expected = pd.read_csv(folder / "features.csv", index_col="order")
    assert list(transform.feature_names) == list(expected.columns)
    features = transform.transform(folder / "rows.csv").toarray()
    assert features == pytest.approx(expected.to_numpy(), rel=1e-5, abs=1e-6)


def test_the_schema_and_the_metrics_are_whole(folder):
    model = textop.load(folder / "model.onnx")
    assert model.metadata.format_version == int(folder.name)
    assert model.schema == textop.load_schema(folder / "schema.json")
    assert model.metadata.validation["metrics"]["rocAuc"] > 0.7
    assert textop.evaluate(model, folder / "rows.csv")["drift"]["notes"]["trainingShare"] > 0
