import datetime as dt
import json

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from textop.errors import DataError
from textop.tables import open_table, write_table

COLUMNS = {" Notes": ["leak", None], "site": [1.0, 2.0], "done": [True, None], "id": ["07", "08"]}
ROWS = pa.table(COLUMNS).to_pylist()
WANTED = {"id": "raw", "notes": "text", "site": "category", "done": "boolean"}
EXPECTED = {"id": ["07", "08"], "notes": ["leak", None], "site": ["1", "2"], "done": [True, None]}


def check(source):
    assert source.read(WANTED).to_pydict() == EXPECTED
    assert pa.concat_tables(source.batches(WANTED)).to_pydict() == EXPECTED
    assert source.read({}).num_rows == sum(batch.num_rows for batch in source.batches({})) == 2
    with pytest.raises(DataError, match=r'no column "note". Did you mean "Notes"') as raised:
        source.read({"note": "text"})
    assert raised.value.field == "note"


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return path


@pytest.mark.parametrize(
    "table", [COLUMNS, ROWS, pa.table(COLUMNS), pd.DataFrame(COLUMNS), pl.DataFrame(COLUMNS)]
)
def test_tables_in_memory(table):
    source = open_table(table)
    assert open_table(source) is source
    check(source)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".parquet", ".jsonl", ".xlsx"])
def test_files(tmp_path, suffix):
    write_table([pa.table(COLUMNS)], tmp_path / f"table{suffix}")
    check(open_table(tmp_path / f"table{suffix}"))


@pytest.mark.parametrize("suffix", [None, ".csv", ".parquet", ".xlsx"])
def test_no_rows_give_one_empty_batch(tmp_path, suffix):
    table = tmp_path / f"table{suffix}" if suffix else []
    if suffix:
        write_table([pa.table(COLUMNS).slice(0, 0)], table)
    (batch,) = open_table(table).batches(WANTED)
    assert batch.to_pydict() == {name: [] for name in WANTED}


def test_a_canonical_table_is_not_copied():
    wanted = {"text": "text", "site": "category", "hours": "number", "done": "boolean"}
    table = open_table([{"text": "a", "site": "b", "hours": 1, "done": True}]).read(wanted)
    for before, after in zip(table, open_table(table).read(wanted), strict=True):
        assert before.chunk(0).buffers()[-1].address == after.chunk(0).buffers()[-1].address


def test_rows_may_differ_in_their_keys(saved):
    rows = [{"a": 1}, {"A": "x", "b": 2.5}]
    lines = saved("\n\n".join(map(json.dumps, rows)), "rows.jsonl")
    for table in (rows, lines, saved(json.dumps(rows, indent=1), "rows.json")):
        read = open_table(table).read({"a": "category", "b": "number"})
        assert read.to_pydict() == {"a": ["1", "x"], "b": [None, 2.5]}


def test_a_folder_of_parquet_files(tmp_path):
    for site, part, columns in [
        ("a", 2, {"n": [1], "notes": ["x"]}),
        ("a", 10, {"notes": ["y"], "n": [2.5]}),
        ("b%20c", 0, {"n": ["many"], "notes": ["z"]}),
    ]:
        (tmp_path / f"site={site}").mkdir(exist_ok=True)
        pq.write_table(pa.table(columns), tmp_path / f"site={site}" / f"part.{part}.parquet")
    (tmp_path / "_SUCCESS").touch()
    source = open_table(tmp_path)
    assert source.description == "Parquet, 3 files"
    read = source.read({"notes": "text", "site": "category"})
    assert read.to_pydict() == {"notes": ["x", "y", "z"], "site": ["a", "a", "b c"]}
    for read_all in (source.read, lambda wanted: list(source.batches(wanted))):
        with pytest.raises(DataError, match="n, row 3"):
            read_all({"n": "number"})


