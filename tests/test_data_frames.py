"""Tables as people hold them in pandas and in spreadsheets, from `detect` to `score`."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import textop
from tests.training.tables import fields, planted, schema, train


def read(cells, value_type):
    return textop.open_table({"a": cells}).read({"a": value_type})["a"].to_pylist()


@pytest.fixture(scope="module")
def model():
    return train(planted(), schema())


def test_results_align_with_a_shuffled_frame(model):
    rows = planted(20)
    shuffled = rows.sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(model.score(shuffled).sort_index(), model.score(rows))
    assert textop.prescribe(model, shuffled, "site", maximize=True).index.equals(shuffled.index)


def test_a_long_identifier_beside_a_missing_one_keeps_its_digits(model):
    rows = pa.Table.from_pandas(planted(2)).append_column("id", pa.array([2**60 + 1, None]))
    assert model.score(rows, keep=["id"])["id"][0] == 2**60 + 1


def test_a_model_reads_small_differences_between_large_numbers():
    steps = np.arange(300) % 10
    table = {"stamp": 1.7e9 + steps, "y": steps + np.random.default_rng(0).normal(size=300)}
    model = train(table, fields(stamp="CONTINUOUS", y="CONTINUOUS"))
    assert model.score({"stamp": [1.7e9 + 7]}).prediction[0] == pytest.approx(7, abs=0.3)


def test_values():
    assert read(np.float32([0.1, 2]), "category") == ["0.1", "2"]
    assert read(pd.cut(pd.Series([1, 7, None]), [0, 5, 9]), "category") == [
        "(0, 5]",
        "(5, 9]",
        None,
    ]
    assert read(pd.Series(pd.period_range("2024-01", periods=1, freq="M")), "text") == ["2024-01"]
    assert read(pd.to_timedelta(["90min", None]), "number") == [5400, None]
    assert read([" $ -  ", " $  1,200.50 ", "$ (5.00)", "- $"], "number") == [0, 1200.5, -5, 0]
    assert read(["Dec-20", "Jan-21"], "time") == read(["2020-12-01", "2021-01-01"], "time")


def test_a_date_without_a_year_is_refused():
    with pytest.raises(textop.TextopError, match="row 1"):
        read(["Jan 21", "Feb 21"], "time")


def test_quantities_are_not_taken_for_identifiers():
    amounts = np.sort(np.random.default_rng(0).choice(90_000, 60, replace=False))
    table = pd.DataFrame({"price": amounts, "lines of code": amounts[::-1]})
    table["taken"] = pd.to_timedelta(amounts, "s")
    assert {field.op_type for field in textop.detect(table)} == {"CONTINUOUS"}


@pytest.mark.parametrize("given", [None, schema()], ids=["detected", "given"])
@pytest.mark.parametrize(
    "options", [{"goal": 3}, {"goal": ["y"]}, {"goal": planted().y}, {"goal": "y", "learner": None}]
)
def test_an_argument_of_the_wrong_type_gets_a_message(options, given):
    with pytest.raises(textop.TextopError):
        textop.train(planted(), schema=given, **options)


def test_a_report_does_not_replace_its_table(tmp_path):
    planted(60).to_csv(path := tmp_path / "table.csv")
    before = path.read_bytes()
    with pytest.raises(textop.TextopError, match="another kind of file"):
        textop.report(path, "y", schema(), output=path, learner="linear")
    assert path.read_bytes() == before
