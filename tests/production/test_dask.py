"""Two worker processes on loopback give what one process does."""

import os
import signal
import socket

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, WorkerPlugin

import textop
import textop_dask
from tests.production.conftest import INPUTS
from textop.cli import main
from textop.errors import DataError

pytestmark = [pytest.mark.usefixtures("small_chunks"), pytest.mark.xdist_group("dask")]

KINDS = [{"kind": "tfidf"}, {"kind": "chars"}, {"kind": "lsa", "components": 3}]
RICH = [*INPUTS[:-1], INPUTS[-1] | {"text": {"features": KINDS, "stem": "english"}}]


@pytest.fixture(scope="module")
def client():
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "4s"}),  # to a killed worker
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            # The scheduler answers health checks even with no dashboard.
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=50,
        ) as cluster,
        Client(cluster, timeout=60) as client,
    ):
        yield client


@pytest.fixture
def frame(client, orders):
    return dd.from_pandas(orders, npartitions=6)


@pytest.fixture
def a_worker_dies(client, tmp_path):
    """The first worker to finish three tasks is killed there and then."""
    marker = tmp_path / "killed"

    class Killer(WorkerPlugin):
        finished = 0

        def transition(self, key, start, finish, **_):
            self.finished += (start, finish) == ("executing", "memory")
            if self.finished == 3:
                try:
                    marker.touch(exist_ok=False)
                except FileExistsError:
                    return
                os.kill(os.getpid(), signal.SIGKILL)

    client.wait_for_workers(2)
    client.register_plugin(Killer(), name="killer")
    yield
    assert marker.exists()
    client.wait_for_workers(2)
    client.unregister_worker_plugin("killer")


def run(*arguments):
    with pytest.raises(SystemExit, match="0"):
        main(list(map(str, arguments)))


def test_a_long_identifier_beside_a_missing_one_stays_whole(features, orders):
    rows = orders[:2].assign(serial=pd.array([2**60 + 1, None], "Int64"))
    table = textop_dask.transform(features, dd.from_pandas(rows, npartitions=1), keep=["serial"])
    assert table.compute()["serial"].tolist()[0] == 2**60 + 1


def test_partitions_share_one_decimal_mark(model, orders):
    rows = orders[:4].assign(hours=["4.500", "4.500", "1,5", "4.500"])
    scores = textop_dask.score(model, dd.from_pandas(rows, npartitions=4)).compute()
    expected = model.score(rows.assign(hours=[4500, 4500, 1.5, 4500]))
    assert scores["probability_true"].tolist() == expected["probability_true"].tolist()


def test_partitions_fit_the_same_features(frame, orders):
    fitted, whole = textop_dask.fit(frame, RICH), textop.fit(orders, RICH)
    assert fitted.feature_names == whole.feature_names
    assert np.array_equal(fitted.transform(orders), whole.transform(orders))


def test_empty_partitions_and_a_detected_schema(frame, orders):
    fitted = textop_dask.fit(frame[frame.order > "WO-00110"].repartition(npartitions=6))
    expected = textop.fit(orders[orders.order > "WO-00110"], fitted.schema)
    assert fitted.content == expected.content


def test_partitions_are_scored_and_transformed(frame, orders, model, files, features):
    options = {"keep": ["hours"], "important_fields": 1}
    scores = textop_dask.score(model, frame, **options).compute()
    pd.testing.assert_frame_equal(scores, model.score(orders, **options), check_dtype=False)
    table = textop_dask.transform(files / "features.onnx", frame).compute()
    assert list(table.columns) == ["order", *features.feature_names]
    assert np.array_equal(table.iloc[:, 1:], features.transform(orders))


def test_a_bad_row_is_named_with_its_partition(client, orders, model):
    bad = orders.assign(hours=["x" if at == 302 else "1" for at in range(600)])
    with pytest.raises(DataError, match="Partition 1: hours, row 3:"):
        textop_dask.score(model, dd.from_pandas(bad, npartitions=2)).compute()
    with pytest.raises(DataError, match='no column "hours"'):
        textop_dask.score(model, dd.from_pandas(orders.drop(columns="hours"), npartitions=2))


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("fit orders.csv", "out.onnx"),
        ("score model.onnx orders.csv --keep notes", "out.csv"),
        ("transform features.onnx orders.csv", "out.csv"),
        ("transform features.onnx orders.csv", "out.npz"),
    ],
)
def test_commands_write_the_same_bytes(
    client, files, tmp_path, monkeypatch, capsys, command, output
):
    monkeypatch.chdir(files)
    run(*command.split(), "-o", tmp_path / output)
    expected = (tmp_path / output).read_bytes(), capsys.readouterr()
    before = client.run(lambda dask_worker: dask_worker.state.executed_count)
    run(*command.split(), "-o", tmp_path / output, "--scheduler", client.scheduler.address)
    assert ((tmp_path / output).read_bytes(), capsys.readouterr()) == expected
    assert client.run(lambda dask_worker: dask_worker.state.executed_count) != before


def test_a_fit_of_partitions_outlives_a_worker(frame, orders, features, a_worker_dies):
    assert textop_dask.fit(frame, INPUTS).content == features.content


def test_a_fit_of_a_file_outlives_a_worker(client, files, features, a_worker_dies):
    fitted = textop.fit(files / "orders.csv", INPUTS, scheduler=client.scheduler.address)
    assert fitted.content == features.content


def test_scoring_outlives_a_worker(client, orders, model, a_worker_dies):
    scores, expected = model.score(orders, scheduler=client.scheduler.address), model.score(orders)
    pd.testing.assert_frame_equal(scores, expected)
    assert scores.attrs == expected.attrs


def test_a_scheduler_that_is_not_there(monkeypatch, orders, model):
    monkeypatch.setattr("textop_dask.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as ours, pytest.raises(textop.TextopError, match="Can't reach a Dask"):
        ours.bind(("127.0.0.1", 0))  # held, so that nothing else can be listening on it
        model.score(orders, scheduler=f"127.0.0.1:{ours.getsockname()[1]}")
