"""What a request must pass before its rows are looked at."""

import hmac
import ipaddress
import re

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from textop.serving.answers import TooLarge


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


async def read_body(request: Request, limit: int) -> bytes:
    """A body that declares too great a length is not read; any other, only up to the limit."""
    parts, size = [], int(request.headers.get("content-length", 0))
    if size <= limit:
        size = 0
        async for part in request.stream():
            parts.append(part)
            if (size := size + len(part)) > limit:
                break
    if size > limit:
        raise TooLarge(
            f"The body is larger than the limit of {limit:,} bytes. Send fewer rows at a time."
        )
    return b"".join(parts)
