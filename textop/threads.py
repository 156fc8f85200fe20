"""Parallel work on threads: NumPy, SciPy and Arrow release the interpreter lock."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np
import pyarrow as pa

Item = TypeVar("Item")
Result = TypeVar("Result")

POOL = pa.system_memory_pool()
"""For large arrays. Arrow's own pool keeps tens of megabytes a thread, which NumPy can't reuse."""


def thread_count() -> int:
    """The cores to use; OMP_NUM_THREADS lowers it."""
    return int(pa.cpu_count())


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`work` on each item, with results in the items' order."""
    return list(from_threads(work, items))


def from_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """The same results, each as soon as its turn comes, so that they needn't all be held."""
    items = list(items)
    workers = min(len(items), thread_count())
    if workers <= 1:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(workers) as pool:
        yield from pool.map(work, items)


def part_count(size: int, least: int, largest: int) -> int:
    """As few parts as give each thread the same number, with sizes between these two."""
    rounds = -(-size // (largest * thread_count()))
    return max(1, min(size // least, rounds * thread_count()))


def row_spans(offsets: np.ndarray, size: int = 100_000) -> list[slice]:
    """Runs of rows with about `size` entries each, given where each row's entries start."""
    starts = np.unique(np.searchsorted(offsets[:-1], np.arange(0, offsets[-1] + 1, size)))
    bounds = [*starts[(starts == 0) | (starts < len(offsets) - 1)].tolist(), len(offsets) - 1]
    return [slice(start, end) for start, end in pairwise(bounds)]
