"""Connections that are closed when their client stalls."""

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

STALL_SECONDS = 10.0


class Connection(HttpToolsProtocol):
    """uvicorn itself waits without end for a request's headers, and for an answer to be read."""

    _timer: asyncio.TimerHandle | None = None

    def _wait(self, is_waiting: bool) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = (
            self.loop.call_later(STALL_SECONDS, self.transport.abort) if is_waiting else None
        )

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._wait(True)

    def connection_lost(self, exc: Exception | None) -> None:
        self._wait(False)
        super().connection_lost(exc)

    def on_headers_complete(self) -> None:
        self._wait(False)  # reading the body has a time limit of its own
        super().on_headers_complete()

    def on_response_complete(self) -> None:
        self._wait(not self.pipeline)
        super().on_response_complete()
