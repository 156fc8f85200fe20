"""What a learner is, and what fitting one gives."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from textop.errors import note
from textop.features import Block, MatrixVar
from textop.graph import Var
from textop.learners.examples import Examples


class Predictor(ABC):
    """A fitted learner: a kernel and a fragment of the graph, like a step."""

    @abstractmethod
    def predict(self, blocks: Sequence[Block], /) -> np.ndarray:
        """Rows × 1 for a number, or rows × classes of probabilities."""

    @abstractmethod
    def export(self, blocks: Sequence[MatrixVar], /) -> Var:
        """The same values in the graph, as doubles."""

    def tuned(self) -> Learner | None:
        """A learner that keeps this fit's choices, so that the refit on all rows needn't search."""
        return None


class Learner(ABC):
    """A value of `--learner`. The first line of its docstring is shown by `textop plugins`."""

    takes_labels: ClassVar[bool] = False
    """Whether it learns a set of labels at once. If not, it is fitted to each label in turn."""

    @abstractmethod
    def fit(self, examples: Examples, /) -> Predictor:
        """Learn from these rows alone, tuning on `examples.splits()` if need be."""


def note_step_limit(solver: str) -> None:
    note(f"A fit of {solver} stopped at its step limit, and may be inexact.")
