"""The search for profiles, which sees half of the rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array

from textop.analytics.profiles.conditions import Conditions

_CHILDREN = 3  # ways in which one profile is narrowed
_WORTH_ADDING = 2.5  # standard errors by which a condition or a profile must add something
_NEW_SHARE = 0.25  # of a profile's difference, the least that earlier ones must leave unexplained
_PER_CONDITION = 0.96  # of its merit is left to a profile for each, and again for a negated one


class Candidate(NamedTuple):
    conditions: tuple[int, ...]
    target: int


@dataclass(frozen=True, eq=False)
class BeamSearch:
    conditions: Conditions
    values: csr_array
    """Rows × targets, where higher is better."""
    weights: np.ndarray
    """Zero for the rows that are set aside."""
    least_rows: float
    by_distance: bool

    def candidates(self, depth: int, count: int) -> list[Candidate]:
        """A beam search, and then the best of its finds that don't repeat one another."""
        width = max(40, 2 * count)
        beam = self._narrow((), np.arange(self.values.shape[1]), width)
        found = list(beam)
        for _ in range(depth - 1):
            children: dict[object, tuple[float, Candidate]] = {}
            for _, (parent, target) in beam:
                for merit, child in self._narrow(parent, np.array([target]), _CHILDREN):
                    children.setdefault((frozenset(child.conditions), target), (merit, child))
            beam = sorted(children.values(), key=lambda pair: -pair[0])[:width]
            found += beam
        return self.distinct([candidate for _, candidate in found], count)

    def _narrow(
        self, parent: tuple[int, ...], targets: np.ndarray, count: int
    ) -> list[tuple[float, Candidate]]:
        """The best profiles with one more condition, and at most one for a subject and target."""
        rows, subjects = self._rows(parent), self.conditions.subjects
        columns = self._weighted if len(targets) > 1 else self._weighted[:, [0, 1, 2 + targets[0]]]
        sums = self.conditions.sums(rows, columns)
        whole = columns[rows].sum(axis=0)
        usable = (sums[:, 0] >= self.least_rows) & (sums[:, 0] < len(rows))
        allowed = np.flatnonzero(usable & ~np.isin(subjects, subjects[list(parent)]))
        sizes = sums[allowed, 1:2]
        means, spread = sums[allowed, 2:] / sizes, self._spread[targets]
        errors = spread * np.sqrt(np.maximum(1 / sizes - 1 / whole[1], 1e-12))
        merits = self._merit(means - self._overall[targets], sizes, spread)
        adds = np.nonzero(means - whole[2:] / whole[1] >= _WORTH_ADDING * errors)
        best: dict[object, tuple[float, Candidate]] = {}
        for at in np.argsort(-merits[adds].round(9), kind="stable"):
            row, column = adds[0][at], adds[1][at]
            child = Candidate((*parent, int(allowed[row])), int(targets[column]))
            best.setdefault((subjects[allowed[row]], column), (merits[row, column], child))
            if len(best) == count:
                break
        return list(best.values())

    def distinct(self, found: list[Candidate], count: int) -> list[Candidate]:
        """Each choice is the best at explaining what the earlier choices left unexplained."""
        rows = [self._rows(candidate.conditions) for candidate in found]
        sizes = np.array([self.weights[own].sum() for own in rows])
        targets = np.array([candidate.target for candidate in found], int)
        goals = {t: self.values[:, [t]].toarray().ravel() for t in set(targets.tolist())}
        expected = {t: np.full(len(self.weights), self._overall[t]) for t in goals}
        excess, spread = np.zeros(len(found)), self._spread[targets]
        every = self.conditions.all
        lengths = [sum(1 + every[at].is_negated for at in chosen) for chosen, _ in found]
        brevity = _PER_CONDITION ** np.array(lengths)
        chosen: list[Candidate] = []
        stale, whole = np.arange(len(found)), None
        while found and len(chosen) < count:
            for at in stale:
                own, target = rows[at], targets[at]
                excess[at] = self.weights[own] @ (goals[target][own] - expected[target][own])
            adds = excess >= _WORTH_ADDING * spread * np.sqrt(sizes * (1 - sizes / self._total))
            whole = excess.copy() if whole is None else whole
            adds &= excess >= _NEW_SHARE * whole
            if not adds.any():
                break
            merits = self._merit(excess / sizes, sizes, spread) * brevity
            best = np.where(adds, merits, 0).round(9).argmax()
            own, target = rows[best], targets[best]
            mean = np.average(goals[target][own], weights=self.weights[own])
            expected[target][own] = np.maximum(expected[target][own], mean)
            chosen.append(found[best])
            stale = np.flatnonzero(targets == target)
        return chosen

    def _merit(self, distance: np.ndarray, sizes: np.ndarray, spread: np.ndarray) -> np.ndarray:
        if self.by_distance:  # a hint of size settles the ties among profiles at 100%
            return np.asarray(distance * (1 - 1 / (sizes + 1)) / self._spread.max())
        return np.asarray(distance * np.sqrt(sizes) / spread)

    def _rows(self, chosen: tuple[int, ...]) -> np.ndarray:
        return np.flatnonzero(self.conditions.rows(chosen) & (self.weights > 0))

    @cached_property
    def _weighted(self) -> csr_array:
        """For each row: 1, its weight, and its weighted values."""
        weights = self.weights[:, None]
        parts = [csr_array(np.hstack([weights > 0, weights])), self.values * weights]
        return csr_array(sparse.hstack(parts))

    @cached_property
    def _total(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def _overall(self) -> np.ndarray:
        return np.asarray(self.weights @ self.values / self._total)

    @cached_property
    def _spread(self) -> np.ndarray:
        squares = self.weights @ (self.values * self.values) / self._total
        return np.asarray(np.sqrt(np.maximum(squares - self._overall**2, 1e-12)))
