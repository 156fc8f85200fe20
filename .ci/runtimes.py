"""Score the same files on every minor release of ONNX Runtime from 1.17. CI doesn't run it.

    .venv/bin/python .ci/runtimes.py [MINOR ...]

It needs uv, and downloads each release. A release must give what the installed one does.
"""

import pickle
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnxruntime

import textop
from textop.demo import SCHEMA, work_orders
from textop.graph.sessions import as_feeds
from textop.testing import ODD_ROWS

_MORE_FIELDS = [
    {"fieldName": "tags", "opType": "LABELS"},
    {"fieldName": "opened", "opType": "DATE"},
]
_SCORE = """
import pickle, sys, numpy as np, onnxruntime
for content, columns, expected in pickle.load(open(sys.argv[1], "rb")):
    feeds = {n: np.array(c, object if isinstance(c[0], str) else float) for n, c in columns.items()}
    found = onnxruntime.InferenceSession(content).run(list(expected), feeds)
    for values, wanted in zip(found, expected.values()):
        if values.dtype.kind == "f":
            np.testing.assert_allclose(values, wanted, rtol=1e-4, atol=1e-5)
        else:
            assert values.tolist() == wanted
"""


def cases() -> list[tuple[bytes, dict, dict]]:
    orders, rows = work_orders(1600), work_orders(len(ODD_ROWS) + 30, seed=1)
    rows.loc[: len(ODD_ROWS) - 1, "notes"] = [row or "" for row in ODD_ROWS]
    rows.loc[::3, "machine"] = rows["machine"][::3].str.upper()
    for table in (orders, rows):
        table["tags"] = table["machine"].str.replace(" ", "|")
        table["opened"] = 1.7e9 + 40_000.0 * np.arange(len(table))
    trainings: list[tuple[str, dict]] = [
        ("costly", {"recall": 0.8}),
        ("costly", {"learner": "forest"}),
        ("hours", {"interval": 0.9}),
        ("machine", {"ignore": "tags"}),
        ("tags", {"ignore": "machine"}),
    ]
    schema, found = [*SCHEMA, *_MORE_FIELDS], []
    for goal, options in trainings:
        model = textop.train(orders, goal, schema, folds=1, **options)
        feeds = as_feeds(textop.open_table(rows).read(model.inputs))
        values = model.session.run(model.output_names, feeds)
        expected = {n: v.tolist() for n, v in zip(model.output_names, values, strict=True)}
        found.append((model.content, {n: c.tolist() for n, c in feeds.items()}, expected))
    return found


def main() -> None:
    newest = int(onnxruntime.__version__.split(".")[1])
    uv, failed = Path(sys.executable).with_name("uv"), False
    with TemporaryDirectory() as folder:
        (saved := Path(folder, "cases.pickle")).write_bytes(pickle.dumps(cases()))
        for minor in map(int, sys.argv[1:] or range(17, newest + 1)):
            needs = [f"--with=onnxruntime==1.{minor}.*", *["--with=numpy<2"] * (minor < 19)]
            command = [uv, "run", "--quiet", "--isolated", "--no-project", *needs]
            done = subprocess.run(
                [*command, "python", "-c", _SCORE, saved], capture_output=True, text=True
            )
            failed |= bool(done.returncode)
            print(
                f"1.{minor}:",
                done.stderr.strip()[-400:] if done.returncode else "equal",
                flush=True,
            )
    sys.exit(failed)


if __name__ == "__main__":
    main()
