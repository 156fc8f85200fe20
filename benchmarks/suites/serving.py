"""`textop serve` on loopback: requests a second beside FastAPI and scikit-learn, and under load."""

import asyncio
import itertools
import json
import pickle
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import textop
from benchmarks.harness import Row, Tables

SECONDS, CONNECTIONS = 3, 16
MIXED_REQUESTS, MIXED_CONNECTIONS = 50_000, 200

_TFIDF = {"kind": "tfidf", "sublinear": True, "smooth": True, "normalize": True}
_TEXT = {"stopWords": "none", "maxVocabSize": None, "features": [_TFIDF]}
_CASES = [
    ("workorders", None),
    ("clothing", None),
    ("clothing", "Review Text"),
]


class Call(NamedTuple):
    """A request as it is sent, and the test of its answer's status and body."""

    message: bytes
    is_right: Callable[[int, bytes], bool] = lambda status, _: status == 200


def post(body: Any, length: int | None = None) -> bytes:
    data = body if isinstance(body, bytes) else json.dumps({"rows": body}).encode()
    head = "POST /score HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {length or len(data)}\r\n\r\n".encode() + data


async def send_all(port: int, calls: Iterator[Call], connections: int) -> list[bool]:
    """Bare sockets, since an HTTP client would be slower than the server that it measures."""
    outcomes: list[bool] = []

    async def keep_sending() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for call in calls:
            writer.write(call.message)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
            outcomes.append(call.is_right(int(head[9:12]), body))
            if b"connection: close" in head:
                writer.close()
                reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.close()

    await asyncio.gather(*(keep_sending() for _ in range(connections)))
    return outcomes


def rate(port: int, calls: list[Call], connections: int = CONNECTIONS) -> float:
    asyncio.run(send_all(port, iter(calls[:20]), 1))
    start = time.perf_counter()
    timed = itertools.takewhile(
        lambda _: time.perf_counter() < start + SECONDS, itertools.cycle(calls)
    )
    outcomes = asyncio.run(send_all(port, timed, connections))
    assert all(outcomes)
    return len(outcomes) / (time.perf_counter() - start)


@contextmanager
def server(*arguments: object) -> Iterator[int]:
    command = [sys.executable, "-m", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield int(re.findall(r"127\.0\.0\.1:(\d+)", process.stderr.readline())[0])
        finally:
            process.terminate()


def fit_peer(table: pd.DataFrame, fields: list[dict[str, Any]]) -> tuple[Any, dict[str, type]]:
    """The same features and learner: TF-IDF of 1-2 grams, one-hot categories, scaled numbers."""
    *inputs, goal = fields
    steps, types = [], {}
    for name, op_type in ((field["fieldName"], field["opType"]) for field in inputs):
        types[name] = float if op_type == "CONTINUOUS" else str
        if op_type == "TEXT":
            steps.append((TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True), name))
        elif op_type == "CATEGORICAL":
            steps.append((OneHotEncoder(handle_unknown="ignore"), [name]))
        else:
            steps.append((make_pipeline(SimpleImputer(), StandardScaler()), [name]))
    learner = Ridge() if goal["opType"] == "CONTINUOUS" else LogisticRegression(max_iter=500)
    features, rows = make_column_transformer(*steps), table[list(types)]
    if len(steps) == 1:
        features, rows = steps[0][0], table[steps[0][1]]
    return make_pipeline(features, learner).fit(rows, table[goal["fieldName"]]), types


def mixed_calls(model: textop.Model, rows: list[dict[str, Any]]) -> Iterator[Call]:
    """Four in five are good, with 1 to 40 rows; each answer is checked against `score`."""
    expected, chance = model.score(rows)["prediction"].to_numpy(), random.Random(0)
    number = next(name for name, kind in model.inputs.items() if kind == "number")

    def scored(wanted: slice) -> Callable[[int, bytes], bool]:
        return lambda status, body: (
            status == 200
            and np.array_equal(
                [row["prediction"] for row in json.loads(body)["rows"]], expected[wanted]
            )
        )

    def names_the_cell(status: int, body: bytes) -> bool:
        return status == 422 and json.loads(body)["detail"].startswith(f"{number}, row 2:")

    for _ in range(MIXED_REQUESTS):
        at, draw = chance.randrange(len(rows)), chance.random()
        if draw < 0.8:
            wanted = slice(at, at + (1 if draw < 0.7 else chance.randint(2, 40)))
            yield Call(post(rows[wanted]), scored(wanted))
        elif draw < 0.93:
            cell = chance.choice(["lots", [1], 1e300])
            yield Call(post([rows[at], rows[at] | {number: cell}]), names_the_cell)
        elif draw < 0.99:
            body = chance.choice([b"{", b"[]", b"\xff", b'{"rows": [{}]}'])
            yield Call(post(body), lambda status, _: status == 422)
        else:
            yield Call(post(b"", length=10**9), lambda status, _: status == 413)


def under_load(port: int, model: textop.Model, rows: list[dict[str, Any]]) -> Row:
    start = time.perf_counter()
    outcomes = asyncio.run(send_all(port, mixed_calls(model, rows), MIXED_CONNECTIONS))
    return Row(
        f"{len(outcomes):,} requests on {MIXED_CONNECTIONS} connections, a fifth of them bad",
        f"{outcomes.count(False)} errors or wrong answers, in {time.perf_counter() - start:.0f} s",
    )


def run(tables: Tables) -> Iterator[Row]:
    for name, only in _CASES:
        *inputs, goal = json.loads(tables.path(name, "schema.json").read_text())
        fields = [
            field | ({"text": _TEXT} if field["opType"] == "TEXT" else {})
            for field in inputs
            if field["opType"] != "INFORMATIONAL" and only in (None, field["fieldName"])
        ]
        blanks = {f["fieldName"]: "" for f in fields if f["opType"] != "CONTINUOUS"}
        train, test = (tables.read(name, part).fillna(blanks) for part in ("train", "test"))
        model = textop.train(train, goal["fieldName"], [*fields, goal], learner="linear")
        rows = json.loads(test[list(model.inputs)][:2000].to_json(orient="records"))
        with tempfile.TemporaryDirectory() as folder:
            model.save(ours := Path(folder, "model.onnx"))
            (theirs := Path(folder, "peer")).write_bytes(
                pickle.dumps(fit_peer(train, [*fields, goal]))
            )
            with (
                server("textop", "serve", ours, "--port", 0) as port,
                server("benchmarks.serving_peer", theirs) as peer_port,
            ):
                for size in (1, 100):
                    calls = [Call(post(rows[at : at + size])) for at in range(0, 1300, size)]
                    rates = rate(port, calls), rate(peer_port, calls)
                    ours_rate, peer_rate = (f"{value:,.0f} requests/s" for value in rates)
                    work = (
                        f"{name}, {only or 'every field'}: requests of {size} row{'s' * (size > 1)}"
                    )
                    ratio = f"{rates[0] / rates[1]:.1f}×"
                    yield Row(work, ours_rate, "FastAPI and scikit-learn", peer_rate, ratio)
                if "number" in model.inputs.values():
                    yield under_load(port, model, rows)
