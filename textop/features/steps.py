"""Fitted steps: each has a kernel for training and a fragment of the graph, side by side."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from textop.graph import SparseVar, Var
from textop.schema.blocks import Holds

Matrix: TypeAlias = np.ndarray | csr_array
"""A block of columns in the kernel."""
MatrixVar: TypeAlias = Var | SparseVar
"""A block of columns in the graph."""


class Step(ABC):
    """Fitted state that turns a field into a block of columns."""

    @property
    def holds(self) -> Holds | None:
        """What the columns are. With None, sparse ones are terms and dense ones an embedding."""
        return None

    @property
    def cache_key(self) -> Hashable | None:
        """For a step that learns nothing from the rows: all that its result depends on, beside the
        field's value. `train` then computes each distinct value once, and not in every fold."""
        return None

    @property
    def batch_rows(self) -> int | None:
        """The most rows that its kernel or its graph may be given at a time."""
        return None

    @property
    @abstractmethod
    def names(self) -> Sequence[str]:
        """One name for each column, without the field and the kind."""

    @abstractmethod
    def transform(self, source: Any, /) -> Matrix:
        """The kernel: rows × columns, dense or CSR."""

    @abstractmethod
    def export(self, source: Any, /) -> MatrixVar:
        """The same values in the graph."""

    def select(self, columns: np.ndarray) -> Step:
        """A step with only these columns. Override it to drop the state that they don't need."""
        return Selection(self, columns)

    def describe(self) -> dict[str, Any]:
        """JSON for `textop inspect`. `topWords` is a list of words for each column."""
        return {}


@dataclass(frozen=True)
class Selection(Step):
    """Some of another step's columns."""

    step: Step
    columns: np.ndarray

    holds = property(lambda self: self.step.holds)
    batch_rows = property(lambda self: self.step.batch_rows)

    @property
    def names(self) -> list[str]:
        names = self.step.names
        return [names[column] for column in self.columns]

    def transform(self, source: Any) -> Matrix:
        return self.step.transform(source)[:, self.columns]

    def export(self, source: Any) -> MatrixVar:
        block = self.step.export(source)
        return (
            block.select(self.columns) if isinstance(block, SparseVar) else block[:, self.columns]
        )

    def describe(self) -> dict[str, Any]:
        described = dict(self.step.describe())
        if "topWords" in described:
            described["topWords"] = [described["topWords"][column] for column in self.columns]
        return described


class Unknown(NamedTuple):
    """What drift is measured by."""

    counts: Literal["words", "categories", "numbers"]
    marks: Var
    """For each of those, in order: whether training didn't see it, or its like."""
    training_share: float = 0.0


class Reader:
    """The work that a field's steps share. This one hands them the column as it is."""

    def read(self, column: pa.ChunkedArray) -> Any:
        return column

    def export(self, column: Var) -> Any:
        return column

    def unknown(self, column: Var, source: Any, training: pa.ChunkedArray) -> Unknown | None:
        """`source` is what `export` made of `column`, and the steps have read it."""
        return None


@dataclass(frozen=True)
class Encoding:
    """A step, and what its columns are called."""

    field: str
    kind: str
    step: Step
    label: str | None = None
    """Stands for the kind in column names; "" leaves it out."""

    @property
    def names(self) -> list[str]:
        """`<field>__<kind>__<name>` for each column."""
        label = self.kind if self.label is None else self.label
        prefix = "__".join(filter(None, [self.field, label]))
        return [f"{prefix}__{name}" if name else prefix for name in self.step.names]
