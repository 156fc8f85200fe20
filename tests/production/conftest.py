import pytest

import textop
from textop.demo import GOAL, SCHEMA, work_orders

INPUTS = SCHEMA[:-1]


@pytest.fixture(scope="session")
def orders():
    return work_orders(600)


@pytest.fixture(scope="session")
def model(orders):
    return textop.train(orders, GOAL, SCHEMA, learner="linear")


@pytest.fixture(scope="session")
def features(orders):
    return textop.fit(orders, INPUTS)


@pytest.fixture(scope="session")
def sparse_features(orders):
    return textop.fit(orders, INPUTS, sparse=True)


@pytest.fixture(scope="session")
def files(tmp_path_factory, orders, model, features):
    """A folder with orders.csv, model.onnx and features.onnx."""
    folder = tmp_path_factory.mktemp("production")
    orders.to_csv(folder / "orders.csv", index=False)
    model.save(folder / "model.onnx")
    features.save(folder / "features.onnx")
    return folder


@pytest.fixture
def small_chunks(monkeypatch):
    """Chunks of 50 rows, so that small tables take every path that large ones do."""
    monkeypatch.setattr("textop.tables.source.BATCH_ROWS", 50)
    monkeypatch.setattr("textop.transforms.chunked.CHUNK_BYTES", 1)
