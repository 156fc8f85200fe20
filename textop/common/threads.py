"""Parallel work on threads: NumPy, SciPy and Arrow release the interpreter lock."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice, pairwise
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
    """The same results as their turns come. Few items are taken ahead, so few are held."""
    rest, workers = iter(items), thread_count()
    ahead = list(islice(rest, 2 * workers))
    if min(len(ahead), workers) <= 1:
        yield from map(work, chain(ahead, rest))
        return
    with ThreadPoolExecutor(workers) as pool:
        waiting = deque(pool.submit(work, ahead.pop(0)) for _ in range(len(ahead)))
        while waiting:
            result = waiting.popleft().result()
            waiting.extend(pool.submit(work, item) for item in islice(rest, 1))
            yield result


def part_count(size: int, least: int, largest: int) -> int:
    """As few parts as give each thread the same number, with sizes between these two."""
    rounds = -(-size // (largest * thread_count()))
    return max(1, min(size // least, rounds * thread_count()))


def row_slices(offsets: np.ndarray, size: int = 100_000) -> list[slice]:
    """Runs of rows with about `size` entries each, given where each row's entries start."""
    starts = np.unique(np.searchsorted(offsets[:-1], np.arange(0, offsets[-1] + 1, size)))
    bounds = [*starts[(starts == 0) | (starts < len(offsets) - 1)].tolist(), len(offsets) - 1]
    return [slice(start, end) for start, end in pairwise(bounds)]
