"""What a request must pass before its rows are looked at."""

import hmac
import ipaddress
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from textop.serving.answers import SMALL_BODY, TooLarge

BODY_SECONDS = 30.0
BODIES_IN_FLIGHT = 8  # of the greatest size
LARGE_BODY = 500_000


def is_loopback(host: str) -> bool:
    """Names other than localhost don't count: what they resolve to can change."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    """The connection is closed, or the server would go on to read the body and discard it."""
    return JSONResponse({"detail": message}, status, {"connection": "close", **(headers or {})})


class _Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = scope.get("path", "").removeprefix(scope.get("root_path", ""))  # if mounted
        is_guarded = scope["type"] == "http" and route != "/health"
        refused = self.check(Headers(scope=scope)) if is_guarded else None
        await (refused or self._app)(scope, receive, send)

    def check(self, headers: Headers) -> Response | None:
        raise NotImplementedError


class RequireToken(_Guard):
    def __init__(self, app: ASGIApp, token: str) -> None:
        super().__init__(app)
        self._token = token.encode()

    def check(self, headers: Headers) -> Response | None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), self._token):
            return None
        message = 'The token is missing or wrong. Send "Authorization: Bearer TOKEN".'
        return refusal(401, message, {"www-authenticate": "Bearer"})


class RequireLocalName(_Guard):
    """Without a token, a web page could reach the service by pointing its own name at loopback."""

    def check(self, headers: Headers) -> Response | None:
        host = re.sub(r":\d*$", "", headers.get("host", "localhost")).strip("[]")
        if host == "127.0.0.1" or is_loopback(host):
            return None
        return refusal(403, "Without a token, only localhost is served. Start with a token.")


class Busy(Exception):
    """The bodies in flight would take more memory than they are allowed."""


class Bodies:
    """Reads the bodies of requests, and bounds the bytes that are held at once."""

    def __init__(self, limit: int) -> None:
        self._limit, self._held = limit, 0

    @asynccontextmanager
    async def read(self, request: Request) -> AsyncIterator[bytes]:
        """One that declares too great a length is not read; any other, only up to the limit."""
        body, declared = bytearray(), int(request.headers.get("content-length", 0))
        try:
            self._check(declared)
            with anyio.fail_after(BODY_SECONDS):
                async for part in request.stream():
                    body += part
                    self._held += len(part)
                    self._check(len(body))
            yield bytes(body)
        finally:
            self._held -= len(body)

    def _check(self, size: int) -> None:
        if size > self._limit:
            raise TooLarge(
                f"The body is larger than the limit of {self._limit:,} bytes. "
                "Send fewer rows at a time."
            )
        # Large bodies can take only half of the room, so that ordinary ones still get through.
        room = BODIES_IN_FLIGHT * max(self._limit, LARGE_BODY) / (2 if size > LARGE_BODY else 1)
        if size > SMALL_BODY and self._held > room:
            raise Busy
