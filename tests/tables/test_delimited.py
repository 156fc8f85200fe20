import csv
import gzip
import io
import sys
import warnings
import zipfile
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textop.errors import DataError, TextopWarning
from textop.tables import open_table

CLEAN = 'id,hours,notes\n007,1.5,"café, ""hot""\nagain"\n008,,NA\n009,1200,won’t start\n'
WANTED = {"id": "raw", "hours": "number", "notes": "text"}
EXPECTED = {
    "id": ["007", "008", "009"],
    "hours": [1.5, None, 1200],
    "notes": ['café, "hot"\nagain', "NA", "won’t start"],
}
GERMAN = 'id;hours;notes\n007;1,5;"café, ""hot""\nagain"\n008;;NA\n009;1.200;won’t start\n'
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def texts(path, **options):
    source = open_table(path, **options)
    return source.read(dict.fromkeys(source.columns, "text")).to_pydict()


@pytest.mark.parametrize(
    ("content", "encoding", "description"),
    [
        (CLEAN, "utf-8", "CSV, UTF-8"),
        (CLEAN, "utf-8-sig", "CSV, UTF-8"),
        (CLEAN, "utf-16", "CSV, UTF-16"),
        (CLEAN, "utf-16-le", "CSV, UTF-16-LE"),
        (GERMAN, "utf-8", "CSV, UTF-8, semicolons, decimal commas"),
        (GERMAN.replace(";", "\t"), "utf-8", "TSV, UTF-8, decimal commas"),
        (CLEAN.rstrip(), "utf-8", "CSV, UTF-8"),
        (CLEAN.replace("id,hours,notes", " ID ,Hours, NOTES"), "utf-8", "CSV, UTF-8"),
        (CLEAN.replace("008", "\n,,\n008") + "\n", "utf-8", "CSV, UTF-8; 2 empty rows skipped"),
        ("Répairs\n\n" + CLEAN, "utf-8-sig", "CSV, UTF-8; 2 rows above the header skipped"),
        ("Repairs,,\n" + CLEAN, "utf-8", "CSV, UTF-8; 1 row above the header skipped"),
        (
            "sep=;\n" + GERMAN,
            "utf-8",
            "CSV, UTF-8, semicolons, decimal commas; 1 row above the header skipped",
        ),
    ],
)
def test_a_file_as_people_save_it(saved, content, encoding, description):
    source = open_table(saved(content, encoding=encoding))
    assert source.read(WANTED).to_pydict() == EXPECTED
    assert source.description == description


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        ("Kühlerschlauch geplatzt, größer als 20°C – “heiß”", "cp1252"),
        ("výměna čerpadla, těsnění netěsní a řemen je prasklý", "cp1250"),
        ("fuite à la pompe, joint remplacé près du réservoir", "mac_roman"),
        ("насос течёт, замена уплотнения", "koi8_r"),
        ("насос течёт, замена уплотнения", "cp1251"),
        ("ポンプから油が漏れている", "cp932"),
        ("水泵漏油，更换密封件，没有发现故障", "gb18030"),
        ("水泵漏油，更換密封件，沒有發現故障", "big5"),
        ("펌프에서 기름이 새고 있어서 부품을 교체했다", "cp949"),
        ("η αντλία έχει διαρροή και το λάδι είναι χαμηλό", "cp1253"),
    ],
)
def test_code_pages(saved, word, encoding):
    path = saved(f'a,b\n1,"{word}"\n', encoding=encoding)
    assert texts(path)["b"] == texts(path, encoding=encoding)["b"] == [word]
    assert word.encode(open_table(path).description.removeprefix("CSV, ")) == word.encode(encoding)


def test_an_accent_after_megabytes_of_ascii(saved):
    path = saved("a\n" + "plain words\n" * 200_000 + "won’t – café\n", encoding="cp1252")
    assert texts(path)["a"][-1] == "won’t – café"


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ('a\nx; y\n\n""\nz\n', {}, {"a": ["x; y", None, None, "z"]}),
        ("a\nx, y\nz\nu, v, w\n", {}, {"a": ["x, y", "z", "u, v, w"]}),
        (",a\n0,x\n1,y\n", {}, {"column 1": ["0", "1"], "a": ["x", "y"]}),
        ("a,b\nx,\ny,\n", {}, {"a": ["x", "y"], "b": [None, None]}),
        ("a,b\n1,2,\n3,4,\n", {}, {"a": ["1", "3"], "b": ["2", "4"]}),
        ('a, b\n1, "x, y"\n', {}, {"a": ["1"], "b": ["x, y"]}),
        ('a,b\n1,2" hose\n3,x\n', {}, {"a": ["1", "3"], "b": ['2" hose', "x"]}),
        ("a,b\n1,x;y;z\n2,u;v;w\n", {}, {"a": ["1", "2"], "b": ["x;y;z", "u;v;w"]}),
        ("a;b, c\n1;2,5\n2;3,5\n", {}, {"a": ["1", "2"], "b, c": ["2,5", "3,5"]}),
        ("a,b", {}, {"a": [], "b": []}),
        ('a\tb\n1\t"big" pump\n', {"quotes": "none"}, {"a": ["1"], "b": ['"big" pump']}),
        ('a,b\n1,"\\"big\\""\n', {"quotes": "backslash"}, {"a": ["1"], "b": ['"big"']}),
        ("a:b\n1:2\n", {"delimiter": ":"}, {"a": ["1"], "b": ["2"]}),
        ("x,y\na,b\n1,2\n", {"header_row": 2}, {"a": ["1"], "b": ["2"]}),
    ],
)
def test_layouts(saved, content, options, expected):
    assert texts(saved(content), **options) == expected


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("a,b\n1,x\n2,x, y\n3,z\n", {}, "row 2 .* has 3 cells for 2 columns"),
        ('a,b\n1,x\n2,"open\n3,y\n', {}, "row 2: .* --quotes"),
        ('a,b\n1,"open\n2,y\n3,"open\n4,z\n', {}, "row 1: .* --quotes"),
        ("a,a\n1,2\n", {}, '2 columns called "a"'),
        ("a\n" + "café été\n" * 30_000 + "\udce9\n", {}, "not all text in utf-8.* --encoding"),
        ("a\nb\n", {"encoding": "klingon"}, "no encoding"),
        ("a\nb\n", {"delimiter": "::"}, "--delimiter"),
        ("a\nb\n", {"header_row": 9}, "--header-row"),
        ("a\nb\n", {"decimal": "x"}, "--decimal"),
    ],
)
def test_what_cannot_be_read_says_why(saved, content, options, message):
    with pytest.raises(DataError, match=message):
        texts(saved(content), **options)


