"""Keeping only the fields that tell most about the goal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import sparse

from textop.common import progress
from textop.errors import SchemaError, check_whole
from textop.features import Block, Matrix, Transform
from textop.numerics.information import binned, column_information, shared_information

_REDUNDANT = 0.8  # the correlation from which one column stands for another
_WHOLE_VALUES = ("number", "levels")


@dataclass(frozen=True)
class FieldLimit:
    """A number or a category counts once, however wide. Any other column counts as a field."""

    count: int
    skips_redundant: bool

    @classmethod
    def of(cls, max_allowed_fields: int | None, redundancy_filter: bool) -> FieldLimit | None:
        if max_allowed_fields is not None:
            return cls(check_whole("max_allowed_fields", max_allowed_fields, 1), redundancy_filter)
        if redundancy_filter:
            raise SchemaError(
                "The redundancy filter is part of choosing fields. "
                "Say how many to keep with --max-allowed-fields."
            )
        return None

    def apply(
        self, transform: Transform, blocks: Sequence[Block], table: pa.Table, goal: np.ndarray
    ) -> tuple[Transform, list[Block]]:
        """The narrowed transform, and its blocks for `table`. `goal` is codes, -1 if unknown."""
        known = np.flatnonzero(goal >= 0)
        matrices = [b.values if len(known) == len(goal) else b.values[known] for b in blocks]
        with progress.task("Choosing fields"):
            owners, information = _rate(transform, matrices, goal[known])
            ranked = np.argsort(-information, kind="stable")
            if self.skips_redundant:
                ranked = _distinct(matrices, owners, ranked, self.count)
            is_kept = np.isin(owners, ranked[: self.count])
            ends = np.cumsum([block.width for block in blocks])
            narrowed = transform.select([np.flatnonzero(k) for k in np.split(is_kept, ends[:-1])])
            # Computed anew, since a normalised block is now normalised over fewer terms.
            return narrowed, narrowed.transform(table)


def _rate(
    transform: Transform, matrices: Sequence[Matrix], goal: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The choice that each column belongs to, and each choice's information."""
    owners: list[np.ndarray] = []
    information: list[float] = []
    for field in transform.inputs:
        own = [m for m, e in zip(matrices, transform.encodings, strict=True) if e.field == field]
        width = sum(matrix.shape[1] for matrix in own)
        if not any(e.step.holds in _WHOLE_VALUES for e in transform.encodings if e.field == field):
            owners.append(len(information) + np.arange(width))
            information += np.concatenate(
                [column_information(binned(m), goal) for m in own]
            ).tolist()
        else:
            owners.append(np.full(width, len(information)))
            hashes = np.random.default_rng(0).integers(2**48, size=width)
            combined = _joined(map(binned, own)).astype(np.int64) @ hashes
            codes = np.unique(combined, return_inverse=True)[1]
            # A category with hundreds of values seems to tell about any goal, even a shuffled one.
            chance = shared_information(codes, np.random.default_rng(0).permutation(goal))
            information.append(shared_information(codes, goal) - chance)
    return np.concatenate(owners), np.array(information)


def _distinct(
    matrices: Sequence[Matrix], owners: np.ndarray, ranked: np.ndarray, count: int
) -> np.ndarray:
    """The first of `ranked` that have a column which no earlier one stands for."""
    by_row = _joined(m if sparse.issparse(m) else m - m.mean(0, np.float64) for m in matrices)
    by_row = by_row.astype(np.float64)
    by_column, height = by_row.T.tocsr(), by_row.shape[0]
    means = by_column.sum(axis=1) / height
    spreads = np.sqrt((by_column.power(2).sum(axis=1) / height - means**2).clip(0))
    is_covered = spreads == 0
    starts = np.searchsorted(owners, np.arange(len(ranked) + 1))
    kept: list[int] = []
    for choice in ranked.tolist():
        own = slice(starts[choice], starts[choice + 1])
        if kept and is_covered[own].all():
            continue
        kept.append(choice)
        if len(kept) == count:
            break
        # Only columns that share a row with this one can be like it.
        products = (by_column[own] @ by_row).tocoo()
        mine, theirs = products.row + own.start, products.col
        covariances = products.data / height - means[mine] * means[theirs]
        is_covered[theirs[abs(covariances) > _REDUNDANT * spreads[mine] * spreads[theirs]]] = True
    return np.array(kept)


def _joined(matrices: Iterable[Matrix]) -> sparse.csr_array:
    return sparse.hstack([sparse.csr_array(matrix) for matrix in matrices], format="csr")
