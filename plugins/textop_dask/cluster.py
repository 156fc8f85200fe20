"""Batches of rows that this process reads, and a scheduler's workers compute on.

Each task carries its own rows, so the workers need no shared disk, and the scheduler can give
a lost worker's tasks to another.
"""

import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any

import dask
from distributed import Client, Future, KilledWorker

from textop import TextopError
from textop.plugin import Mapper
from textop_dask.parcels import Parcel

_CONNECT_SECONDS, _WORKER_SECONDS = 10, 60
_TASKS_PER_THREAD = 2
_NO_SIZE_WARNING = {"distributed.admin.large-graph-warning-threshold": "1 TB"}


@contextmanager
def connect(address: str) -> Iterator[Mapper]:
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise TextopError(
            f"Can't reach a Dask scheduler at {address}: {str(error).rstrip('.')}. "
            "Check the address, or start one with `dask scheduler`."
        ) from None
    with client, dask.config.set(_NO_SIZE_WARNING):
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise TextopError(
                f"The scheduler at {address} has no worker. Start one with `dask worker ADDRESS`."
            ) from None
        yield partial(_map, client)


def _map(client: Client, work: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    # As a task of its own, the work (a model, say) is sent and opened once for each worker.
    shared = client.submit(_same, Parcel(work), key=f"textop-work-{uuid.uuid4().hex}")
    ahead = _TASKS_PER_THREAD * max(1, sum(client.nthreads().values()))
    waiting: deque[Future] = deque()
    for item in items:
        key = f"textop-rows-{uuid.uuid4().hex}"
        waiting.append(client.submit(_apply, shared, Parcel(item), key=key))
        if len(waiting) > ahead:
            yield _result(waiting.popleft())
    while waiting:
        yield _result(waiting.popleft())


def _same(parcel: Parcel) -> Parcel:
    return parcel


def _apply(work: Parcel, item: Parcel) -> Any:
    return work.contents(item.contents)


def _result(task: Future) -> Any:
    try:
        return task.result()
    except KilledWorker:
        raise TextopError(
            "Several workers died on the same rows. Give them more memory, and check that they "
            "have this version of textop."
        ) from None
    except (CancelledError, OSError):
        raise TextopError("The connection to the scheduler was lost. Run it again.") from None
