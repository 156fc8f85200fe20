"""Where work on batches of rows is done: in this process, or on a scheduler's workers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeAlias

Mapper: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
"""Like `map`: results come in order, and only a few items are taken ahead of them."""
Connect: TypeAlias = Callable[[str], AbstractContextManager[Mapper]]


def workers(scheduler: str | None) -> AbstractContextManager[Mapper]:
    """The plugin that is registered for the address's scheme connects to it."""
    if scheduler is None:
        return nullcontext(map)
    from textop.registry import registry_with

    scheme = scheduler.rpartition("://")[0] or "tcp"
    connect: Connect = registry_with().schedulers.find(scheme, "--scheduler")
    return connect(scheduler)
