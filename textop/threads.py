"""Parallel work on threads: NumPy, SciPy and Arrow release the interpreter lock."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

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
