"""Peak memory of `score`, `transform` and `fit` at one and ten times the rows."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

import textop
from benchmarks.harness import Row, Tables, duration

TABLE, SCORED_ROWS = "clothing", 50_000
FITTED_ROWS, WORDS_IN_ROW, DISTINCT_WORDS = 250_000, 50, 1_000_000

# A process's peak starts at its parent's, so the command is started by a small one.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure(folder: Path, command: str) -> tuple[float, float]:
    """The command's peak resident megabytes, and its seconds."""
    start = time.perf_counter()
    arguments = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "textop", *command.split()]
    peak = int(subprocess.check_output(arguments, cwd=folder))
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6, time.perf_counter() - start


def compare(work: str, folder: Path, command: str) -> Row:
    (small, _), (large, seconds) = (measure(folder, command.format(times)) for times in (1, 10))
    figure = f"{small:,.0f} MB, then {large:,.0f} MB ({large / small:.2f}×) in {duration(seconds)}"
    return Row(work, figure)


def write_generated_text(path: Path, rows: int) -> None:
    """Words drawn by Zipf's law, so that distinct n-grams grow with the rows as real ones do."""
    chance, step = np.random.default_rng(0), 50_000
    with csv.CSVWriter(path, pa.schema({"notes": pa.string()})) as writer:
        for _ in range(rows // step):
            ranks = (DISTINCT_WORDS ** chance.random(step * WORDS_IN_ROW)).astype(np.int32)
            words = pc.binary_join_element_wise("w", pa.array(ranks).cast(pa.string()), "")
            lists = pa.ListArray.from_arrays(np.arange(step + 1) * WORDS_IN_ROW, words)
            writer.write_table(pa.table({"notes": pc.binary_join(lists, " ")}))


def run(tables: Tables) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        yield from scoring(tables, Path(name))
        yield from fitting(Path(name))


def scoring(tables: Tables, folder: Path) -> Iterator[Row]:
    table, goal = tables.read(TABLE), tables.goal(TABLE)
    fields = json.loads(tables.path(TABLE, "schema.json").read_text())
    schema = [field | {"text": {}} if field["opType"] == "TEXT" else field for field in fields]
    textop.train(table, goal, schema, learner="linear").save(folder / "model.onnx")
    textop.fit(table, schema, goal=goal, sparse=True).save(folder / "sparse.onnx")
    narrow = [f | {"text": {"maxVocabSize": 100}} if "text" in f else f for f in schema]
    dense = textop.fit(table, narrow, goal=goal)
    dense.save(folder / "dense.onnx")
    rows = table.sample(SCORED_ROWS, replace=True, random_state=0)
    lines = rows.to_csv(index=False, header=False)
    for times in (1, 10):
        (folder / f"{times}.csv").write_text(rows[:0].to_csv(index=False) + lines * times, "utf-8")
        (folder / f"parts{times}").mkdir()
        for part in range(times):
            rows.to_parquet(folder / f"parts{times}" / f"{part}.parquet")
    for work, command in [
        ("score, CSV to CSV", "score model.onnx {}.csv -o out.csv"),
        ("score, a Parquet folder to Parquet", "score model.onnx parts{} -o out.parquet"),
        ("transform to .npz", "transform sparse.onnx {}.csv -o out.npz"),
        (
            f"transform to {len(dense.feature_names)} Parquet columns",
            "transform dense.onnx {}.csv -o out.parquet",
        ),
    ]:
        size = f"{SCORED_ROWS:,}, then {10 * SCORED_ROWS:,} {TABLE} rows"
        yield compare(f"{work}: {size}", folder, command)


def fitting(folder: Path) -> Iterator[Row]:
    (folder / "schema.json").write_text(json.dumps([{"fieldName": "notes", "opType": "TEXT"}]))
    sizes = []
    for times in (1, 10):
        write_generated_text(path := folder / f"text{times}.csv", times * FITTED_ROWS)
        sizes.append(f"{path.stat().st_size / 1e6:.0f} MB")
    command = "fit text{0}.csv --schema schema.json -o chunks{0}.onnx"
    yield compare(f"fit in chunks: {', then '.join(sizes)} of generated text", folder, command)
    peak, seconds = measure(folder, "fit text1.csv --schema schema.json -o whole.onnx --in-memory")
    is_same = (folder / "whole.onnx").read_bytes() == (folder / "chunks1.onnx").read_bytes()
    outcome = "the same file" if is_same else "A DIFFERENT FILE"
    yield Row(f"fit --in-memory: {sizes[0]}", f"{peak:,.0f} MB in {duration(seconds)}; {outcome}")
