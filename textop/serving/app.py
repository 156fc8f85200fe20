"""The routes."""

import hashlib
import logging
import os
import re
from importlib.metadata import version
from typing import Any

import anyio
from fastapi import FastAPI
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from textop.common.threads import thread_count
from textop.errors import DataError, TextopError
from textop.model import Model, load
from textop.serving.answers import SMALL_BODY, Answerer, TooLarge
from textop.serving.guards import LARGE_BODY, Bodies, Busy, RequireToken, refusal
from textop.serving.openapi import scoring_operation

MAX_BODY = 10_000_000

_log = logging.getLogger("textop")


def create_app(
    model: Model | str | os.PathLike[str], *, token: str | None = None, max_body: int = MAX_BODY
) -> FastAPI:
    """The service as an ASGI app. With a token, every route but /health asks for it."""
    if token is not None and not re.fullmatch(r"[!-~]+", token):
        raise TextopError("A token is one or more ASCII letters, digits or marks, with no space.")
    loaded = model if isinstance(model, Model) else load(model)
    answerer, digest = Answerer(loaded), hashlib.sha256(loaded.content).hexdigest()
    # Large requests take turns on a thread of their own, so that they hold up no others.
    threads, bodies = [anyio.CapacityLimiter(n) for n in (thread_count(), 1)], Bodies(max_body)

    async def score(request: Request) -> Response:
        try:
            top = _top(request, loaded) if request.scope["query_string"] else 0
            async with bodies.read(request) as body:
                if len(body) <= SMALL_BODY:
                    answer = answerer(body, top)
                else:
                    turn = threads[len(body) > LARGE_BODY]
                    answer = await anyio.to_thread.run_sync(
                        answerer, body, top, limiter=turn, abandon_on_cancel=True
                    )
            return Response(answer, media_type="application/json")
        except TimeoutError:
            return refusal(408, "The body took too long to arrive. Send it again.")
        except Busy:
            return refusal(
                503, "Too many large requests are in flight. Try again.", {"retry-after": "1"}
            )
        except TooLarge as error:
            return refusal(413, str(error))
        except DataError as error:
            return JSONResponse({"detail": str(error), "row": error.row, "field": error.field}, 422)
        except ClientDisconnect:
            return Response(status_code=400)
        except Exception as error:
            # The runtime's messages may quote a row, so only the error's type is logged.
            _log.error("A request failed with %s.", type(error).__name__)
            return refusal(500, "The model could not be run on these rows.")

    app = FastAPI(title="textop", version=version("textop"), redoc_url=None)
    paths = ["/score", "/transform"] if loaded.is_transform else ["/score"]
    for path in paths:
        app.add_route(path, score, ["POST"])  # a plain route, since `score` checks its own rows

    app.add_route("/", lambda _: RedirectResponse("docs"))  # the URL that `serve` prints

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Whether the service is up, and the SHA-256 of the file that it runs."""
        return {"status": "ok", "sha256": digest}

    @app.get("/schema")
    async def schema() -> list[dict[str, Any]]:
        """The model's schema, as a schema file holds it."""
        return loaded.metadata.fields

    described = app.openapi()  # FastAPI keeps this dictionary and serves it
    for path in paths:
        described["paths"][path] = {"post": scoring_operation(loaded, answerer, max_body)}
    if token is not None:
        app.add_middleware(RequireToken, token=token)
        schemes = {"token": {"type": "http", "scheme": "bearer"}}
        described.setdefault("components", {})["securitySchemes"] = schemes
        described["security"] = [{"token": []}]
        described["paths"]["/health"]["get"]["security"] = []
    return app


def _top(request: Request, model: Model) -> int:
    given = request.query_params.get("top", "0")
    if not re.fullmatch("[0-9]{1,4}", given) or (int(given) and not model.probability_names):
        raise DataError("top: give a whole number of classes, and only to a model of classes.")
    return int(given)
