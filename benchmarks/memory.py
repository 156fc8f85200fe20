"""Peak memory of a piece of work, each in a process of its own. It reads Linux's /proc."""

import multiprocessing
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple


class Memory(NamedTuple):
    """In MB."""

    before: float
    peak: float

    @property
    def added(self) -> float:
        return self.peak - self.before


def memory_of(work: Callable[..., object], *arguments: Any, warm_up: Sequence[Any] = ()) -> Memory:
    """`work` is pickled, so its imports and arguments count as memory held before it starts.

    So does whatever it loads when it is first called with the small arguments of `warm_up`.
    """
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, work, arguments, warm_up).result()


def _measure(
    work: Callable[..., object], arguments: Sequence[Any], warm_up: Sequence[Any]
) -> Memory:
    if warm_up:
        work(*warm_up)
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
    before = _peak()
    work(*arguments)
    return Memory(before, _peak())


def _peak() -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6
