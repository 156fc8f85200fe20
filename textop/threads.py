"""Parallel work on threads: NumPy, SciPy and Arrow release the interpreter lock."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np
import pyarrow as pa

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count() -> int:
    """The cores to use; OMP_NUM_THREADS lowers it."""
    return int(pa.cpu_count())


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`work` on each item, with results in the items' order."""
    items = list(items)
    workers = min(len(items), thread_count())
    if workers <= 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(work, items))


def part_count(size: int, least: int, largest: int) -> int:
    """As few parts as give each thread the same number, with sizes between these two."""
    rounds = -(-size // (largest * thread_count()))
    return max(1, min(size // least, rounds * thread_count()))


def row_spans(offsets: np.ndarray, size: int = 100_000) -> list[slice]:
    """Runs of rows with about `size` entries each, given where each row's entries start."""
    starts = np.unique(np.searchsorted(offsets[:-1], np.arange(0, offsets[-1] + 1, size)))
    bounds = [*starts[(starts == 0) | (starts < len(offsets) - 1)].tolist(), len(offsets) - 1]
    return [slice(start, end) for start, end in pairwise(bounds)]
