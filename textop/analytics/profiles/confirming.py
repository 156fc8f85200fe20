"""What a search found, put to the rows that it didn't see."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textop.analytics.outcome import Outcome
from textop.analytics.profiles.conditions import Conditions
from textop.analytics.profiles.evidence import Evidence
from textop.analytics.profiles.search import Candidate

# The test's p-values are upper bounds, so the true chances are several times smaller than these.
_FALSE_ALARM = 0.01  # that any of a half's candidates passes when the goal is noise
_NEEDED = 0.1  # that an idle condition is kept


@dataclass(frozen=True, eq=False)
class Trial:
    conditions: Conditions
    evidence: Evidence
    outcome: Outcome
    sign: int
    is_held: np.ndarray
    candidates: list[Candidate]

    def confirmed(self) -> list[Candidate]:
        return [candidate for candidate, chance in self._chances.items() if chance <= self._limit]

    def holds(self, meets: np.ndarray, target: int) -> bool:
        return self._chance(meets, self.is_held, target) <= self._limit

    @cached_property
    def _chances(self) -> dict[Candidate, float]:
        return {
            c: self._chance(self.conditions.rows(c.conditions), self.is_held, c.target)
            for c in map(self._shortened, self.candidates)
        }

    @cached_property
    def _limit(self) -> float:
        """Benjamini and Hochberg's: the strictest when nothing is real, and easing as more is."""
        # Conditions may be dropped here, so every subset of a candidate's counts as a try.
        tries = sum(2 ** len(candidate.conditions) - 1 for candidate in self.candidates)
        chances = np.sort(list(self._chances.values()))
        limits = _FALSE_ALARM * np.arange(1, len(chances) + 1) / max(tries, 1)
        return float(limits[chances <= limits].max(initial=0))

    def _shortened(self, candidate: Candidate) -> Candidate:
        """Less the conditions that make no difference among the rows that meet the others."""
        (chosen, target), rows = candidate, self.conditions.rows
        while len(chosen) > 1:
            shorter = [chosen[:at] + chosen[at + 1 :] for at in reversed(range(len(chosen)))]
            chances = [self._chance(rows(chosen), rows(others), target) for others in shorter]
            if max(chances) <= _NEEDED:
                break
            chosen = shorter[int(np.argmax(chances))]
        return Candidate(self.conditions.in_reading_order(chosen), target)

    def _chance(self, meets: np.ndarray, among: np.ndarray, target: int) -> float:
        goal, among = self.outcome.column(target) * self.sign, among & self.is_held
        # That some rows are high means that the rest are low. The bound is tighter for the fewer.
        if 2 * np.count_nonzero(meets & among) > np.count_nonzero(among):
            goal, meets = -goal, ~meets
        return self.evidence.chance(goal, np.flatnonzero(meets & among), np.flatnonzero(among))
