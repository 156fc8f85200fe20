"""What every suite shares: the tables, timing, and the rows of the printed result."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from textop import load_schema

TABLES = ["workorders", "listings", "clothing", "banking", "injuries"]


class Row(NamedTuple):
    """One line of a suite's table. Figures are already text, with their units."""

    work: str
    textop: str
    peer: str = ""
    peer_figure: str = ""
    ratio: str = ""


class Tables(NamedTuple):
    """A folder for each table, with train.csv, test.csv and schema.json; the goal is last."""

    folder: Path

    def path(self, table: str, file: str) -> Path:
        return self.folder / table / file

    def read(self, table: str, part: str = "train") -> pd.DataFrame:
        return pd.read_csv(self.path(table, f"{part}.csv"), keep_default_na=False, na_values=[""])

    def goal(self, table: str) -> str:
        return load_schema(self.path(table, "schema.json"))[-1].name

    def text_fields(self, table: str) -> list[str]:
        return [f.name for f in load_schema(self.path(table, "schema.json")) if f.op_type == "TEXT"]

    def texts(self, table: str, field: str, part: str = "train") -> list[str]:
        return self.read(table, part)[field].fillna("").tolist()


def best_time(work: Callable[[], object], budget: float = 2.0, most: int = 15) -> float:
    """The fastest of as many runs as start within `budget` seconds."""
    times: list[float] = []
    while len(times) < most and sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def race(work: str, ours: float, peer: str, theirs: float) -> Row:
    """A row for two times in seconds. Above 1×, textop is the faster."""
    return Row(work, duration(ours), peer, duration(theirs), f"{theirs / ours:.1f}×")
