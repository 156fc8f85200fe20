"""Long work reports its steps here. They are shown only if the caller has set up a display."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

display: ContextVar["Progress | None"] = ContextVar("display", default=None)


@contextmanager
def task(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with each amount of work done."""
    progress = display.get()
    if progress is None:
        yield lambda amount: None
        return
    bar = progress.add_task(description, total=total)
    progress.start()
    try:
        yield partial(progress.advance, bar)
    finally:
        progress.remove_task(bar)
        if not progress.tasks:  # so that results are printed on a clean line
            progress.stop()
