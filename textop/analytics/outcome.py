"""A goal as something to average: a number, the share of true, or the share of each class."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csc_array, csr_array

from textop.analytics.options import class_position
from textop.datasets.goals import Goal
from textop.errors import DataError
from textop.numerics.information import BINNINGS
from textop.schema.spelling import spell


@dataclass(frozen=True, eq=False)
class Outcome:
    name: str
    values: csr_array
    """Rows × targets. There is one target, unless every class is in question."""
    classes: list[str] | None
    """The class whose share each target is; None for a number."""
    codes: np.ndarray
    """The goal as mutual information takes it."""

    @classmethod
    def of(cls, goal: Goal, goal_class: object = None, bins: str = "quantile") -> Outcome:
        if goal_class is None and goal.task == "boolean":
            goal_class = True
        if goal_class is not None:
            position = class_position(goal.name, goal.classes, goal_class)
            name, holds = spell((goal.classes or [])[position]), goal.targets[:, position]
            if not holds.any():
                raise DataError(f'{goal.name}: no row has the class "{name}". Choose another.')
            return cls(goal.name, csr_array(holds[:, None] * 1.0), [name], holds.astype(np.int64))
        if goal.classes is None:
            return cls(
                goal.name, csr_array(goal.values[:, None]), None, BINNINGS[bins](goal.values)
            )
        if goal.task == "labels":
            varies = goal.targets.any(axis=0) & ~goal.targets.all(axis=0)
            names, has = np.array(goal.classes)[varies].tolist(), goal.targets[:, varies]
            # Sets are too many and too rare to measure information by; a row's rarest label isn't.
            codes = np.where(has.any(axis=1), (has / has.sum(axis=0)).argmax(axis=1) + 1, 0)
            return cls(
                goal.name, csr_array(has * 1.0), names, np.unique(codes, return_inverse=True)[1]
            )
        present, codes = np.unique(goal.values, return_inverse=True)
        return cls(goal.name, one_hot(codes), [spell(goal.classes[at]) for at in present], codes)

    @property
    def is_share(self) -> bool:
        return self.classes is not None

    @property
    def has_many_targets(self) -> bool:
        return bool(self.values.shape[1] > 1)

    @cached_property
    def overall(self) -> np.ndarray:
        return np.asarray(self.values.sum(axis=0)) / len(self.codes)

    @cached_property
    def spread(self) -> np.ndarray:
        """Each target's standard deviation."""
        if self.is_share:
            return np.sqrt(self.overall * (1 - self.overall))
        return self.column(0).std(keepdims=True)

    def column(self, target: int) -> np.ndarray:
        return np.asarray(self._by_target[:, [target]].toarray()).ravel()

    @cached_property
    def _by_target(self) -> csc_array:
        return self.values.tocsc()

    def means(self, members: csc_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each column of rows × sets: its rows, its target, and that target's mean in it.

        Among several classes, a set's target is the one whose share it raises most.
        """
        rows, sums = np.asarray(members.sum(axis=0)), csr_array(members.T @ self.values)
        sums.data /= np.repeat(rows, np.diff(sums.indptr))
        if not self.has_many_targets:
            return rows.astype(int), np.zeros(len(rows), int), sums.toarray().ravel()
        raised = sums.copy()
        raised.data += 1 - self.overall[raised.indices]  # above 0, so no empty cell wins
        targets = np.asarray(raised.argmax(axis=1)).ravel()
        return rows.astype(int), targets, np.asarray(sums[np.arange(len(rows)), targets])

    def record(self, rows: int, target: int, mean: float) -> dict[str, Any]:
        """How a set of rows compares with the table."""
        named = {"class": self.classes[target]} if self.classes and self.has_many_targets else {}
        difference = float(mean - self.overall[target])
        return {**named, "rows": int(rows), "mean": float(mean), "difference": difference}

    def z(self, rows: Any, target: Any, difference: Any) -> Any:
        """A difference from the overall mean, in standard errors of a mean of so many rows."""
        return difference * np.sqrt(rows) / self.spread[target]


def one_hot(codes: np.ndarray, width: int | None = None) -> csr_array:
    shape = len(codes), width or int(codes.max()) + 1
    return csr_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1)), shape)
