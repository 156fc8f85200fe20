"""The command that answers over HTTP."""

from typing import Annotated

from typer import Option

from textop.cli.parameters import ModelFile
from textop.cli.terminal import say


def serve(
    model: ModelFile,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but loopback needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    token: Annotated[
        str | None, Option(envvar="TEXTOP_TOKEN", help="The bearer token that requests must send.")
    ] = None,
    max_body: Annotated[
        int, Option(min=1, metavar="BYTES", help="Refuse a larger request.")
    ] = 10_000_000,
) -> None:
    """Score rows over HTTP, with a file from `train` or `fit`."""
    from textop.serving import serve

    def announce(url: str) -> None:
        say(f"Serving {model} at {url} (POST /score; see /docs). Press Ctrl+C to stop.")

    serve(model, host=host, port=port, token=token, max_body=max_body, on_ready=announce)
