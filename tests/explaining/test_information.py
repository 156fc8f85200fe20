import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array
from sklearn.metrics import mutual_info_score

from textop.numerics.information import (
    BINS,
    binned,
    column_information,
    quantile_bins,
    shared_information,
    width_bins,
)

cells = st.sampled_from([0, 0, 0, 1, 2, 3, 10, 30, -1, -2.5, 0.1, 0.3, 7.25])


@settings(max_examples=40)
@given(st.data(), st.integers(1, 30), st.sampled_from([np.asarray, csr_array]))
def test_scores_equal_the_plain_definition(data, rows, form):
    codes = binned(form(data.draw(arrays(float, (rows, 3), elements=cells))))
    goal = data.draw(arrays(int, rows, elements=st.integers(0, 4)))
    for found, column in zip(column_information(codes, goal), codes.toarray().T, strict=True):
        expected = pytest.approx(mutual_info_score(column.astype(int), goal), abs=1e-12)
        assert found == expected
        assert shared_information(column, goal) == expected


def test_numbers_are_cut_as_pandas_cuts_them():
    for numbers in (np.random.default_rng(0).normal(size=500), np.arange(31) / 10):
        assert width_bins(numbers).tolist() == pd.cut(numbers, BINS, labels=False).tolist()
    numbers = np.random.default_rng(0).lognormal(size=500)
    assert quantile_bins(numbers).tolist() == pd.qcut(numbers, BINS, labels=False).tolist()


def test_a_block_too_large_to_be_dense_is_scored():
    size = 200_000
    block = csr_array((np.ones(size, np.float32), np.arange(size), np.arange(size + 1)))
    goal = np.arange(size) % 2
    expected = mutual_info_score(np.arange(size) == 0, goal)
    assert column_information(block, goal) == pytest.approx(expected, rel=1e-6)
