"""Rows of totals and of units are left out and counted, and rows of data never are."""

import warnings

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import textop
from tests.support import DATA, needs_data
from textop.errors import TextopWarning
from textop.tables import open_table

HEADER = ["notes", "site", "hours", "cost"]
ROWS = [[f"job {n}", ["Dock", "Yard"][n // 15], 3 + n % 7, 100.5 + 13 * n] for n in range(30)]
HOURS, COST = (sum(row[at] for row in ROWS) for at in (2, 3))


@pytest.fixture(params=["csv", "german", "xlsx", "frame"])
def kept_as(request, tmp_path):
    def keep(rows):
        frame = pd.DataFrame(rows, columns=HEADER, dtype=object)
        if request.param == "frame":
            return frame
        if request.param == "xlsx":
            with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
                sheet = book.add_worksheet()
                for at, row in enumerate([HEADER, *rows]):
                    sheet.write_row(at, 0, row)
            return path
        text = frame.to_csv(index=False)
        is_german = request.param == "german"
        (path := tmp_path / "t.csv").write_text(
            text.translate({44: 59, 46: 44} if is_german else {})
        )
        return path

    return keep


def costs(table, **options):
    return open_table(table, **options).read({"cost": "number"})["cost"].to_pylist()


@pytest.mark.parametrize(
    ("above", "below", "said"),
    [
        ([], [["Total", None, HOURS, COST]], "1 row of totals"),
        ([], [[None, None, None, COST]], "1 row of totals"),
        ([], [["Alle Standorte", "beide", HOURS, COST]], "1 row of totals"),
        ([], [["GRAND TOTAL (30 rows)", None, None, 1]], "1 row of totals"),
        ([], [["Sum", None, HOURS, COST], ["Average", None, 6, 289]], "2 rows of totals"),
        ([], [[None, None, HOURS, COST], ["Source: SAP", None, None, None]], "2 rows of totals"),
        ([["Total", None, HOURS, COST]], [], "1 row of totals"),
        ([[None, None, "h", "EUR"]], [], "1 row of units"),
        ([["-", "-", "-", "[$]"]], [["Total", "-", HOURS, COST]], "units and 1 row of totals"),
    ],
)
def test_what_is_not_data_is_left_out_and_counted(kept_as, above, below, said):
    with pytest.warns(TextopWarning, match=said):
        assert costs(kept_as(above + ROWS + below)) == [row[3] for row in ROWS]


def test_subtotals_in_a_file(kept_as):
    dock = sum(row[3] for row in ROWS[:15])
    first, second = [None, "Dock Total", None, dock], [None, "Yard Total", None, COST - dock]
    table = kept_as([*ROWS[:15], first, *ROWS[15:], second, [None, "Grand Total", None, COST]])
    if not isinstance(table, pd.DataFrame):
        with pytest.warns(TextopWarning, match="3 rows of totals"):
            assert costs(table) == [row[3] for row in ROWS]
    assert len(costs(table, all_rows=True)) == 33


@pytest.mark.parametrize(
    "row",
    [
        ["Total loss of power", None, 4, 900],
        ["Total", "Dock", 4, 900],
        ["new engine", "Yard", 500, 99_000],
        ["job", "Dock", "unknown", None],
        [None, None, 4, 900],
    ],
)
def test_an_odd_row_of_data_stays(kept_as, row):
    with warnings.catch_warnings(action="error", category=TextopWarning):
        assert len(costs(kept_as([row, *ROWS]))) == len(costs(kept_as([*ROWS, row]))) == 31


@given(st.lists(st.integers(0, 6), min_size=1, max_size=8))
def test_a_few_small_numbers_are_never_a_total(numbers):
    assert costs({"notes": ["job"] * len(numbers), "cost": numbers}) == numbers


def test_totals_at_the_end_of_many_batches(saved):
    path = saved("notes,cost\n" + "pump and hose,2\n" * 300_000 + ",600000\n")
    with pytest.warns(TextopWarning, match="1 row of totals"):
        assert sum(map(len, open_table(path).batches({"notes": "text"}))) == 300_000


def test_scores_keep_the_index_and_features_keep_every_row():
    frame = pd.DataFrame([*ROWS, ["Total", None, HOURS, COST]], columns=HEADER, index=range(5, 36))
    with pytest.warns(TextopWarning, match="totals"):
        scores = textop.train(frame, "cost", learner="linear").score(frame)
    assert scores.index.equals(frame.index[:-1])
    assert textop.Featurizer().fit_transform(frame).shape[0] == 31


@needs_data
def test_the_raw_side_of_the_listings(tmp_path):
    folder = DATA / "listings"
    model = textop.train(folder / "train.csv", "log_price", learner="linear")
    raw = pd.read_csv(folder / "test.csv")
    for name in ("room_type", "neighbourhood_cleansed"):
        raw[name] = raw[name].str.upper()
    raw.loc[len(raw)] = raw.select_dtypes("number").sum()
    raw.to_csv(tmp_path / "raw.csv", sep=";", decimal=",", index=False)
    with pytest.warns(TextopWarning, match="1 row of totals"):
        scores = model.score(tmp_path / "raw.csv")
    np.testing.assert_array_equal(scores, model.score(folder / "test.csv"))
