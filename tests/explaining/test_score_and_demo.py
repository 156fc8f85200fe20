import io

import numpy as np
import pandas as pd
import pytest

import textop
from textop import demo

DEMO_FILES = ["model.onnx", "new_orders.csv", "schema.json", "workorders.csv"]


def test_score_prints_what_python_gives(folder, run, model):
    code, out, _ = run(
        "score", "model.onnx", "orders.csv", "--keep", "notes", "--important-fields", 2
    )
    printed = pd.read_csv(io.StringIO(out), dtype={f"important_{n}_value": str for n in (1, 2)})
    expected = model.score("orders.csv", keep=["notes"], important_fields=2)
    assert code == 0
    assert list(printed)[:5] == [
        "order",
        "notes",
        "prediction",
        "probability_false",
        "probability_true",
    ]
    pd.testing.assert_frame_equal(printed, expected, check_dtype=False)


def test_score_writes_a_file_that_plain_onnx_runtime_agrees_with(folder, run, orders):
    code, out, err = run("score", "model.onnx", "orders.csv", "-o", "scores.parquet")
    assert (code, out) == (0, "")
    assert "Wrote 20 rows to scores.parquet" in err
    plain = demo.plain_probabilities(folder / "model.onnx", orders.head(20))
    np.testing.assert_array_equal(pd.read_parquet("scores.parquet")["probability_true"], plain)


def test_a_table_without_rows_gives_the_header(folder, run):
    (folder / "none.csv").write_text("notes,hours,machine\n")
    code, out, _ = run("score", "model.onnx", "none.csv")
    assert (code, out.strip()) == (0, "prediction,probability_false,probability_true")


def test_an_important_value_is_no_formula(folder, run):
    (folder / "odd.csv").write_text("notes,hours,machine\n=seized=,1,=1+1\nseized,-5,loader\n")
    code, out, _ = run("score", "model.onnx", "odd.csv", "--important-fields", 3, "--keep", "notes")
    assert code == 0
    assert not any(cell.startswith("=") for line in out.splitlines() for cell in line.split(","))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["model.onnx", "bad.csv"], 'hours, row 2: "many"'),
        (["model.onnx", "orders.csv", "--keep", "note"], '"notes"'),
        (["model.onnx", "orders.csv", "--important-fields", 1000], "1 to 100"),
        (["orders.csv", "orders.csv"], "not an ONNX model"),
        (["features.onnx", "orders.csv"], "is a transform"),
    ],
)
def test_a_mistake_gives_one_message_and_no_output(folder, run, orders, arguments, message):
    (folder / "bad.csv").write_text("notes,hours,machine\nleak,1,loader\nleak,many,loader\n")
    textop.Featurizer(demo.SCHEMA[1:3]).fit(orders).save("features.onnx")
    code, out, err = run("score", *arguments, "-o", "scores.csv")
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert not (folder / "scores.csv").exists()


def test_the_demo_agrees_and_leaves_nothing(tmp_path, monkeypatch, run):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    code, out, _ = run("demo")
    assert code == 0
    assert "The two agree on all 200 rows" in out
    assert not list(tmp_path.iterdir())


def test_the_demo_keeps_its_files_and_spares_those_of_others(tmp_path, run):
    folder = tmp_path / "new" / "demo"
    assert run("demo", "--folder", folder)[0] == 0
    assert sorted(file.name for file in folder.iterdir()) == DEMO_FILES
    assert run("demo", "--folder", folder)[0] == 0

    (folder / "model.onnx").unlink()
    (folder / "schema.json").write_text("mine")
    code, _, err = run("demo", "--folder", folder)
    assert code == 2
    assert "schema.json exists" in err
    assert (folder / "schema.json").read_text() == "mine"
    assert not (folder / "model.onnx").exists()