def test_raw_parquet_columns_keep_their_type(tmp_path):
    table = pa.table({"id": pa.array([7], pa.int16())})
    pq.write_table(table, tmp_path / "table.parquet")
    assert open_table(tmp_path / "table.parquet").read({"id": "raw"}) == table


def test_a_sheet_as_people_keep_it(tmp_path):
    rows = [
        [None, "Repairs"],
        [],
        [None, "id", "day", "hours"],
        [None, 7, dt.date(1970, 1, 2), 1.234],
        [],
        [None, "08", None, "2,5"],
    ]
    source = open_table(workbook(tmp_path / "book.xlsx", About=[["Read me"]], Data=rows))
    read = source.read({"id": "raw", "day": "time", "hours": "number"})
    assert read.to_pydict() == {"id": ["7", "08"], "day": [86_400, None], "hours": [1.234, 2.5]}
    assert source.description == (
        'Excel, sheet "Data", decimal commas; 2 rows above the header skipped; 1 empty row skipped'
    )


def test_merged_cells_and_padded_codes(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:C1", "Repairs")
        sheet.write_row("A2", ["site", "code", "hours"])
        sheet.merge_range("A3:A4", "Dock")
        sheet.write_column("B3", [7, 42], book.add_format({"num_format": "000"}))
        sheet.write_column("C3", [1.5, 2])
    read = open_table(path).read({"site": "category", "code": "raw", "hours": "number"})
    assert read.to_pydict() == {"site": ["Dock"] * 2, "code": ["007", "042"], "hours": [1.5, 2]}


def test_a_formula_that_was_never_computed(tmp_path):
    book = openpyxl.Workbook()
    for row in (["a", "b"], [1, 2], [3, "=A3*2"]):
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(DataError, match="cell B3: the formula has no saved value"):
        open_table(tmp_path / "book.xlsx")


@pytest.mark.parametrize("total", [0, 2, 60])
def test_a_parquet_footer_with_the_wrong_total(tmp_path, total):
    pq.write_table(pa.table({"n": range(37)}), path := tmp_path / "t.parquet", row_group_size=10)
    content, field = path.read_bytes(), b"\x16" + bytes([2 * 37]) + b"\x19"
    assert content.count(field) == 1
    path.write_bytes(content.replace(field, b"\x16" + bytes([2 * total]) + b"\x19"))
    assert open_table(path).read({"n": "number"})["n"].to_pylist() == list(range(37))


def test_a_key_that_nearly_matches_a_field(saved):
    rows = [{"weight": 1, "line1": "a", "line2": "b"}, {"line2": "c", "wieght": 2}]
    for table in (rows, saved("\n".join(map(json.dumps, rows)), "rows.jsonl")):
        assert open_table(table).read({"line1": "text"})["line1"].to_pylist() == ["a", None]
        with pytest.raises(DataError, match=r'weight, row 2: .* "wieght"'):
            open_table(table).read({"weight": "number"})


def test_one_of_several_sheets_must_be_chosen(tmp_path):
    path = workbook(tmp_path / "book.xlsx", Train=[["a"], [1]], Test=[["b"], [2]])
    assert open_table(path, sheet="test").columns == ["b"]
    with pytest.raises(DataError, match=r"Train, Test.*--sheet"):
        open_table(path)
    with pytest.raises(DataError, match='Did you mean "Test"'):
        open_table(path, sheet="tests")


@pytest.mark.parametrize("suffix", [".parquet", ".xlsx", ".jsonl"])
def test_a_truncated_file(tmp_path, suffix):
    path = tmp_path / f"table{suffix}"
    write_table([pa.table(COLUMNS)], path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(DataError, match=path.name):
        open_table(path)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("no such table.csv", "No such file"),
        (5, "Expected a table"),
        (["a"], "Row 1 is a str"),
        ({"a": "text"}, "single row"),
        ({"a": [1], "b": [1, 2]}, "a has 1, b has 2"),
    ],
)
def test_what_is_not_a_table(table, message):
    with pytest.raises(DataError, match=message):
        open_table(table)
