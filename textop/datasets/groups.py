"""Which rows must not be on both sides of a split, because a model could know one by another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.common import progress
from textop.datasets.dataset import Dataset, column_of, same_column
from textop.datasets.duplicates import neighbours, similar_rows
from textop.errors import DataError
from textop.features import input_fields
from textop.registry import Registry
from textop.schema import Schema
from textop.schema.spelling import as_names
from textop.strings.levels import Levels, is_missing, value_counts
from textop.tables import Source, text_fields

_LARGEST_SHARE, _ALWAYS_ALLOWED = 0.1, 5
_MANY_VALUES, _MOST_REPEATS = 20, 10
_AGREEMENT = 0.9  # of the goal's variation, which copies of a row don't have


@dataclass(frozen=True)
class Grouping:
    groups: np.ndarray
    """Rows with the same number stay in one fold."""
    reasons: list[str]
    """The fields that joined any rows."""
    copies: list[tuple[np.ndarray, np.ndarray]]
    """For each way of being a copy: a number that copies share, and further pairs of rows."""

    @classmethod
    def of(
        cls,
        source: Source,
        data: Dataset,
        fields: Schema,
        registry: Registry,
        group: str | Sequence[str] | None,
    ) -> Grouping:
        """Rows that share a `group` field or an identifier, and rows that are copies."""
        asked = as_names(group)
        named = source.present(registry.identifiers(fields))
        alone = groups = np.arange(len(data))
        reasons, copies = list[str](), []
        for name in dict.fromkeys([*asked, *named]):
            joined = _join(groups, _equal_rows(column_of(source, name, "level", data.goal)))
            if name in asked:
                _check_group(source, name, data.goal.name, joined)
            if joined.any() and (joined != groups).any():
                groups, reasons = joined, [*reasons, name]
        largest = max(_ALWAYS_ALLOWED, _LARGEST_SHARE * len(data))
        with progress.task("Finding repeated rows"):
            for name, tiers in _copies(data, fields, registry).items():
                # A text in over a tenth of the rows is in effect a category, as new rows will show.
                labels = alone
                for pairs in tiers:
                    labels = _join(labels, pairs, largest)
                copies.append((labels, tiers[1]))
                joined = _join(groups, np.column_stack([alone, labels]), largest)
                if (joined != groups).any():
                    groups, reasons = joined, [*reasons, name]
        return cls(groups, reasons, copies)

    def without_copies(self, fitted: np.ndarray, held: np.ndarray) -> np.ndarray:
        """The fitted rows, less copies of held-out ones that no group was small enough to join."""
        for labels, pairs in self.copies:
            is_held = np.isin(np.arange(len(labels)), labels[held])
            ends = labels[pairs]
            is_held[ends[is_held[ends].any(axis=1)]] = True
            fitted = fitted[~is_held[labels[fitted]]]
        return fitted


def _check_group(source: Source, name: str, goal: str, groups: np.ndarray) -> None:
    if same_column(source, name, goal):
        problem = "grouping by the goal would hold out only values that the model has never seen."
    elif not groups.any():
        problem = "grouping by this field puts every row in one group, which can't be split."
    else:
        return
    raise DataError(
        f"{name}: {problem} Group by a field such as a customer or a machine.", field=name
    )


def _copies(data: Dataset, fields: Schema, registry: Registry) -> dict[str, Sequence[np.ndarray]]:
    """For each reason, pairs of rows: the same ones, very near ones, then any less near."""
    types = {f.name: registry.op_type(f).value_type for f in input_fields(fields, registry)}
    texts = {name: data.table[name] for name in text_fields(types)}
    found: dict[str, Sequence[np.ndarray]] = dict(similar_rows(texts))
    no_pairs, codes = np.zeros((0, 2), int), {}
    for name, kind in types.items():
        column = data.table[name]
        codes[name] = _codes(column) if kind in ("level", "category") else _ranks(column)
        is_prose = kind in ("level", "category") and _is_prose(column)
        if is_prose and len(pairs := _repeats(codes[name])) and _agree(data, pairs):
            found[name] = pairs, no_pairs
    rows = np.unique(np.column_stack(list(codes.values())), axis=0, return_inverse=True)[1].ravel()
    sizes = {name: len(np.unique(own)) for name, own in codes.items()}
    if any(sizes[name] >= _MANY_VALUES for name in types if types[name] in ("number", "text")):
        return found | {"every input": (neighbours(rows), no_pairs)}
    # Rows of a few categories repeat by chance, and new rows will have the same ones.
    is_one_field = max(sizes.values()) > 0.8 * len(np.unique(rows))
    if len(pairs := _repeats(rows)) and (not is_one_field or _agree(data, pairs)):
        found["every input"] = pairs, no_pairs
    return found


def _repeats(codes: np.ndarray) -> np.ndarray:
    """Pairs of rows with a value that is rare among many, as that of a copied row is."""
    sizes, pairs = np.bincount(codes), neighbours(codes)
    return pairs[sizes[codes[pairs[:, 0]]] <= min(np.count_nonzero(sizes) / 6, _MOST_REPEATS)]


def _agree(data: Dataset, pairs: np.ndarray) -> bool:
    goal = np.unique(data.goal.values, return_inverse=True)[1]
    by_chance = 1 - np.square(np.bincount(goal) / len(goal)).sum()
    return bool(np.mean(goal[pairs[:, 0]] != goal[pairs[:, 1]]) <= (1 - _AGREEMENT) * by_chance)


def _is_prose(column: pa.ChunkedArray) -> bool:
    return bool((pc.mean(pc.count_substring(column.unique(), " ")).as_py() or 0) >= 2)


def _ranks(column: pa.ChunkedArray) -> np.ndarray:
    return np.asarray(pc.index_in(column, column.unique()))


def _codes(column: pa.ChunkedArray) -> np.ndarray:
    return Levels.learn(value_counts(column)).codes(column)


def _equal_rows(column: pa.ChunkedArray) -> np.ndarray:
    """Pairs that chain together the rows with one value. A missing value joins nothing."""
    levels = Levels.learn(value_counts(column))
    pairs = neighbours(codes := levels.codes(column))
    return pairs[~np.array([*map(is_missing, levels.names)])[codes[pairs[:, 0]]]]


def _join(groups: np.ndarray, pairs: np.ndarray, largest: float = np.inf) -> np.ndarray:
    """Groups, named by their first rows, merged along pairs unless that makes one too large."""
    merged = groups.copy()
    while len(pairs := pairs[merged[pairs[:, 0]] != merged[pairs[:, 1]]]):
        ends = merged[pairs]
        np.minimum.at(merged, ends.max(axis=1), ends.min(axis=1))
        while (merged != (roots := merged[merged])).any():
            merged = roots
    return np.where(np.bincount(merged)[merged] > largest, groups, merged)
