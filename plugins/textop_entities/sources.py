"""The step that adds up, by class and by name, what its sources find."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textop.plugin import SparseVar, Step, Text, TextVar, Var, graph
from textop_entities.names import NameFinder
from textop_entities.patterns import PatternFinder

_TOP_NAMES = 10


class Member(NamedTuple):
    """One of a finder's things, in one class. What a pattern matches has no name."""

    thing: int
    group: str
    name: str = ""


class Source(NamedTuple):
    finder: NameFinder | PatternFinder
    members: list[Member]


class _Counter(NamedTuple):
    finder: NameFinder | PatternFinder
    targets: csr_array
    """The finder's things × the columns to which each adds 1."""

    def transform(self, text: Text) -> csr_array:
        return _ones(self.finder.find(text), (len(text), len(self.finder))) @ self.targets

    def export(self, text: TextVar) -> tuple[Var, Var]:
        rows, things = self.finder.export(text)
        starts, sizes = self.targets.indptr[:-1], np.diff(self.targets.indptr)
        at, owners = graph.ranges(*(graph.const(a, np.int64).take(things) for a in (starts, sizes)))
        return rows.take(owners), graph.const(self.targets.indices, np.int64).take(at)


@dataclass(frozen=True)
class EntityCounts(Step):
    counters: list[_Counter]
    labels: list[str]
    top_names: dict[str, list[str]]
    """The commonest names of each class in the training rows."""
    holds = "terms"

    @classmethod
    def fit(cls, sources: list[Source], text: Text, *, per_name: bool) -> EntityCounts:
        """A column for each class, and then one called `class=name` for each name."""
        groups = dict.fromkeys(member.group for source in sources for member in source.members)
        columns = {group: at for at, group in enumerate(groups)}
        top_names: dict[str, list[str]] = {group: [] for group in groups}
        all_cells = []
        for finder, members in sources:
            cells = [(thing, columns[group]) for thing, group, _ in members]
            all_cells.append(cells)
            if isinstance(finder, PatternFinder):
                continue
            for thing, group, name in members if per_name else ():
                cells.append((thing, columns.setdefault(f"{group}={name}", len(columns))))
            totals = np.bincount(finder.find(text)[1], minlength=len(finder))
            for member in sorted(members, key=lambda member: -totals[member.thing]):
                if totals[member.thing] and len(top_names[member.group]) < _TOP_NAMES:
                    top_names[member.group].append(member.name)
        counters = [
            _Counter(finder, _ones(np.transpose(cells), (len(finder), len(columns))))
            for (finder, _), cells in zip(sources, all_cells, strict=True)
        ]
        return cls(counters, list(columns), top_names)

    @property
    def names(self) -> list[str]:
        return self.labels

    def transform(self, text: Text) -> csr_array:
        first, *others = (counter.transform(text) for counter in self.counters)
        return sum(others, first).sorted_indices()

    def export(self, text: TextVar) -> SparseVar:
        rows, columns = zip(*(counter.export(text) for counter in self.counters), strict=True)
        entries = graph.Entries(graph.concat(rows), graph.concat(columns))
        return SparseVar(entries, text.height, len(self.labels))

    def select(self, columns: np.ndarray) -> EntityCounts:
        # A finder keeps all its names, since one without a column still outmatches shorter ones.
        counters = [_Counter(finder, targets[:, columns]) for finder, targets in self.counters]
        labels = [self.labels[column] for column in columns]
        return EntityCounts([c for c in counters if c.targets.nnz], labels, self.top_names)

    def describe(self) -> dict[str, Any]:
        return {"topWords": [self.top_names.get(label, []) for label in self.labels]}


def _ones(cells: Iterable[np.ndarray], shape: tuple[int, int]) -> csr_array:
    rows, columns = (places.astype(np.int32) for places in cells)
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)
