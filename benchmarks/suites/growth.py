"""Ten times the rows, one huge row, and a million terms."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import textop
from benchmarks.harness import Row, Tables, best_time, duration
from benchmarks.memory import memory_of
from benchmarks.suites.counting import ours
from benchmarks.suites.graph import plain_session
from benchmarks.suites.streaming import measure


def run(tables: Tables) -> Iterator[Row]:
    texts, goal = tables.texts("clothing", "Review Text"), tables.read("clothing")["Rating"]
    yield from _tenfold(texts)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.onnx")
        schema = [
            {"fieldName": "text", "opType": "TEXT"},
            {"fieldName": "goal", "opType": "CONTINUOUS"},
        ]
        textop.train({"text": texts[:3000], "goal": goal[:3000]}, "goal", schema).save(path)
        rows = [text[:40] for text in texts[:10_000]]
        rows[5000] = " ".join(texts)[:1_000_000]
        yield Row("a 1 MB row among 10,000, `textop score`", _peak_of_score(path, rows))
        added = memory_of(_score_plainly, path, rows).added
        yield Row("the same as one batch, added by plain ONNX Runtime", f"{added:.0f} MB")

        text = {"maxNGramSize": 4, "minDocumentCount": 1, "maxVocabSize": 420_000}
        schema[0] = schema[0] | {"text": text}
        textop.train({"text": texts, "goal": goal}, "goal", schema, learner="linear").save(path)
        terms = f"{len(textop.load(path).feature_names):,} terms"
        yield Row(f"{terms}, loading", duration(best_time(partial(textop.load, path))))
        yield Row(f"{terms}, `textop score` of {len(texts):,} rows", _peak_of_score(path, texts))


def _tenfold(texts: list[str]) -> Iterator[Row]:
    """Each further copy has its words shuffled, so that the vocabulary grows too."""
    random, more = np.random.default_rng(0), list(texts)
    for _ in range(9):
        more += [" ".join(random.permutation(text.split())) for text in texts]
    times = [best_time(partial(ours().fit_transform, rows)) for rows in (texts, more)]
    sizes = [memory_of(ours().fit_transform, rows).added for rows in (texts, more)]
    for work, (small, large), show in [
        ("time", times, duration),
        ("peak memory added", sizes, "{:.0f} MB".format),
    ]:
        work = f"fit and transform, {len(more):,} rows, {work}"
        yield Row(work, show(large), "a tenth of the rows", show(small), f"{large / small:.1f}×")


def _peak_of_score(path: Path, rows: list[str]) -> str:
    pd.DataFrame({"text": rows}).to_parquet(path.with_name("rows.parquet"))
    return f"{measure(path.parent, f'score {path.name} rows.parquet')[0]:.0f} MB"


def _score_plainly(path: Path, rows: list[str]) -> None:
    plain_session(path.read_bytes()).run(None, {"text": np.array(rows, object)})
