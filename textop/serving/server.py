"""Listening on an address."""

import os
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from textop.errors import TextopError
from textop.model import Model
from textop.serving.app import MAX_BODY, create_app
from textop.serving.connections import Connection
from textop.serving.guards import RequireLocalName, is_loopback

STOP_SECONDS = 5  # that requests in flight get to finish


def serve(
    model: Model | str | os.PathLike[str],
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    token: str | None = None,
    max_body: int = MAX_BODY,
    on_ready: Callable[[str], None] | None = None,
) -> None:
    """Answer requests until interrupted. `on_ready` is given the URL; port 0 takes a free one."""
    if token is None and not is_loopback(host):
        raise TextopError(
            f'Other machines could reach "{host}", so a token is required. '
            "Set TEXTOP_TOKEN or --token, or leave out --host."
        )
    app = create_app(model, token=token, max_body=max_body)
    if token is None:
        app.add_middleware(RequireLocalName)
    # No access log: a URL may hold a row's text.
    config = uvicorn.Config(
        app,
        http=Connection,
        timeout_graceful_shutdown=STOP_SECONDS,
        log_level="critical",
        access_log=False,
        server_header=False,
        proxy_headers=False,
    )
    with _listen(host, port, config.backlog) as listener, suppress(KeyboardInterrupt):
        if on_ready:
            on_ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int, backlog: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=backlog)
    except (OSError, OverflowError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0].rstrip(".")
        raise TextopError(
            f"Can't listen on {host}, port {port}: {cause}. Choose another --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
