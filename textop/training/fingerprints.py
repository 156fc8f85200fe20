"""Four bytes for each training row, by which `evaluate` knows that row again."""

import base64
import zlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.datasets.goals import Goal
from textop.schema.spelling import comparable, spell

_MIX = np.uint64(0x9E3779B97F4A7C15)


def fingerprints(inputs: pa.Table, goal: Goal) -> np.ndarray:
    """Of each row's inputs and goal, whatever their case and spacing. Saved files depend on it."""
    mixed = np.zeros(len(goal), np.uint64)
    for column in [*inputs.columns, pa.array(goal.written())]:
        mixed = (mixed ^ (mixed >> np.uint64(29)) ^ _hashes(column)) * _MIX
    return (mixed >> np.uint64(32)).astype("<u4")


def _hashes(column: pa.ChunkedArray) -> np.ndarray:
    if column.type == pa.float64():
        return np.asarray(column.fill_null(np.inf)).astype(np.float32).view(np.uint32)
    distinct = pc.unique(column)
    spelt = ("" if value is None else comparable(spell(value)) for value in distinct.to_pylist())
    hashes = np.array([zlib.crc32(value.encode()) for value in spelt], np.uint32)
    return hashes[np.asarray(pc.index_in(column, distinct))]


def packed(prints: np.ndarray) -> str:
    """In sorted order, so that they don't tell the order of the rows."""
    return base64.b64encode(np.unique(prints).tobytes()).decode()


def is_among(prints: np.ndarray, saved: str) -> np.ndarray:
    return np.isin(prints, np.frombuffer(base64.b64decode(str(saved), validate=True), "<u4"))
