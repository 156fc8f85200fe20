"""The service, as a process of its own on loopback, and its app for what needs no socket."""

import hashlib
import http.client
import json
import os
import re
import select
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import numpy as np
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

import textop
from textop.demo import SCHEMA
from textop.errors import DataError
from textop.serving import create_app

GOOD = {"order": "WO-1", "machine": "loader", "hours": 900, "notes": "Hydraulic leak at pump"}
LIMIT = 200_000


@contextmanager
def serving(path, *options, start=("-m", "textop"), **environment):
    """A client of the command, and a list that gets all it printed once it has stopped."""
    command = [sys.executable, *start, "serve", path, "--port", "0", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=os.environ | environment, **pipes) as process:
        printed = [process.stdout.readline()]
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", printed[0])[0]
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                yield client, printed
        finally:
            process.send_signal(signal.SIGINT)
            printed += process.stdout.readlines()
    assert process.returncode == 0


@pytest.fixture(scope="module")
def service(files):
    with serving(files / "model.onnx", "--max-body", str(LIMIT)) as (client, _):
        yield client


@pytest.fixture(scope="module")
def app(model):
    with TestClient(create_app(model)) as client:
        yield client


def records(frame):
    return json.loads(frame.to_json(orient="records"))


def assert_scores(rows, expected):
    assert [list(row) for row in rows] == [list(expected.columns)] * len(expected)
    for name, column in expected.items():
        found = [row[name] for row in rows]
        assert (np.float32(found).tolist() if column.dtype == "f4" else found) == column.tolist()


@pytest.mark.parametrize("count", [0, 1, 600])
def test_rows_get_what_score_gives(service, model, orders, count):
    answer = service.post("/score", json={"rows": records(orders[:count])})
    assert_scores(answer.json()["rows"], model.score(orders[:count]))


@pytest.mark.parametrize("goal", ["hours", "machine"])
def test_numbers_and_classes(orders, goal):
    model = textop.train(orders[:200], goal, SCHEMA, learner="linear")
    answer = TestClient(create_app(model)).post("/score", json={"rows": records(orders[:9])})
    assert_scores(answer.json()["rows"], model.score(orders[:9]))


@pytest.mark.parametrize("route", ["/score", "/transform"])
@pytest.mark.parametrize("count", [1, 600])
def test_transforms(features, sparse_features, orders, route, count):
    expected, body = features.transform(orders[:count]), {"rows": records(orders[:count])}
    for fitted in (features, sparse_features):
        rows = TestClient(create_app(fitted)).post(route, json=body).json()["rows"]
        assert [row.pop("order") for row in rows] == orders["order"][:count].tolist()
        found = [[row.get(name, 0) for name in fitted.feature_names] for row in rows]
        assert np.array_equal(np.float32(found), expected)
        assert sum(map(len, rows)) == (
            np.count_nonzero(found) if fitted.is_sparse else expected.size
        )


CELLS = st.one_of(
    st.sampled_from([" loader ", "LEAK\0", "leak \ud83d", "1.0", "1,5", "NA", "yes", "", 10**40]),
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    st.sampled_from([[], ["leak"], {"a": 1}]),
)


@pytest.fixture(scope="module")
def every_type(orders):
    table = orders.assign(machine=["loader", "1", "true"] * 200)
    return textop.fit(table, SCHEMA), TestClient(create_app(textop.fit(table, SCHEMA)))


@given(
    st.lists(
        st.dictionaries(
            st.sampled_from(["machine", "hours", "notes", "costly"]), CELLS, max_size=2
        ),
        min_size=1,
        max_size=3,
    )
)
def test_any_cell_is_read_as_in_a_table(every_type, changes):
    fitted, client = every_type
    rows = [GOOD | {"costly": True} | change for change in changes]
    answer = client.post("/score", content=json.dumps({"rows": rows}))
    try:
        expected = fitted.transform(rows)
    except DataError as error:
        assert answer.status_code == 422
        assert answer.json() == {"detail": str(error), "row": error.row, "field": error.field}
    else:
        found = [list(row.values())[1:] for row in answer.json()["rows"]]
        assert np.array_equal(np.float32(found), expected)


