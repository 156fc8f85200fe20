import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from textop import TextopError
from textop.plugin import randomized_svd


@settings(max_examples=150)
@given(
    rows=st.integers(0, 70),
    columns=st.integers(0, 70),
    rank=st.integers(0, 12),
    scale=st.sampled_from([1e-20, 1e-2, 1.0, 100.0, 1e20]),
    form=st.sampled_from([np.asarray, sparse.csr_array, sparse.coo_matrix]),
    seed=st.integers(0, 99),
)
def test_a_matrix_of_low_rank_is_recovered(rows, columns, rank, scale, form, seed):
    random = np.random.default_rng(seed)
    matrix = random.integers(-2, 3, (rows, rank)) @ random.integers(-2, 3, (rank, columns))
    left, values, right = randomized_svd(form(matrix * scale), 15, seed=seed)
    count = np.linalg.matrix_rank(matrix) if matrix.size else 0
    assert (left.shape, values.shape, right.shape) == ((rows, count), (count,), (count, columns))
    assert left.dtype == values.dtype == right.dtype == np.float32
    np.testing.assert_allclose(left * (values / scale) @ right, matrix, atol=2e-3)
    np.testing.assert_allclose(left.T @ left, np.eye(count), atol=1e-3)
    np.testing.assert_allclose(right @ right.T, np.eye(count), atol=1e-3)
    assert all(row.max() >= -row.min() for row in right)


@pytest.mark.parametrize("shape", [(900, 300), (300, 900)])
def test_it_captures_nearly_the_energy_of_the_exact_svd(shape):
    matrix = sparse.random_array(shape, density=0.2, rng=0) / np.arange(1, shape[1] + 1) ** 0.5
    exact = np.linalg.svd(matrix.toarray(), compute_uv=False)[:30]
    _, values, right = randomized_svd(matrix, 30)
    assert np.square(matrix @ right.T).sum() > 0.995 * np.square(exact).sum()
    np.testing.assert_allclose(values[:10], exact[:10], rtol=1e-3)


def test_values_far_below_the_largest_are_found():
    left, right = (np.linalg.qr(np.random.default_rng(n).normal(size=(n, 20)))[0] for n in (90, 70))
    values = np.geomspace(1, 1e-4, 20)
    np.testing.assert_allclose(randomized_svd(left * values @ right.T, 30)[1], values, rtol=1e-2)


def test_the_seed_fixes_the_result_and_not_the_signs():
    matrix = sparse.random_array((400, 200), density=0.1, rng=0) / np.arange(1, 201)
    first, again, other = (randomized_svd(matrix, 5, seed=seed)[2] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    np.testing.assert_allclose(first, other, atol=1e-3)


def test_missing_values_are_refused():
    with pytest.raises(TextopError, match="missing or infinite"):
        randomized_svd(np.array([[1.0, np.nan]]), 1)
