import csv
import errno
import subprocess
import sys
import zipfile

import pyarrow as pa
import pytest

from textop.common.outputs import printable, refuse_overwrite, replacing
from textop.errors import DataError, TextopError
from textop.tables import open_table, write_table

SUFFIXES = [".csv", ".tsv", ".parquet", ".jsonl", ".xlsx"]
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_batches_come_back_as_one_table(tmp_path, suffix):
    table = pa.table(
        {
            "a, b": ['say "hi",\tthen\ngo', "é", "<r>&</r>"],
            "p": [-0.25, None, 1e-9],
            "id": [2**62 + 1, -1, 0],
        }
    )
    write_table([table.slice(0, 0), table.slice(0, 1), table.slice(1)], tmp_path / f"t{suffix}")
    read = open_table(tmp_path / f"t{suffix}").read({"a, b": "text", "p": "number", "id": "text"})
    assert read.to_pydict() == table.to_pydict() | {"id": [str(2**62 + 1), "-1", "0"]}


def test_a_missing_value_alone_in_its_row_is_still_a_row(tmp_path):
    write_table([pa.table({"a": ["x", None]})], tmp_path / "t.csv")
    assert open_table(tmp_path / "t.csv").read({}).num_rows == 2


def test_csv_text_cannot_run_as_a_formula(tmp_path):
    write_table([pa.table({"=x": [*FORMULAS, "-5", "-1.5e3", "a-b"]})], tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="") as file:
        cells = [cell for (cell,) in csv.reader(file)]
    assert cells == ["'" + cell for cell in ["=x", *FORMULAS]] + ["-5", "-1.5e3", "a-b"]


def test_excel_text_cannot_run_as_a_formula(tmp_path):
    cells = [*FORMULAS, "{=1}"]
    write_table([pa.table({"=x": cells})], tmp_path / "t.xlsx")
    with zipfile.ZipFile(tmp_path / "t.xlsx") as book:
        assert b"<f" not in book.read("xl/worksheets/sheet1.xml")
    assert open_table(tmp_path / "t.xlsx").read({"=x": "text"})["=x"].to_pylist() == cells


def test_excel_does_not_cut_a_long_text(tmp_path):
    with pytest.raises(TextopError, match="Row 1 doesn't fit"):
        write_table([pa.table({"a": ["x" * 40_000]})], tmp_path / "t.xlsx")


def test_no_escape_code_is_printed(capsys):
    write_table([pa.table({"a": ["\x1b[2Jé"], "b": [True]})], None)
    assert capsys.readouterr().out == "a,b\n\\x1b[2Jé,true\n"
    assert printable("a\rb\r\n\x9b\u202e\t") == "a\\rb\r\n\\x9b\\u202e\t"


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    ("error", "message"),
    [(DataError("bad row"), "bad row"), (OSError(errno.ENOSPC, ""), "Free some space")],
)
def test_a_failure_leaves_the_previous_file(saved, suffix, error, message):
    def batches():
        yield pa.table({"a": [1]})
        raise error

    path = saved("before", f"t{suffix}")
    with pytest.raises(TextopError, match=message):
        write_table(batches(), path)
    assert path.read_text() == "before"
    assert list(path.parent.iterdir()) == [path]


def test_a_killed_process_leaves_the_previous_file(saved):
    path = saved("before")
    script = (
        "import os, sys; from textop.common.outputs import replacing\n"
        "with replacing(sys.argv[1]) as draft: draft.write_text('half'); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 9
    assert path.read_text() == "before"


def test_replacing_keeps_links_and_permissions(saved, tmp_path):
    path, link = saved("before"), tmp_path / "link.csv"
    path.chmod(0o600)
    link.symlink_to(path)
    with replacing(link) as draft:
        draft.write_text("after")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("after", 0o600)


@pytest.mark.parametrize(
    ("name", "message"),
    [("none/t.csv", "Create the folder"), ("t.doc", r"\.parquet"), ("folder.csv", "is a folder")],
)
def test_places_that_cannot_be_written(tmp_path, name, message):
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(TextopError, match=message):
        write_table([], tmp_path / name)


def test_an_output_may_not_be_an_input(saved, tmp_path):
    path = saved("a")
    (tmp_path / "link.csv").symlink_to(path)
    refuse_overwrite(tmp_path / "new.csv", path, tmp_path, None, "-", {"a": [1]})
    with pytest.raises(TextopError, match="also an input"):
        refuse_overwrite(tmp_path / "link.csv", None, path)
    with pytest.raises(TextopError, match="input folder"):
        refuse_overwrite(tmp_path / "scores.parquet", tmp_path)
