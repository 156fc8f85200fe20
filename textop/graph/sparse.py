"""Sparse matrices in the graph, where ONNX has only dense tensors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from textop.graph.arrays import add_up, concat, full, positions, ranges, sort, tally, where
from textop.graph.building import stack_each
from textop.graph.variables import Var, const, op

_NARROW = 3  # up to this many weight columns, one pass for each beats a loop over the rows


class Entries(NamedTuple):
    """Cells of a matrix. Values of None are all 1."""

    rows: Var
    columns: Var
    values: Var | None = None

    def times(self, factors: Var) -> Var:
        return factors if self.values is None else factors * self.values

    def amounts(self) -> Var:
        return full(self.rows.length(), 1) if self.values is None else self.values


@dataclass(frozen=True)
class SparseVar:
    """A `height` × `width` matrix of doubles.

    Its entries may repeat a cell, and then add up. Linear operations use them as they are;
    only `rows`, `columns` and `values` pay for sorting them.
    """

    entries: Entries
    height: Var
    width: int
    is_merged: bool = False
    unfiltered: Entries | None = None
    """Entries of value 1 among others whose column is -1, which can spare filtering them."""
    is_single: bool = False
    """Whether no row has more than one entry."""

    @cached_property
    def merged(self) -> Entries:
        """One entry for each cell, ordered by row and then column."""
        if self.is_merged:
            return self.entries
        rows, columns, values = self.unfiltered or self.entries
        cells = rows * self.width + columns
        cells, order = sort(cells[columns >= 0] if self.unfiltered else cells)
        is_first = cells > concat([[-1], cells])[:-1]
        firsts = positions(is_first)
        if values is None:
            sums = (concat([firsts, cells.length()])[1:] - firsts).astype(np.float64)
        else:
            sums = add_up(values.take(order), is_first.astype(int).cumsum() - 1, firsts.length())
        cells = cells.take(firsts)
        return Entries(cells // self.width, cells % self.width, sums)

    @property
    def rows(self) -> Var:
        return self.merged.rows

    @property
    def columns(self) -> Var:
        return self.merged.columns

    @property
    def values(self) -> Var:
        return self.merged.amounts()

    def with_values(self, values: Var) -> SparseVar:
        """The same cells, with these in place of `self.values`."""
        return self._with(Entries(self.rows, self.columns, values), is_merged=True)

    def scale_columns(self, factors: ArrayLike) -> SparseVar:
        return self._scaled(_stored(factors).take(self.entries.columns).astype(np.float64))

    def scale_rows(self, factors: Var) -> SparseVar:
        return self._scaled(factors.take(self.entries.rows))

    def _scaled(self, factors: Var) -> SparseVar:
        return self._with(self.entries._replace(values=self.entries.times(factors)))

    def _with(self, entries: Entries, **changes: Any) -> SparseVar:
        return replace(self, entries=entries, unfiltered=None, **changes)

    def row_sums(self) -> Var:
        return add_up(self.entries.amounts(), self.entries.rows, self.height)

    def row_norms(self) -> Var:
        """Each row's Euclidean length."""
        return op.Sqrt(self.with_values(self.values * self.values).row_sums())

    def row_ranges(self) -> tuple[Var, Var]:
        """Where each row starts among the merged entries, and how many it has."""
        lengths = tally(self.rows, self.height)
        return lengths.cumsum(exclusive=True), lengths

    def select(self, columns: ArrayLike) -> SparseVar:
        """`self[:, columns]`, for distinct columns."""
        columns = np.asarray(columns)
        renumbered = np.full(self.width, -1, np.int32)
        renumbered[columns] = np.arange(len(columns))
        moved = const(renumbered).take(self.entries.columns).astype(int)
        kept = moved >= 0
        rows, _, values = self.entries
        entries = Entries(rows[kept], moved[kept], None if values is None else values[kept])
        keeps_order = self.is_merged and bool(np.all(np.diff(columns) > 0))
        return self._with(entries, width=len(columns), is_merged=keeps_order)

    def to_dense(self) -> Var:
        """As float32, the precision at which learners and users see features."""
        rows, columns, _ = self.merged
        flat = add_up(
            self.values.astype(np.float32), rows * self.width + columns, self.height * self.width
        )
        return flat.reshape(-1, self.width)

    def __matmul__(self, weights: ArrayLike) -> Var:
        """The dense product with `width` or `width` × k fitted weights, in double precision."""
        return self.dot(weights, np.float32)

    def dot(self, weights: ArrayLike, precision: DTypeLike) -> Var:
        """`self @ weights`. With more than a few columns, each row is summed in `precision`."""
        weights = np.asarray(weights)
        if weights.ndim == 1:
            entries = self.unfiltered or self.entries
            picked = _stored(np.pad(weights, (0, 1))).take(entries.columns).astype(np.float64)
            return add_up(entries.times(picked), entries.rows, self.height)
        if weights.shape[1] <= _NARROW:
            return concat([(self @ column).reshape(-1, 1) for column in weights.T], axis=1)
        table = _stored(weights)
        if self.is_single:
            rows, amounts = self.entries.rows, self.entries.amounts()
            picked = table[add_up(self.entries.columns, rows, self.height)].astype(np.float64)
            return picked * add_up(amounts, rows, self.height).reshape(-1, 1)

        # Row by row, so that memory holds one row's weights and not those of every entry.
        def product(columns: Var, values: Var) -> Var:
            return op.MatMul(values, table[columns].astype(precision))

        return self.map_rows(product, precision).astype(np.float64)

    def map_rows(
        self, compute: Callable[[Var, Var], Var], precision: DTypeLike = np.float64
    ) -> Var:
        """`compute(columns, values)` for each row, stacked.

        An empty row is given one entry of zero, since products with no terms fail.
        """
        columns = concat([self.columns, [0]])
        values = concat([self.values.astype(precision), np.zeros(1, precision)])
        starts, lengths = self.row_ranges()
        starts = where(lengths > 0, starts, self.columns.length())
        return stack_each(
            lambda start, end: compute(columns[start:end], values[start:end]),
            starts.reshape(-1, 1),
            (starts + lengths.maximum(1)).reshape(-1, 1),
        )

    def times_sparse(self, other: SparseVar) -> SparseVar:
        """The sparse product `self @ other`."""
        starts, lengths = other.row_ranges()
        at, owners = ranges(starts.take(self.columns), lengths.take(self.columns))
        values = self.values.take(owners) * other.values.take(at)
        entries = Entries(self.rows.take(owners), other.columns.take(at), values)
        return SparseVar(entries, self.height, other.width)

    @classmethod
    def from_dense(cls, dense: Var, width: int) -> SparseVar:
        flat = dense.reshape(-1).astype(np.float64)
        cells = positions(~flat.equals(0))
        entries = Entries(cells // width, cells % width, flat.take(cells))
        return cls(entries, dense.length(), width, is_merged=True)

    @classmethod
    def hstack(cls, blocks: Sequence[SparseVar]) -> SparseVar:
        if len(blocks) == 1:
            return blocks[0]
        offsets = np.cumsum([0, *(block.width for block in blocks)])
        entries = Entries(
            concat([block.entries.rows for block in blocks]),
            concat([b.entries.columns + at for b, at in zip(blocks, offsets, strict=False)]),
            concat([block.entries.amounts() for block in blocks]),
        )
        return cls(entries, blocks[0].height, int(offsets[-1]))


def _stored(weights: ArrayLike) -> Var:
    """Float arrays keep their precision, which lets a caller halve the file."""
    weights = np.asarray(weights)
    return const(weights, None if weights.dtype.kind == "f" else np.float64)
