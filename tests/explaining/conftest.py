import pytest

import textop
from textop import demo


@pytest.fixture(scope="package")
def orders():
    return demo.work_orders(400)


@pytest.fixture(scope="package")
def model(orders):
    return textop.train(orders, demo.GOAL, demo.SCHEMA, learner="linear")


@pytest.fixture
def folder(tmp_path, monkeypatch, model, orders):
    """The working folder, with model.onnx and orders.csv."""
    model.save(tmp_path / "model.onnx")
    orders.head(20).to_csv(tmp_path / "orders.csv", index=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path
