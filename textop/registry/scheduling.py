"""Where work on batches of rows is done: in this process, or on a scheduler's workers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeAlias

from textop.registry.catalogs import registry_with

Mapper: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
"""Like `map`: results come in order, and only a few items are taken ahead of them."""


def workers(scheduler: str | None) -> AbstractContextManager[Mapper]:
    """The plugin that is registered for the address's scheme connects to it."""
    if scheduler is None:
        return nullcontext(map)
    scheme = scheduler.rpartition("://")[0] or "tcp"
    return registry_with().schedulers.find(scheme, "--scheduler")(scheduler)
