"""Which rows must stay in one fold, because a model could recognise one from another."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from textop.errors import DataError
from textop.strings.levels import Levels, is_missing, value_counts
from textop.tables import convert
from textop.training.duplicates import similar_rows

if TYPE_CHECKING:
    from textop.registry import Registry

_LARGEST_SHARE, _ALWAYS_ALLOWED = 0.1, 5


def group_rows(
    table: pa.Table,
    registry: Registry,
    *,
    asked: Sequence[str],
    identifiers: Sequence[str],
    texts: Sequence[str],
) -> tuple[np.ndarray, list[str]]:
    """Each row's group, and the fields that joined any rows.

    A text in over a tenth of the rows is in effect a category, which new rows will have too, and
    no fold could hold it. It joins no rows; nor does a chain of near texts that grows so large.
    """
    groups, reasons = np.arange(len(table)), []
    largest = max(_ALWAYS_ALLOWED, _LARGEST_SHARE * len(table))
    similar = similar_rows({name: table[name] for name in texts}, registry)
    for name in dict.fromkeys([*asked, *identifiers, *texts]):
        joined = groups
        if name in asked or name in identifiers:
            joined = _join(groups, _equal_rows(table[name]))
            if not joined.any() and name in asked:
                raise DataError(
                    f"{name}: grouping by this field puts every row in one group, which leaves "
                    "none to validate on. Group by a field with more values.",
                    field=name,
                )
            joined = joined if joined.any() else groups
        if name in texts:
            by_text = reduce(
                lambda so_far, pairs: _join(so_far, pairs, largest),
                similar[name],
                np.arange(len(table)),
            )
            joined = _join(joined, np.column_stack([np.arange(len(table)), by_text]), largest)
        if (joined != groups).any():
            reasons.append(name)
        groups = joined
    return groups, reasons


def _equal_rows(column: pa.ChunkedArray) -> np.ndarray:
    """Each row that has a value, paired with the first row that has the same."""
    column = convert(column, "level", "")
    levels = Levels.learn(value_counts(column))
    codes = levels.codes(column)
    rows = np.flatnonzero(~np.array([*map(is_missing, levels.names)])[codes])
    return np.column_stack([rows, np.unique(codes, return_index=True)[1][codes[rows]]])


def _join(groups: np.ndarray, pairs: np.ndarray, largest: float = np.inf) -> np.ndarray:
    """Groups, named by their first rows, merged along pairs unless that makes one too large."""
    merged = groups.copy()
    while len(pairs := pairs[merged[pairs[:, 0]] != merged[pairs[:, 1]]]):
        ends = merged[pairs]
        np.minimum.at(merged, ends.max(axis=1), ends.min(axis=1))
        while (merged != (roots := merged[merged])).any():
            merged = roots
    return np.where(np.bincount(merged)[merged] > largest, groups, merged)
