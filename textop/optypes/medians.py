"""The exact median of a column that is seen in chunks, in bounded memory.

Each pass counts the values in buckets, and the next looks only inside those that hold the middle.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textop.features.passes import Pass, Passes

_MOST_BUCKETS = 50_000
_BELOW_SIGN = 2**63 - 1


class _Buckets(NamedTuple):
    """A bucket holds the keys that are equal but for their last `shift` bits."""

    starts: np.ndarray
    counts: np.ndarray
    shift: int
    missing: int


def middle_values(numbers_of: Callable[[pa.Table], np.ndarray]) -> Passes[np.ndarray]:
    """A stand-in for the column: its two middle values, and a NaN if it has one."""
    low, high, ranks = -_BELOW_SIGN, _BELOW_SIGN, None
    while True:
        found = yield Pass(partial(_count, numbers_of, low, high), _merge)
        missing = [np.nan] if found.missing else []
        ends = np.cumsum(found.counts)
        if not len(ends):
            return np.array(missing)
        if ranks is None:
            ranks = np.array([ends[-1] - 1, ends[-1]]) // 2
        places = np.searchsorted(ends, ranks, side="right")
        if not found.shift:
            return np.append(_reordered(found.starts[places]).view(np.float64), missing)
        low, high = found.starts[places] + [0, (1 << found.shift) - 1]
        ranks = ranks - found.counts[: places[0]].sum()


def _reordered(bits: np.ndarray) -> np.ndarray:
    """From the bits of doubles to integers that sort as they do, and back."""
    return np.where(bits < 0, bits ^ _BELOW_SIGN, bits)


def _count(
    numbers_of: Callable[[pa.Table], np.ndarray], low: int, high: int, chunk: pa.Table
) -> _Buckets:
    numbers = numbers_of(chunk)
    known = numbers[~np.isnan(numbers)]
    keys = _reordered(known.view(np.int64))
    keys, counts = np.unique(keys[(keys >= low) & (keys <= high)], return_counts=True)
    return _merge([_Buckets(keys, counts, 0, len(numbers) - len(known))])


def _merge(parts: Sequence[_Buckets]) -> _Buckets:
    starts, counts, shifts, missing = zip(*parts, strict=True)
    keys, shift = np.concatenate(starts), max(shifts)
    order = np.argsort(keys, kind="stable")
    keys = keys.take(order)
    while len(firsts := _run_starts(keys >> shift)) > _MOST_BUCKETS:
        shift += 4
    totals = np.add.reduceat(np.concatenate(counts).take(order), firsts)
    return _Buckets(keys.take(firsts) >> shift << shift, totals, shift, sum(missing))


def _run_starts(ordered: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(ordered, prepend=ordered[:1] - 1))
