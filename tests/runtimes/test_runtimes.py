"""The same files give the same results in Node.js, in WebAssembly and in the oldest runtime.

To run these: npm install --prefix tests/runtimes --ignore-scripts
"""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

import textop
from tests.support import fit_text
from textop.testing import ODD_ROWS, generated_rows

HERE = Path(__file__).parent
RUNTIMES = ["onnxruntime-node", "onnxruntime-web", "onnxruntime-oldest"]
TRAINING = generated_rows()
# The JavaScript bindings end a string at its first NUL, before the graph sees it.
NOTES = [*TRAINING[:20], *((row or "").replace("\0", "") for row in ODD_ROWS)]
ROWS = {
    "notes": NOTES,
    "hours": [None if at % 7 == 0 else at / 3 for at in range(len(NOTES))],
    "site": [["north", "south", "", "new"][at % 4] for at in range(len(NOTES))],
}
KINDS = ["counts", "presence", "frequency", "tfidf", "chars", "stats"]
PLUGIN_KINDS = [
    *({"kind": kind, "components": 4} for kind in ["lsa", "eigenwords", "topics"]),
    {"kind": "topics", "components": 4, "method": "nmf", "label": "nmf"},
    {"kind": "entities", "names": {"part": ["main valve", "pump"]}},
]


def transform(features, sparse=False, **text):
    return lambda: fit_text(TRAINING, features=features, **text).to_model(sparse=sparse)


def model(learner, goal):
    table = {
        "notes": TRAINING,
        "hours": [at % 11 for at in range(len(TRAINING))],
        "site": [["north", "south"][at % 2] for at in range(len(TRAINING))],
        "goal": [goal(row) for row in TRAINING],
    }
    return lambda: textop.train(table, "goal", learner=learner, folds=1)


FILES = {
    "kinds": transform([{"kind": kind} for kind in KINDS], stem="english", stripAccents=True),
    "pattern": transform([{"kind": "counts"}], sparse=True, tokenizer={"pattern": r"[\pL\d-]+"}),
    "plugins": transform(PLUGIN_KINDS),
    "boolean": model("auto", lambda row: "leak" in row),
    "number": model("auto", lambda row: len(row) / 7),
    "classes": model("auto", lambda row: row.split()[1]),
    "average": model(["tree", "forest", "boosting", "neural", "svm"], lambda row: row.split()[1]),
}

pytestmark = [
    pytest.mark.skipif(not (HERE / "node_modules").is_dir(), reason="run npm install"),
    pytest.mark.filterwarnings("ignore:notes may give the goal away"),
]


@pytest.mark.parametrize("name", FILES)
def test_every_runtime_agrees(name, tmp_path):
    made, path = FILES[name](), tmp_path / "model.onnx"
    made.save(path)
    types = {field: "float64" if field == "hours" else "string" for field in made.inputs}
    spans = [slice(None), slice(1), slice(0)]
    batches = [{field: ROWS[field][span] for field in types} for span in spans]
    for runtime in RUNTIMES:
        printed = subprocess.check_output(
            ["node", HERE / "score.cjs", runtime, path],
            input=json.dumps({"types": types, "batches": batches}).encode(),
        )
        for batch, results in zip(batches, json.loads(printed), strict=True):
            feeds = {f: np.array(c, float if f == "hours" else object) for f, c in batch.items()}
            for output, expected in zip(
                results, made.session.run(list(results), feeds), strict=True
            ):
                assert_same(results[output], expected.ravel(), f"{output} in {runtime}")


def assert_same(got, expected, where):
    if expected.dtype.kind == "f" and (expected % 1).any():
        np.testing.assert_allclose(got, expected, rtol=1e-5, atol=1e-6, err_msg=where)
    else:
        assert got == expected.tolist(), where
