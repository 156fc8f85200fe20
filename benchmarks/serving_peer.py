"""The peer of `textop serve`: FastAPI and uvicorn around a pickled scikit-learn pipeline."""

import pickle
import socket
import sys
from pathlib import Path
from typing import Any

import pandas as pd
import uvicorn
from fastapi import FastAPI
from pydantic import create_model
from sklearn.base import is_classifier


def create_app(pipeline: Any, types: dict[str, type]) -> FastAPI:
    app = FastAPI()
    row = create_model("Row", **{name: (kind | None, ...) for name, kind in types.items()})
    body = create_model("Body", rows=(list[row], ...))
    classes = pipeline.classes_.tolist() if is_classifier(pipeline) else None

    # Async, and with no DataFrame for a lone text: each is the faster way.
    @app.post("/score")
    async def score(request: body) -> dict[str, list[dict[str, Any]]]:
        if len(types) == 1:
            table = [getattr(row, name) for row in request.rows for name in types]
        else:
            table = pd.DataFrame([row.model_dump() for row in request.rows])
        if classes is None:
            return {"rows": [{"prediction": value} for value in pipeline.predict(table).tolist()]}
        names = [f"probability_{label}" for label in classes]
        return {
            "rows": [
                {"prediction": classes[row.index(max(row))], **dict(zip(names, row, strict=True))}
                for row in pipeline.predict_proba(table).tolist()
            ]
        }

    return app


if __name__ == "__main__":
    app = create_app(*pickle.loads(Path(sys.argv[1]).read_bytes()))
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", file=sys.stderr)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([listener])