def test_keys_match_as_headers_do_and_identifiers_are_copied(app):
    shouted = {key.upper(): value for key, value in GOOD.items()} | {"ORDER": 7, "other": []}
    nameless = {key: value for key, value in GOOD.items() if key != "order"}
    rows = app.post("/score", json={"rows": [GOOD, shouted, nameless]}).json()["rows"]
    assert [row.pop("order") for row in rows] == ["WO-1", 7, None]
    assert rows == app.post("/score", json={"rows": [nameless]}).json()["rows"] * 3


@pytest.mark.parametrize(
    ("row", "field", "message"),
    [
        (GOOD | {"hours": "lots"}, "hours", 'hours, row 2: "lots" is not a number.'),
        (GOOD | {"hours": 1e39}, "hours", "too large"),
        (GOOD | {"order": {}}, "order", "not a single value"),
        ({"machine": None, "hours": None, "note": "leak"}, "notes", "Send null"),
        ("leak", None, "Row 2 is not an object"),
    ],
)
def test_a_bad_row_is_named(app, row, field, message):
    answer = app.post("/score", json={"rows": [GOOD, row]})
    assert (answer.status_code, answer.json()["row"], answer.json()["field"]) == (422, 2, field)
    assert message in answer.json()["detail"]


@pytest.mark.parametrize(
    "body", [b"", b"{", b"[]", b'{"rows": {}}', b"\xff\xfe{", b"[" * 10**5, b"1" * 10**4]
)
def test_a_bad_body_is_told_the_shape(app, body):
    answer = app.post("/score", content=body)
    assert answer.status_code == 422
    assert '{"rows": [' in answer.json()["detail"]


def test_a_large_body_is_refused_before_it_is_sent(service):
    connection = http.client.HTTPConnection(service.base_url.host, service.base_url.port, 60)
    connection.request("POST", "/score", headers={"Content-Length": str(LIMIT + 1)})
    answer = connection.getresponse()
    assert answer.status == 413
    assert "200,000 bytes" in json.load(answer)["detail"]
    exact = json.dumps({"rows": [GOOD]}).ljust(LIMIT)
    assert service.post("/score", content=exact).status_code == 200


def test_other_limits(model, app):
    small = TestClient(create_app(model, max_body=100))
    assert small.post("/score", content=iter([b" " * 60] * 2)).status_code == 413  # no length
    assert app.post("/score", json={"rows": [{}] * 10_001}).status_code == 413


def test_concurrent_requests_get_their_own_answers(service, model, orders):
    rows, expected = records(orders), model.score(orders)

    def ask(at):
        wanted = slice(at, at + (60 if at % 7 == 0 else 1))
        if at % 5 == 0:
            assert service.post("/score", json={"rows": [{}]}).status_code == 422
        answer = service.post("/score", json={"rows": rows[wanted]})
        assert_scores(answer.json()["rows"], expected[wanted])

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(ask, range(200)))


def test_it_describes_itself(service, model):
    digest = hashlib.sha256(model.content).hexdigest()
    assert service.get("/health").json() == {"status": "ok", "sha256": digest}
    assert textop.load_schema(service.get("/schema").json()) == model.schema
    assert "openapi.json" in service.get("/", follow_redirects=True).text
    operation = service.get("/openapi.json").json()["paths"]["/score"]["post"]

    def row_of(part):
        return part["content"]["application/json"]["schema"]["properties"]["rows"]["items"]

    asked, answered = row_of(operation["requestBody"]), row_of(operation["responses"]["200"])
    assert asked["required"] == ["machine", "hours", "notes"]
    example = {name: field.get("examples", [0])[0] for name, field in asked["properties"].items()}
    [row] = service.post("/score", json={"rows": [example]}).json()["rows"]
    assert list(row) == list(answered["properties"])


def test_without_a_token_only_local_names_are_answered(service):
    for host, status in [("localhost:1", 200), ("[::1]:1", 200), ("site.test", 403)]:
        assert service.get("/schema", headers={"Host": host}).status_code == status


