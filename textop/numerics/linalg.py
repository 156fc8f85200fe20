"""The truncated SVD behind LSA, eigenwords, topics and clusters."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy import linalg  # SciPy's has a second pool of threads, which would compete with this one
from scipy import sparse

from textop.common.threads import in_threads, row_slices
from textop.errors import DataError

_SPARE_COLUMNS = 10  # searched beyond the components asked for, which speeds the last ones up
_NOISE = 1e-5  # a singular value below this share of the largest is float32 rounding
_LEAST_PIVOT = 0.02  # below this, columns are too alike for a Cholesky factor in float32

_Product = Callable[[np.ndarray], np.ndarray]


def randomized_svd(
    matrix: Any, components: int, *, seed: int = 0, iterations: int = 4
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The leading `U, s, Vt` of a sparse or dense matrix, in float32.

    There are fewer than `components` if the matrix's rank is lower, and none if it is all zeros.
    The largest entry of each row of `Vt` is positive.

    >>> randomized_svd(np.diag([2.0, 0.0, -3.0]), 5)[1].tolist()
    [3.0, 2.0]
    """
    is_sparse = sparse.issparse(matrix)
    matrix = (sparse.csr_array if is_sparse else np.asarray)(matrix, dtype=np.float32)
    largest = float(np.abs(matrix.data if is_sparse else matrix).max(initial=0))
    if not np.isfinite(largest):
        raise DataError("A matrix with missing or infinite values has no SVD. Fill them in first.")
    rows, columns = matrix.shape
    if components < 1 or not largest:
        left, values, right = (np.zeros(n, np.float32) for n in [(rows, 0), 0, (0, columns)])
        return left, values, right
    # Fourth powers of the entries must stay within float32.
    scale = 1.0 if 1e-3 < largest < 1e3 else largest
    matrix = matrix if scale == 1 else (matrix / scale).astype(np.float32)
    if rows >= columns:
        left, values, right = _tall_svd(matrix, components, seed, iterations)
    else:
        right, values, left = _tall_svd(matrix.T, components, seed, iterations)
    signs = np.where(right.max(axis=0) >= -right.min(axis=0), np.float32(1), np.float32(-1))
    left *= signs
    right *= signs
    return left, values * np.float32(scale), right.T


def _tall_svd(
    matrix: Any, components: int, seed: int, iterations: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Shifted subspace iteration, in which only the short side is ever made orthonormal."""
    times, width = threaded_product(matrix), matrix.shape[1]
    if components + _SPARE_COLUMNS >= width:
        # The whole space is searched. Its axes are turned first, to keep small values accurate.
        image = times(np.eye(width, dtype=np.float32)).astype(np.float64)
        basis = linalg.eigh(image.T @ image)[1].astype(np.float32)
    else:
        transposed_times = threaded_product(matrix.T)
        basis = np.random.default_rng(seed).random((width, components + _SPARE_COLUMNS), np.float32)
        basis -= 0.5
        shift = 0.0
        for step in range(max(iterations, 1)):
            image = transposed_times(times(basis))
            if shift:
                image -= shift * basis
            basis, least = _orthonormal(image)
            # Taking half the least eigenvalue off all of them widens the ratios between them.
            if step and least > shift:
                shift = (shift + least) / 2
    image = times(basis)
    squares, rotation = linalg.eigh((image.T @ image).astype(np.float64))
    count = min(components, int((squares > _NOISE**2 * squares[-1]).sum()))
    values, rotation = np.sqrt(squares[::-1][:count]), rotation[:, ::-1][:, :count]
    left = image @ (rotation / values).astype(np.float32)
    return left, values.astype(np.float32), basis @ rotation.astype(np.float32)


def threaded_product(matrix: Any, entries: int = 30_000) -> _Product:
    """The function `matrix @ dense`. SciPy's own sparse product uses one core."""
    if not sparse.issparse(matrix):
        return lambda dense: matrix @ dense
    parts = row_parts(matrix.tocsr(), entries)

    def times(dense: np.ndarray) -> np.ndarray:
        result = np.empty((matrix.shape[0], dense.shape[1]), np.result_type(matrix.dtype, dense))
        dense = np.ascontiguousarray(dense)
        in_threads(lambda part: np.copyto(result[part[0]], part[1] @ dense), parts)
        return result

    return times


def row_parts(matrix: sparse.csr_array, entries: int) -> list[tuple[slice, sparse.csr_array]]:
    """Runs of rows with about so many entries each. Unlike `matrix[rows]`, nothing is copied."""
    parts = []
    for rows in row_slices(matrix.indptr, entries):
        offsets = matrix.indptr[rows.start : rows.stop + 1]
        cells = slice(offsets[0], offsets[-1])
        arrays = matrix.data[cells], matrix.indices[cells], offsets - offsets[0]
        parts.append((rows, sparse.csr_array(arrays, (len(offsets) - 1, matrix.shape[1]))))
    return parts


def _orthonormal(columns: np.ndarray) -> tuple[np.ndarray, float]:
    """An orthonormal basis of the columns, and their least singular value or else 0."""
    gram = (columns.T @ columns).astype(np.float64)
    with suppress(linalg.LinAlgError):
        factor = linalg.cholesky(gram, upper=True)
        if (factor.diagonal() > _LEAST_PIVOT * np.sqrt(gram.diagonal())).all():
            least = np.sqrt(max(linalg.eigvalsh(gram)[0], 0))
            return columns @ linalg.inv(factor).astype(np.float32), float(least)
    return linalg.qr(columns)[0], 0.0
