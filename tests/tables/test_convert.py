import datetime as dt
import decimal
from contextlib import suppress

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textop.errors import DataError
from textop.tables import convert, open_table

JANUARY_31 = dt.datetime(2024, 1, 31, tzinfo=dt.UTC).timestamp()
TYPES = {
    "text": pa.large_string(),
    "category": pa.large_string(),
    "number": pa.float64(),
    "boolean": pa.bool_(),
    "time": pa.float64(),
}


def read(column, value_type):
    converted = convert(column, value_type, "field")
    assert converted.type == TYPES[value_type]
    return converted.to_pylist()


@pytest.mark.parametrize("value_type", ["text", "category"])
@pytest.mark.parametrize(
    "column",
    [
        ["a", None],
        ("a", float("nan")),
        ["a", pd.NA],
        [b"a", None],
        np.array(["a", None]),
        np.array([["a"], [None]]),
        pd.Series(["a", None]),
        pd.Series(["a", np.nan], dtype=object, index=[7, 3]),
        pd.Series(["a", None], dtype="string"),
        pd.Series(["a", None], dtype="category"),
        pd.DataFrame({"x": ["a", None]}),
        pl.Series(["a", None]),
        pl.Series(["a", None], dtype=pl.Categorical),
        pl.DataFrame({"x": ["a", None]}),
        pa.array(["a", None], pa.string_view()),
        pa.table({"x": ["a", None]}),
    ],
)
def test_every_container_gives_the_same_column(column, value_type):
    assert read(column, value_type) == ["a", None]


@pytest.mark.parametrize("value_type", TYPES)
@pytest.mark.parametrize("column", [[], [None], [np.nan], pd.Series([pd.NaT]), pa.nulls(2)])
def test_columns_without_values(column, value_type):
    assert read(column, value_type) == [None] * len(column)


def test_text_stays_as_written():
    cells = [" NA ", "None", 1.0, True, "a\0b", "cut \ud83d"]
    assert read(cells, "text") == [" NA ", "None", "1", "true", "a\0b", "cut \ufffd"]


def test_categories():
    cells = [" a ", "", "NA", "007", "1.0", 1.0, 2.5, "TRUE", False, "e\u0301"]
    expected = ["a", None, "NA", "007", "1", "1", "2.5", "true", "false", "é"]
    assert read(cells, "category") == expected


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.5", " 2 ", "1e3", "+4", ".5"], [1.5, 2, 1000, 4, 0.5]),
        (["NA", "n/a", "", "nan", "-"], [None] * 5),
        (["1,234", "1,234.5", "12,34,567"], [1234, 1234.5, 1234567]),
        (["1.234", "1.234,5", "0,125"], [1234, 1234.5, 0.125]),
        (["1\u202f234,5", "1'234"], [1234.5, 1234]),
        (["$5", "-$5", "(5)", "5-", "−5", "5 $", "50%"], [5, -5, -5, -5, -5, 5, 0.5]),
        ([1.234, "1,5", 2], [1.234, 1.5, 2]),
        ([-0.1, "1.234", "1,5"], [-0.1, 1234, 1.5]),
        ([True, False], [1, 0]),
        ([decimal.Decimal("1.250"), None], [1.25, None]),
        ([10**30, 1], [1e30, 1]),
    ],
)
def test_numbers(cells, numbers):
    assert read(cells, "number") == numbers


def test_booleans():
    assert read(["yes", "Y", "TRUE", "1.0", 1, True], "boolean") == [True] * 6
    assert read(["No", "n", " false", "0", 0.0, "NA"], "boolean") == [False] * 5 + [None]


@pytest.mark.parametrize(
    "cell",
    [
        *["2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.1.2024", "31-01-2024 00:00"],
        *["31 Jan 2024", "31-Jan-24", "January 31st, 2024", "Wed, 31 Jan 2024 00:00:00 GMT"],
        *["2024-01-31T01:00:00+01:00", "2024-01-31T00:00:00Z", "1/31/2024 12:00:00 AM"],
        *[dt.date(2024, 1, 31), pd.Timestamp("2024-01-31"), np.datetime64("2024-01-31")],
        str(JANUARY_31),
    ],
)
def test_times(cell):
    assert read([cell, None], "time") == [JANUARY_31, None]


def test_one_date_settles_the_order_of_the_others():
    assert read(["01/02/2024", "31/01/2024"], "time") == [JANUARY_31 + 86_400, JANUARY_31]
    settled = open_table({"t": ["02/01/2024"]}, date_order="mdy").read({"t": "time"})
    assert settled["t"].to_pylist() == [JANUARY_31 + 86_400]


@pytest.mark.parametrize(
    ("cells", "value_type", "message"),
    [
        (["1", "many"], "number", '"many" is not a number'),
        (["1", "1.2.3"], "number", "is not a number"),
        (["1", "1,234"], "number", "--decimal"),
        ([1, float("inf")], "number", "too large"),
        (["1", "-1e39"], "number", "too large"),
        ([None, dt.date(2024, 1, 1)], "number", "is a time"),
        (["yes", "maybe"], "boolean", '"maybe" is not true or false'),
        ([1, 2], "boolean", "is not true or false"),
        (["2024-01-31", "now"], "time", "is not a date"),
        (["31/01/2024", "01/31/2024"], "time", "is not a date"),
        (["01/01/2024", "01/02/2024"], "time", "--date-order"),
        (["a", ["b"]], "text", "not a single value"),
        (["1", "\x1b[2J"], "number", r"\\x1b"),
    ],
)
def test_a_bad_cell_is_named(cells, value_type, message):
    with pytest.raises(DataError, match=f"^field, row 2: .*{message}") as raised:
        convert(cells, value_type, "field")
    assert (raised.value.field, raised.value.row) == ("field", 2)


@pytest.mark.parametrize("given", ["one text", 5, None, {"a": 1}, np.zeros((2, 2))])
def test_what_is_not_a_column_is_refused(given):
    with pytest.raises(DataError, match=r"expected (a|one) column"):
        convert(given, "text", "field")


scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.text(st.characters(), max_size=4),
    st.text("0123456789.,-+/ :%$()eE", max_size=10),
    st.binary(max_size=2),
    st.dates(),
    st.datetimes(),
    st.times(),
    st.timedeltas(),
    st.decimals(),
    st.lists(st.integers(), max_size=1),
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(scalars, max_size=3))
def test_any_cells_convert_or_raise_a_data_error(cells):
    for value_type in TYPES:
        with suppress(DataError):
            assert len(read(cells, value_type)) == len(cells)