def test_a_token_guards_all_but_health_and_logs_hold_no_row(files):
    with serving(files / "model.onnx", TEXTOP_TOKEN="sesame") as (client, printed):
        assert client.get("/health").status_code == 200
        for header in [b"", b"Bearer", b"Bearer sesam", b"Basic sesame", b"Bearer \xe9"]:
            for route in ("/score", "/schema", "/openapi.json"):
                assert client.get(route, headers={"Authorization": header}).status_code == 401
        client.headers["Authorization"] = "Bearer sesame"
        for row, status in [(GOOD, 200), (GOOD | {"hours": "private"}, 422)]:
            assert client.post("/score?q=private", json={"rows": [row]}).status_code == status
    assert len(printed) == 1
    assert "sesame" not in printed[0]


def test_it_can_be_mounted(model):
    (outer := FastAPI()).mount("/orders", create_app(model, token="sesame"))
    statuses = [TestClient(outer).get(f"/orders/{r}").status_code for r in ("health", "schema")]
    assert statuses == [200, 401]


def test_a_failure_is_logged_without_its_message(model, monkeypatch, caplog):
    def fail(rows, *_):
        raise RuntimeError(rows)

    monkeypatch.setattr("textop.serving.answers.read_columns", fail)
    answer = TestClient(create_app(model)).post("/score", json={"rows": [GOOD]})
    assert answer.status_code == 500
    assert "RuntimeError" in caplog.text
    assert "leak" not in caplog.text + answer.text


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "scoring.test"])
def test_another_address_needs_a_token(model, monkeypatch, host):
    monkeypatch.delattr(socket, "create_server")  # whatever happens, nothing listens there
    with pytest.raises(textop.TextopError, match="token is required"):
        textop.serve(model, host=host)
    with pytest.raises(textop.TextopError, match="A token is one or more"):
        textop.serve(model, host=host, token="")


def test_a_port_in_use(model, service):
    with pytest.raises(textop.TextopError, match=r"in use\. Choose another"):
        textop.serve(model, port=service.base_url.port)


def stalled(url, sent):
    connection = socket.create_connection((url.host, url.port), timeout=30)
    connection.sendall(sent)
    return connection


HEAD = b"POST /score HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"


def test_stalled_clients_are_cut_off_and_hold_up_nothing(files):
    script = (
        "import sys, textop.cli, textop.serving.connections as c, textop.serving.guards as g;"
        "c.STALL_SECONDS = g.BODY_SECONDS = 0.5; textop.cli.main(sys.argv[1:])"
    )
    with serving(files / "model.onnx", start=["-c", script]) as (client, _):
        waiting = [stalled(client.base_url, sent) for sent in (b"", b"POST /sc", HEAD % 9 + b"{")]
        assert client.post("/score", json={"rows": [GOOD]}).status_code == 200
        answers = []
        for connection in waiting:
            with connection, suppress(ConnectionResetError):
                answers.append(connection.recv(12))
        assert [answer for answer in answers if answer] == [b"HTTP/1.1 408"]


def test_large_bodies_in_flight_are_bounded(files):
    with serving(files / "model.onnx", "--max-body", "1000000") as (client, _):
        waiting = []
        for _ in range(8):
            with suppress(ConnectionError):
                waiting.append(stalled(client.base_url, HEAD % 10**6 + b" " * 900_000))
        assert client.post("/score", json={"rows": [GOOD] * 100}).status_code == 200
        assert select.select(waiting, [], [], 20)[0], "none was refused"
        for connection in waiting:
            connection.close()


def test_it_stops_on_sigterm_though_a_client_stalls(files):
    command = [sys.executable, "-m", "textop", "serve", files / "model.onnx", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        url = httpx.URL(re.search(r"http://\S+", process.stderr.readline())[0])
        with stalled(url, HEAD % 9 + b"{"):
            assert httpx.get(url.join("/health"), trust_env=False).status_code == 200
            process.terminate()
            assert process.wait(20) == 143
        assert not process.stderr.read()
