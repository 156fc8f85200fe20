"""A table of 100 rows, in a running process and as a whole command."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Row, Tables, best_time, race
from benchmarks.suites.counting import ours, theirs

_START = """
import joblib, pandas as pd
rows = pd.read_csv("rows.csv")
texts = rows["text"].fillna("")
"""
_FIT = """
from sklearn.feature_extraction.text import CountVectorizer
joblib.dump(CountVectorizer(ngram_range=(1, 2), min_df=2).fit(texts), "features.joblib")
"""
_TRANSFORM = """
vectorizer = joblib.load("features.joblib")
counts = vectorizer.transform(texts).toarray()
pd.DataFrame(counts, columns=vectorizer.get_feature_names_out()).to_csv("out.csv")
"""
_TRAIN = """
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), min_df=2), RidgeCV())
seen, held, seen_goal, held_goal = train_test_split(texts, rows["goal"], test_size=0.2)
print(model.fit(seen, seen_goal).score(held, held_goal))
joblib.dump(model.fit(texts, rows["goal"]), "model.joblib")
"""
_SCORE = """
pd.DataFrame({"prediction": joblib.load("model.joblib").predict(texts)}).to_csv("out.csv")
"""
_COMMANDS = {
    "fit rows.csv -o features.onnx": _FIT,
    "transform features.onnx rows.csv -o out.csv": _TRANSFORM,
    "train rows.csv --goal goal --learner linear -o model.onnx": _TRAIN,
    "score model.onnx rows.csv -o out.csv": _SCORE,
}


def run(tables: Tables) -> Iterator[Row]:
    table = tables.read("clothing")[["Review Text", "Rating"]][:100].set_axis(
        ["text", "goal"], axis=1
    )
    table["goal"] += 0.5  # so that it is detected as a number
    for name, texts in {
        "reviews": table["text"].fillna("").tolist(),
        "work orders": tables.texts("workorders", "OriginalShorttext")[:100],
    }.items():
        for method in ("fit_transform", "transform"):
            calls = (partial(getattr(make().fit(texts), method), texts) for make in (ours, theirs))
            time, peer_time = (best_time(call, most=200) for call in calls)
            yield race(f"100 {name}, {method}", time, "CountVectorizer", peer_time)

    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "rows.csv"), index=False)

        def python(*arguments: str) -> float:
            command = [sys.executable, *arguments]
            call = partial(subprocess.run, command, cwd=folder, check=True, capture_output=True)
            return best_time(call, budget=6, most=5)

        for command, script in _COMMANDS.items():
            time, peer_time = (
                python("-m", "textop", *command.split()),
                python("-c", _START + script),
            )
            work = f"100 reviews, `textop {command.split()[0]}`"
            yield race(work, time, "a scikit-learn script", peer_time)
