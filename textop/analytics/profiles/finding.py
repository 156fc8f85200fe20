"""BeamSearch each half of the rows, confirm on the other, and describe on all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from textop.analytics.options import direction
from textop.analytics.outcome import Outcome
from textop.analytics.profiles.conditions import Conditions
from textop.analytics.profiles.confirming import Trial
from textop.analytics.profiles.evidence import Evidence
from textop.analytics.profiles.search import BeamSearch, Candidate
from textop.analytics.study import Study
from textop.common import progress
from textop.datasets.groups import Grouping
from textop.detection import Names, schema_for
from textop.errors import TextopError, check_whole
from textop.schema import SchemaLike
from textop.tables import TableLike, open_table

MAX_COUNT, MAX_DEPTH = 200, 5
_LEAST_ROWS = 10
_EXAMPLES = 3


@dataclass(frozen=True)
class Settings:
    sign: int = 1
    count: int = 10
    depth: int = 3
    min_share: float = 0.005
    rank: str = "z"
    overlap: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        check_whole("count", self.count, 1, MAX_COUNT)
        check_whole("depth", self.depth, 1, MAX_DEPTH)
        if not (isinstance(self.min_share, Real) and 0 <= self.min_share < 1):
            raise TextopError(f"--min-share must be from 0 to below 1, not {self.min_share!r}.")
        if self.rank not in ("z", "distance"):
            raise TextopError(f'--rank must be "z" or "distance", not {self.rank!r}.')


def profiles(
    table: TableLike,
    goal: str,
    schema: SchemaLike | None = None,
    *,
    maximize: bool | None = None,
    minimize: bool | None = None,
    goal_class: object = None,
    count: int = Settings.count,
    depth: int = Settings.depth,
    min_share: float = Settings.min_share,
    rank: str = Settings.rank,
    overlap: bool = True,
    group: str | Sequence[str] | None = None,
    ignore: Names = (),
    text: Names = (),
    time: str | None = None,
    seed: int = 0,
    plugins: Iterable[object] | None = None,
) -> pd.DataFrame:
    """Up to `count` sets of conditions whose rows have a high goal, or a low one; best first.

    Each held up on rows that the search didn't see, so there may be fewer, or none.
    Without `overlap`, a row counts only toward the first profile that it meets.
    """
    sign = direction(maximize, minimize, default=1)
    settings = Settings(sign, count, depth, min_share, rank, overlap, seed)
    table = open_table(table)
    schema = schema_for(table, schema, goal, ignore, text, time)
    study = Study.of(table, goal, schema, goal_class=goal_class, seed=seed, plugins=plugins)
    return find_profiles(study, related_rows(study, group), settings)


def related_rows(study: Study, group: str | Sequence[str] | None = None) -> Evidence:
    """Rows that share a `group` field, an identifier, or nearly the same text."""
    grouping = Grouping.of(study.source, study.data, study.transform.schema, study.registry, group)
    return Evidence.of(grouping.groups, study.outcome, may_split=not group)


def find_profiles(study: Study, evidence: Evidence, settings: Settings) -> pd.DataFrame:
    outcome, height = study.outcome, len(study.table)
    least_rows = max(_LEAST_ROWS, int(np.ceil(settings.min_share * height - 1e-9)))
    conditions = Conditions.of(study.variables, least_rows)
    weights, by_distance = evidence.weights(np.arange(height)), settings.rank == "distance"
    whole = BeamSearch(
        conditions, _tamed(outcome) * settings.sign, weights, least_rows, by_distance
    )
    first_half = evidence.halve(settings.seed)
    trials: dict[Candidate, Trial] = {}
    with progress.task("Searching for profiles", 2) as advance:
        for is_held in (first_half, ~first_half) if conditions.all and not first_half.all() else ():
            half = replace(whole, weights=weights * ~is_held, least_rows=least_rows / 2)
            candidates = half.candidates(settings.depth, max(20, 2 * settings.count))
            trial = Trial(conditions, evidence, outcome, settings.sign, is_held, candidates)
            trials = dict.fromkeys(trial.confirmed(), trial) | trials
            advance(1)

    def describe(candidate: Candidate, is_free: np.ndarray) -> dict[str, Any] | None:
        meets, goal = (
            conditions.rows(candidate.conditions) & is_free,
            outcome.column(candidate.target),
        )
        if meets.sum() < least_rows or not trials[candidate].holds(meets, candidate.target):
            return None
        figures = outcome.record(meets.sum(), candidate.target, goal[meets].mean())
        if figures["difference"] * settings.sign <= 0:
            return None
        labels = [conditions.all[at].label for at in candidate.conditions]
        typical = max(settings.sign, 0) if outcome.is_share else figures["mean"]
        held = goal[meets & trials[candidate].is_held]
        return {
            "profile": " and ".join(labels),
            **figures,
            "z": float(outcome.z(figures["rows"], candidate.target, figures["difference"])),
            "share": float(meets.mean()),
            "held_out_rows": len(held),
            "held_out_mean": float(held.mean()),
            "conditions": labels,
            "example_rows": study.rows[_examples(meets, abs(goal - typical), evidence)].tolist(),
        }

    by = "difference" if by_distance else "z"
    is_free, found = np.ones(height, bool), list[dict[str, Any]]()
    left = {c: describe(c, is_free) for c in whole.distinct(list(trials), len(trials))}
    while len(found) < settings.count and (holding := {c: d for c, d in left.items() if d}):
        best = max(holding, key=lambda candidate: abs(holding[candidate][by]))
        found.append(holding.pop(best))
        left = dict(holding)
        if not settings.overlap:
            is_free &= ~conditions.rows(best.conditions)
            left = {candidate: describe(candidate, is_free) for candidate in left}
    more = ["z", "share", "held_out_rows", "held_out_mean", "conditions", "example_rows"]
    return pd.DataFrame(found, columns=["profile", *outcome.record(0, 0, 0), *more])


def _tamed(outcome: Outcome) -> csr_array:
    """A number in standard units, with its tails pulled in so that no outlier leads the search."""
    if outcome.is_share:
        return outcome.values
    goal = outcome.column(0)
    low, high = np.quantile(goal, [0.01, 0.99])
    goal = np.clip(goal, low, high) if low < high else goal
    return csr_array((goal[:, None] - goal.mean()) / goal.std())


def _examples(meets: np.ndarray, gaps: np.ndarray, evidence: Evidence) -> np.ndarray:
    """The rows with the smallest gaps that are no copies of one another."""
    rows = np.flatnonzero(meets)
    rows = rows[np.argsort(gaps[rows], kind="stable")]
    return rows[np.sort(np.unique(evidence.groups[rows], return_index=True)[1])[:_EXAMPLES]]
