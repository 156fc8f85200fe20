import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array
from sklearn.metrics import mutual_info_score

from textop.information import BINS, Bins, bin_numbers, entropy, shared_information

cells = st.sampled_from([0, 0, 0, 1, 2, 3, 10, 30, -1, -2.5, 0.1, 0.3, 7.25])


def plain_bins(column):
    column = column.astype(float)
    inner_edges = np.linspace(column.min(), column.max(), BINS + 1)[1:-1]
    return np.searchsorted(inner_edges, column)


@settings(max_examples=40)
@given(st.data(), st.integers(1, 30), st.sampled_from([np.asarray, csr_array]))
def test_scores_and_tables_equal_the_plain_definition(data, rows, form):
    matrix = data.draw(arrays(float, (rows, 3), elements=cells)).astype(np.float32)
    goal = data.draw(arrays(int, rows, elements=st.integers(0, 4)))
    bins = Bins.of(form(matrix))
    for at, column in enumerate(matrix.T):
        codes = plain_bins(column)
        expected = pytest.approx(mutual_info_score(codes, goal), abs=1e-12)
        assert bins.codes(at).tolist() == codes.tolist()
        assert bins.information(goal)[at] == expected
        assert shared_information(codes, goal) == expected
        assert bins.entropies()[at] == pytest.approx(entropy(codes), abs=1e-12)
        assert bins.totals()[at].tolist() == np.bincount(codes, minlength=BINS).tolist()
        assert bins.totals(goal)[at].tolist() == np.bincount(codes, goal, BINS).tolist()


def test_a_continuous_goal_is_cut_as_pandas_cuts_it():
    for numbers in (np.random.default_rng(0).normal(size=500), np.arange(31) / 10):
        assert bin_numbers(numbers).tolist() == pd.cut(numbers, BINS, labels=False).tolist()


def test_a_block_too_large_to_be_dense_is_scored():
    size = 200_000
    block = csr_array((np.ones(size, np.float32), np.arange(size), np.arange(size + 1)))
    goal = np.arange(size) % 2
    expected = mutual_info_score(np.arange(size) == 0, goal)
    assert Bins.of(block).information(goal) == pytest.approx(expected, rel=1e-6)
