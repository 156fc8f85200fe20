"""One decimal mark, unit and date order for a field, whatever the batches and the way in."""

import pandas as pd
import pyarrow as pa
import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

import textop
from textop.errors import DataError
from textop.serving import create_app
from textop.tables import open_table

MANY = 150_000  # rows of these files, which are then several batches


def numbers(table, *others, **options):
    wanted = dict.fromkeys(["n", *others], "number")
    return pa.concat_tables(open_table(table, **options).batches(wanted))["n"].to_pylist()


def test_another_number_field_settles_the_mark_and_an_ignored_one_does_not(saved):
    path = saved('n,other\n2.345,"3,4"\n')
    assert numbers(path, "other") == [2345]
    assert numbers(path) == [2.345]


def test_the_last_cell_settles_the_first_batch(saved):
    path = saved("n,padding\n" + "2.345,pump and hose\n" * MANY + '"1,5",x\n')
    assert set(numbers(path)) == {2345, 1.5}


def test_the_last_date_settles_the_first_batch(saved):
    path = saved("t,padding\n" + "01/02/1970,pump and hose\n" * MANY + "01/13/1970,x\n")
    assert next(open_table(path).batches({"t": "time"}))["t"][0].as_py() == 86_400


@pytest.mark.parametrize(
    ("first", "last", "message"),
    [("2.5", '"1,5"', "decimal mark"), ('"1,5"', "2.5", "decimal mark"), ("5 kg", "5 lb", "unit")],
)
def test_a_cell_that_contradicts_its_field_is_named(saved, first, last, message):
    path = saved(f"n,padding\n{first},x\n" + "7,pump and hose\n" * MANY + f"{last},x\n")
    with pytest.raises(DataError, match=f"n, row {MANY + 2:,}: .*{message}"):
        numbers(path)


def test_units_errors_and_wide_digits():
    cells = ["4500 kg", "1,200.5KG", "12", "１２．５ｋｇ", "#DIV/0!", "Unknown", "#WERT!"]
    assert numbers({"n": cells}) == [4500, 1200.5, 12, 12.5, None, None, None]
    assert numbers({"n": ["AUD 5", "-AUD 2.50"]}) == [5, -2.5]
    assert numbers({"n": ["1 hour", "2 Hours"]}) == [1, 2]
    with pytest.raises(DataError, match=r"row 2: .* abbreviated"):
        numbers({"n": ["500", "5k"]})


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1), st.sampled_from(["", " kg", " €"]))
def test_either_way_of_writing_gives_the_numbers(cents, unit):
    english = [f"{amount / 100:,.2f}{unit}" for amount in cents]
    german = [cell.translate(str.maketrans(".,", ",.")) for cell in english]
    assert numbers({"n": english}) == numbers({"n": german}) == [amount / 100 for amount in cents]


@pytest.mark.parametrize(
    "cell",
    ["1970-01-02 00:00 EST", "Fri Jan 02 00:00:00 AEST 1970", "2 Jan 1970 00:00 Europe/Rome"],
)
def test_the_name_of_a_zone_is_passed_over(cell):
    assert open_table({"t": [cell]}).read({"t": "time"})["t"].to_pylist() == [86_400]


def test_a_model_remembers_its_notation(saved, tmp_path):
    rows = "".join(f"{n}.000,5 kg;{n}\n" for n in range(1, 40))
    textop.train(saved(f"n;y\n{rows}"), "y", learner="linear").save(tmp_path / "model.onnx")
    model = textop.load(tmp_path / "model.onnx")
    expected = model.score({"n": [4500]})["prediction"][0]
    for table in ([{"n": "4.500"}], pd.DataFrame({"n": ["4.500 KG"]}), saved("n;x\n4.500;a\n")):
        assert model.score(table)["prediction"][0] == expected
    answer = TestClient(create_app(model)).post("/score", json={"rows": [{"n": "4.500"}]})
    assert answer.json()["rows"][0]["prediction"] == expected
    assert model.score({"n": ["4500.0"]})["prediction"][0] == expected
    with pytest.raises(DataError, match=r'"4 lb" is not in the field\'s unit, "kg"'):
        model.score({"n": ["4 lb"]})
    with pytest.raises(DataError, match="--decimal"):  # commas part the cells, so it may be 4.5
        model.score(saved("n,x\n4.500,a\n"))
