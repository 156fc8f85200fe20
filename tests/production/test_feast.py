"""A local repository, Parquet offline and SQLite online, gives the values that the commands do."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import textop
from tests.support import ROOT
from textop.cli import main
from textop.errors import ModelFileError, SchemaError

feast = pytest.importorskip("feast")

from feast.types import Bool, Float64, Int64, String  # noqa: E402

from textop_feast import computing, feature_view  # noqa: E402

pytestmark = pytest.mark.xdist_group("feast")

ONLINE = """
import json, sys
from feast import FeatureStore
references, keys = json.load(sys.stdin)
print(json.dumps(FeatureStore(".").get_online_features(references, keys).to_dict()))
"""


def python(folder, *arguments, given=None):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, input=given, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def written_by(command, repository, file):
    data, output = repository / "data", repository / "expected.parquet"
    with pytest.raises(SystemExit, match="0"):
        main([command, str(data / file), str(data / "orders.parquet"), "-o", str(output)])
    return pd.read_parquet(output).set_index("order")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The example, once it has run: applied and materialized."""
    folder = tmp_path_factory.mktemp("feast") / "example"
    shutil.copytree(ROOT / "examples" / "feast", folder, ignore=shutil.ignore_patterns("data"))
    assert "Online:" in python(folder, "run.py")
    return folder


@pytest.fixture
def store(tmp_path):
    shutil.copy(ROOT / "examples" / "feast" / "feature_store.yaml", tmp_path)
    (tmp_path / "data").mkdir()
    return feast.FeatureStore(str(tmp_path))


def request(**types):
    fields = [feast.Field(name=name, dtype=dtype) for name, dtype in types.items()]
    return feast.RequestSource(name="given", schema=fields)


def on_request(store, view, rows):
    """What the view gives for rows that come with the request, read back from the registry."""
    store.apply([view])
    references = [f"{view.name}:{feature.name}" for feature in view.features]
    return feast.FeatureStore(str(store.repo_path)).get_online_features(references, rows).to_dict()


ORDER = {"machine": String, "hours": Float64, "notes": String}
ROWS = [{"machine": "loader", "hours": 900.0, "notes": "Hydraulic leak at main pump"}]


def test_offline_online_and_the_commands_agree(repository):
    features = written_by("transform", repository, "features.onnx")
    features = features.rename(columns={"hours": "hours__value"})
    scores = written_by("score", repository, "model.onnx")
    expected = features.join(scores)
    references = [f"order_features:{name}" for name in features]
    references += [f"order_risk:{name}" for name in scores]
    assert features["hours__missing"].any()

    keys = pd.DataFrame({"order": expected.index, "event_timestamp": pd.Timestamp.now("UTC")})
    offline = feast.FeatureStore(str(repository)).get_historical_features(keys, references).to_df()
    given = json.dumps([references, keys[["order"]].to_dict("records")])
    online = pd.DataFrame(json.loads(python(repository, "-c", ONLINE, given=given)))
    for found in (offline, online):
        found = found.set_index("order").loc[expected.index, expected.columns]
        pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_exact=True)


def test_the_feast_command_applies_the_example(repository):
    assert "order_risk" not in python(repository, "-m", "feast.cli.cli", "apply")  # no change


def test_a_replaced_file_is_refused_until_it_is_applied(store, tmp_path, orders, model, features):
    model.save(path := tmp_path / "risk.onnx")
    pinned = feature_view(path, request(**ORDER))
    before = on_request(store, pinned, ROWS)["probability_true"]
    assert before == model.score(ROWS)["probability_true"].tolist()

    other = textop.train(orders[:200], "costly", model.schema, learner="linear")
    other.save(path)
    assert on_request(store, pinned, ROWS)["probability_true"] == before  # it is in memory
    computing._pinned.cache_clear()
    with pytest.raises(ModelFileError, match="not the file that the feature view is pinned to"):
        store.get_online_features(["risk:probability_true"], ROWS)
    with pytest.raises(ModelFileError, match="pinned"):
        feature_view(path, request(**ORDER), sha256=pinned.tags["textop_sha256"])
    after = on_request(store, feature_view(path, request(**ORDER)), ROWS)["probability_true"]
    assert after == other.score(ROWS)["probability_true"].tolist() != before


def test_a_vector_from_a_file_that_has_moved(store, tmp_path, monkeypatch, sparse_features):
    sparse_features.save(path := tmp_path / "it's {odd}.onnx")
    view = feature_view(path, request(**ORDER), as_vector=True)
    path.rename(tmp_path / "data" / path.name)
    monkeypatch.setenv("TEXTOP_MODELS", str(tmp_path / "data"))
    found = on_request(store, view, ROWS)["features"]
    assert np.array_equal(found, sparse_features.transform(ROWS).toarray())


def test_colons_and_other_types(store, tmp_path):
    table = {"log: text": ["at 9:30", "at 9:30 ok"], "bay": [1, 2], "late": [True, False]}
    op_types = zip(table, ["TEXT", "CATEGORICAL", "BOOLEAN"], strict=True)
    fitted = textop.fit(table, [{"fieldName": name, "opType": kind} for name, kind in op_types])
    fitted.save(path := tmp_path / "log.onnx")
    source = request(text=String, Bay=Int64, late=Bool)
    view = feature_view(path, source, inputs={"log: text": "text"})
    found = on_request(store, view, [{"text": "9:30 9:30", "Bay": 2, "late": True}])
    assert {feature.name: found[feature.name] for feature in view.features} == {
        "log%3A text__counts__9%3A30": [2],
        "bay__is__1": [0],
        "bay__is__2": [1],
        "late__value": [1],
    }


@pytest.mark.parametrize(
    ("types", "message"),
    [
        ({"machine": String, "hours": Float64, "note": String}, 'Did you mean "note"'),
        (ORDER | {"hours": String}, "Store it as Float64"),
    ],
)
def test_sources_that_do_not_fit_are_refused(files, types, message):
    with pytest.raises(SchemaError, match=message):
        feature_view(files / "model.onnx", request(**types))


def test_an_unknown_entity_has_no_result(repository):
    references = [
        "order_risk:prediction",
        "order_risk:probability_true",
        "order_features:hours__value",
    ]
    given = json.dumps([references, [{"order": "WO-00001"}, {"order": "nobody"}]])
    online = json.loads(python(repository, "-c", ONLINE, given=given))
    for name in ("prediction", "probability_true", "hours__value"):
        assert [value is None for value in online[name]] == [False, True]


def test_a_column_with_the_name_of_an_input_is_never_scored(repository):
    store, wanted = feast.FeatureStore(str(repository)), ["order_risk:probability_true"]
    keys = pd.DataFrame({"order": ["WO-00001"], "event_timestamp": pd.Timestamp.now("UTC")})
    expected = store.get_historical_features(keys, wanted).to_df()["probability_true"][0]
    with pytest.raises(textop.TextopError, match=r"hours: .* full_feature_names"):
        store.get_historical_features(keys.assign(hours=1e6), wanted).to_df()
    found = store.get_historical_features(keys.assign(hours=1e6), wanted, full_feature_names=True)
    assert found.to_df()["order_risk__probability_true"][0] == expected
