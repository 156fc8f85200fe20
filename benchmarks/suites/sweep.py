"""`auto` against `linear` and a constant, on small and awkward tables. Some are generated."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

import textop
from benchmarks.harness import Row, Tables

_SEEDS, _TEST_ROWS, _CLEARLY = (0, 1), 2000, 0.05
_SIZES = (30, 100, 300, 1000, 3000)

Make = Callable[[int, np.random.Generator], tuple[pd.DataFrame, pd.DataFrame]]
"""Training rows and test rows, with the goal in "y"."""


def run(tables: Tables) -> Iterator[Row]:
    gaps = []
    for name, make, sizes in _cases(tables):
        for rows in sizes:
            runs = [scores(*make(rows, np.random.default_rng([seed, rows]))) for seed in _SEEDS]
            auto, linear, constant = np.mean(runs, axis=0)
            gaps.append(auto - max(linear, constant))
            others = f"{linear:.3f}; {constant:.3f}"
            yield Row(f"{name}, {rows:,} rows", f"{auto:.3f}", "linear; constant", others)
    worse = sum(gap < -_CLEARLY for gap in gaps)
    yield Row(f"cases over {_CLEARLY} behind the better of the two", f"{worse} of {len(gaps)}")
    yield Row("mean lead; least lead", f"{np.mean(gaps):+.3f}; {min(gaps):+.3f}")


def scores(train: pd.DataFrame, test: pd.DataFrame) -> list[float]:
    """R² for a number, the same of the probabilities for two classes, and accuracy for more."""
    found = []
    for learner in ("auto", "linear"):
        with warnings.catch_warnings(action="ignore"):
            scored = textop.train(train, "y", learner=learner, folds=1).score(test)
        found.append(scored["probability_true" if test.y.dtype == bool else "prediction"])
    if test.y.dtype.kind in "fib":
        errors = (np.mean(np.square(p - test.y * 1.0)) for p in (*found, train.y.mean()))
        return [1 - error / np.var(test.y * 1.0) for error in errors]
    return [np.mean(predicted == test.y) for predicted in (*found, train.y.mode()[0])]


def _cases(tables: Tables) -> Iterator[tuple[str, Make, tuple[int, ...]]]:
    goals: dict[str, Callable] = {
        "a number": lambda signal, random: signal + random.normal(size=len(signal)),
        "a number of noise": lambda signal, random: random.normal(size=len(signal)),
        "a skewed amount": lambda signal, random: np.exp(
            (signal + random.normal(size=len(signal))) / 1.5
        ),
        "heavy-tailed errors": lambda signal, random: signal + random.standard_t(2.5, len(signal)),
        "two classes": lambda signal, random: signal + random.logistic(size=len(signal)) > 0,
        "two classes of noise": lambda signal, random: random.random(len(signal)) < 0.5,
        "a rare class": lambda signal, random: signal + random.logistic(size=len(signal)) > 3.5,
        "5 classes of noise": lambda signal, random: random.choice(list("aaabbcde"), len(signal)),
    }
    for name, goal in goals.items():
        yield name, partial(_orders, goal), _SIZES[name == "a rare class" : 4]
    yield "typos in fields and goal", partial(_orders, goals["a number"], typos=True), _SIZES[:4]
    yield "in step with a skewed field", _prices, _SIZES[:4]
    for classes, sizes in {5: _SIZES[:4], 30: _SIZES[1:4], 150: _SIZES[2:]}.items():
        yield f"{classes} uneven classes", partial(_topics, classes), sizes
    for table, sizes in {"banking": _SIZES[1:], "injuries": _SIZES[:4]}.items():
        yield table, partial(_sample, tables, table), sizes
    for table in ("workorders", "listings", "clothing", "costs"):
        yield table, partial(_sample, tables, table), _SIZES[:4]


def _sample(tables: Tables, table: str, rows: int, random: np.random.Generator) -> tuple:
    parts = (tables.read(table, part) for part in ("train", "test"))
    train, test = (part.rename(columns={tables.goal(table): "y"}) for part in parts)
    return train.sample(rows, random_state=random), test[:_TEST_ROWS]


def _texts(words: np.ndarray) -> list[str]:
    return [" ".join(f"w{word}" for word in row) for row in words]


def _orders(goal: Callable, rows: int, random: np.random.Generator, typos: bool = False) -> tuple:
    total = rows + _TEST_ROWS
    words = random.zipf(1.3, (total, 8)) % 500
    site, year = random.integers(5, size=total), random.integers(2000, 2024, total)
    signal = random.normal(0, 0.3, 500)[words].sum(axis=1) + site / 2 + (year - 2000) / 8
    table = pd.DataFrame({"notes": _texts(words), "site": np.array([*"ABCDE"])[site], "year": year})
    table["y"] = goal(signal - signal.mean(), random)
    if typos:
        table.loc[[0, 1], "year"] = [200, 20150]
        table.loc[2, "y"] = 5000
    return table[:rows], table[rows:]


def _prices(rows: int, random: np.random.Generator) -> tuple:
    area = random.lognormal(4, 0.9, rows + _TEST_ROWS)
    table = pd.DataFrame({"area": area, "age": random.random(len(area))})
    table["y"] = area * random.normal(10, 1, len(area))
    return table[:rows], table[rows:]


def _topics(count: int, rows: int, random: np.random.Generator) -> tuple:
    shares = 1 / np.arange(3, count + 3)
    classes = random.choice(count, rows + _TEST_ROWS, p=shares / shares.sum())
    own = 1000 + classes[:, None] * 10 + random.integers(10, size=(len(classes), 8))
    words = np.where(random.random(own.shape) < 0.3, own, random.zipf(1.3, own.shape) % 500)
    table = pd.DataFrame({"notes": _texts(words), "y": [f"c{at}" for at in classes]})
    return table[:rows], table[rows:]