def test_a_short_row_is_kept_and_pointed_out(saved):
    with pytest.warns(TextopWarning, match="row 2 .* missing"):
        assert texts(saved("a,b\n1,2\n3\n4,5\n"))["b"] == ["2", None, "5"]


def test_a_doubtful_mark_needs_the_option(saved):
    path = saved("a;b\nx;1.234\n")
    with pytest.raises(DataError, match="--decimal"):
        open_table(path).read({"b": "number"})
    for decimal, number in {".": 1.234, ",": 1234}.items():
        assert open_table(path, decimal=decimal).read({"b": "number"})["b"][0].as_py() == number


def test_pandas_gives_the_same_categories(saved):
    path = saved("a,b,c,d\n1,True,x ,1.5\n,FALSE,y,2.0\n3.0,,,3\n")
    wanted = dict.fromkeys("abcd", "category")
    assert open_table(path).read(wanted) == open_table(pd.read_csv(path)).read(wanted)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_rows_keep_their_numbers_across_batches(saved, line_end):
    rows = [f'{n},"{"words " * 20}\nmore"' for n in range(1, 40_001)]
    source = open_table(saved(line_end.join(["n,notes", "", *rows, "many,x", ""])))
    batches = list(source.batches({"n": "raw"}))
    assert len(batches) > 2
    assert pa.concat_tables(batches)["n"].to_pylist() == [*map(str, range(1, 40_001)), "many"]
    with pytest.raises(DataError, match="n, row 40,001"):
        list(source.batches({"n": "number"}))


@pytest.mark.parametrize("rows_before", [0, 300_000])
def test_a_cell_of_many_megabytes(saved, rows_before):
    cell = "long, long\n" * 800_000
    read = texts(saved("a,b\n" + "1,short\n" * rows_before + f'2,"{cell}"\n3,end\n'))
    assert read["b"] == ["short"] * rows_before + [cell, "end"]


def test_standard_input_can_be_read_twice(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(GERMAN.encode("utf-16"))))
    source = open_table("-")
    assert source.read(WANTED).to_pydict() == source.read(WANTED).to_pydict() == EXPECTED


@pytest.mark.parametrize("name", ["table.csv.gz", "TABLE.CSV.GZ", "table.zip", "TABLE.ZIP"])
def test_a_compressed_file(saved, name):
    path = saved(gzip.compress(CLEAN.encode()), name)
    if name.lower().endswith("zip"):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("export/table.csv", CLEAN)
            archive.writestr("__MACOSX/export/._table.csv", "")
    assert open_table(path).read(WANTED).to_pydict() == EXPECTED


@pytest.mark.parametrize("delimiter", ",;\t")
def test_stray_quotes_that_swallow_rows(saved, delimiter):
    lines = ["id,site,notes", "A1,Dock,ok", 'A2,Dock,"hose worn', "A3,Yard,seal", 'A4,Yard,bolt 5"']
    path = saved("\n".join(lines).replace(",", delimiter))
    with pytest.raises(DataError, match=r"row 2: .* --quotes"):
        texts(path)
    assert len(texts(path, quotes="none")["id"]) == 4
    assert len(texts(path, quotes="double")["id"]) == 2


def test_prose_of_several_lines_is_one_cell(saved):
    path = saved('id,notes\n1,"Hello\nthanks, Bob"\n2,ok\n')
    assert texts(path)["notes"] == ["Hello\nthanks, Bob", "ok"]
    assert texts(saved('id,notes,by\n1,"Hi,\nfix it, thanks",\n2,ok,\n'))["id"] == ["1", "2"]


@quick
@given(
    rows=st.lists(st.lists(st.text('ab1,;"\t\n\r é', max_size=6), min_size=2, max_size=2)),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_wrote_comes_back(tmp_path_factory, rows, delimiter, quoting):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter, quoting=quoting)
        writer.writerows([["id", "x", "y"], *(["r", *row] for row in rows)])
    read = texts(path, all_rows=True)
    assert [[x or "", y or ""] for x, y in zip(read["x"], read["y"], strict=True)] == rows


@quick
@given(st.binary(max_size=30) | st.text('a1,;"\\\t\n\r\0 {}[]:\ufeff').map(str.encode))
def test_any_bytes_are_read_or_raise_a_data_error(tmp_path_factory, content):
    for suffix in (".csv", ".jsonl", ".xlsx", ".parquet", ".gz", ".zip"):
        path = tmp_path_factory.getbasetemp() / f"any{suffix}"
        path.write_bytes(content)
        with suppress(DataError), warnings.catch_warnings(action="ignore"):
            texts(path)
