"""`score` and `transform` hold only a few batches, whatever they read and write."""

import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from textop.cli import main
from textop.model.feature_files import write_features
from textop.tables import open_table

pytestmark = pytest.mark.usefixtures("small_chunks")


def run(*arguments):
    with pytest.raises(SystemExit, match="0"):
        main(list(map(str, arguments)))


@pytest.mark.parametrize(("command", "file"), [("score", "model"), ("transform", "features")])
def test_standard_input_and_a_parquet_folder(files, orders, tmp_path, monkeypatch, command, file):
    (folder := tmp_path / "parts").mkdir()
    for part in range(12):
        orders[50 * part : 50 * (part + 1)].to_parquet(folder / f"part-{part}.parquet")
    piped = io.TextIOWrapper(io.BytesIO((files / "orders.csv").read_bytes()))
    monkeypatch.setattr("sys.stdin", piped)
    written = []
    for data in (files / "orders.csv", folder, "-"):
        run(command, files / f"{file}.onnx", data, "-o", tmp_path / "out.parquet")
        written.append(pd.read_parquet(tmp_path / "out.parquet"))
    assert len(written[0]) == 600
    assert written[0].equals(written[1]) and written[0].equals(written[2])


@pytest.mark.parametrize("count", [0, 600])
def test_an_npz_file_is_scipy_s(features, sparse_features, orders, tmp_path, count):
    for fitted in (features, sparse_features):
        assert write_features(fitted, orders[:count], tmp_path / "out.npz", []) == count
        found = sparse.load_npz(tmp_path / "out.npz")
        found.check_format(full_check=True)
        assert np.array_equal(found.toarray(), features.transform(orders[:count]))
    assert [path.name for path in tmp_path.iterdir()] == ["out.npz"]


def test_an_npz_file_is_not_held_in_memory(sparse_features, orders, tmp_path):
    table = open_table(pd.concat([orders] * 80)).read(sparse_features.inputs)
    tracemalloc.start()
    write_features(sparse_features, table, tmp_path / "out.npz", [])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (tmp_path / "out.npz").stat().st_size / 2
