"""Fields that are one number a row: CONTINUOUS and BOOLEAN."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pyarrow as pa

from textop.features import ChunkedContext, Encoding, FitContext, FittedField, OpType, Reader, Step
from textop.features.optype import GoalType
from textop.features.passes import Passes
from textop.features.steps import Unknown
from textop.graph import Var, op, where
from textop.numerics.outliers import usual_range
from textop.optypes.medians import middle_values
from textop.schema import Field
from textop.tables import ValueType

_LARGEST = float(np.finfo(np.float32).max)
_MARGIN = 0.25  # of the usual range: how far beyond it a learner may follow a trend


class NumberReader(Reader):
    """A column of doubles, NaN where missing."""

    def read(self, column: pa.ChunkedArray) -> np.ndarray:
        return np.asarray(column.cast(pa.float64()))

    def export(self, column: Var) -> Var:
        # textop's reader refuses a number that float32 can't hold; other callers get "missing".
        return where(op.Abs(column) <= _LARGEST, column, np.nan)

    def unknown(self, column: Var, source: Var, training: pa.ChunkedArray) -> Unknown | None:
        if training.type != pa.float64() or training.null_count == len(training):
            return None
        low, high = usual_range(np.asarray(training))
        return Unknown("numbers", (source < low) | (source > high))


@dataclass(frozen=True)
class Filled(Step):
    """The number within its `bounds`, or `fill` where it is missing; less `origin`."""

    fill: float
    origin: float = 0
    bounds: tuple[float, float] | None = None
    names = ("",)
    holds = "number"

    def transform(self, numbers: np.ndarray) -> np.ndarray:
        filled = np.where(np.isnan(numbers), self.fill, numbers).reshape(-1, 1)
        return (filled.clip(*self.bounds) if self.bounds else filled) - self.origin

    def export(self, numbers: Var) -> Var:
        filled = where(~op.IsNaN(numbers), numbers, self.fill).reshape(-1, 1)
        filled = op.Clip(filled, *self.bounds) if self.bounds else filled
        return filled - self.origin if self.origin else filled

    def describe(self) -> dict[str, float]:
        return {"median": self.fill}


class IsMissing(Step):
    names = ("",)
    holds = "indicator"

    def transform(self, numbers: np.ndarray) -> np.ndarray:
        return np.isnan(numbers).reshape(-1, 1)

    def export(self, numbers: Var) -> Var:
        return op.IsNaN(numbers).reshape(-1, 1)


def fit_numbers(
    field: Field, numbers: np.ndarray, reader: Reader, *, for_learner: bool = False
) -> FittedField:
    """The number filled with its median, and a flag if training saw it missing."""
    known = numbers[~np.isnan(numbers)]
    step = Filled(fill := float(np.median(known)) if len(known) else 0.0)
    if for_learner and len(known):
        low, high = usual_range(known)
        # Float32 can't tell such numbers as 20240101 and 20240102 apart.
        origin = fill if np.median(abs(known - fill)) < abs(fill) * 1e-3 else 0
        step = Filled(fill, origin, (low - _MARGIN * (high - low), high + _MARGIN * (high - low)))
    encodings = [Encoding(field.name, "number", step, label="")]
    if len(known) < len(numbers):
        encodings.append(Encoding(field.name, "missing", IsMissing()))
    return FittedField(encodings, numbers, reader)


def fit_numbers_in_chunks(field: Field, reader: Reader) -> Passes[FittedField]:
    middle = yield from middle_values(lambda chunk: reader.read(chunk[field.name]))
    return fit_numbers(field, middle, reader)


class Continuous(OpType):
    """A number; a missing one is filled with the training median."""

    value_type: ClassVar[ValueType] = "number"
    as_goal: ClassVar[GoalType | None] = "number"

    def fit(self, field: Field, column: pa.ChunkedArray, context: FitContext) -> FittedField:
        reader = NumberReader()
        return fit_numbers(field, reader.read(column), reader, for_learner=context.is_for_learner)

    def fit_chunks(self, field: Field, context: ChunkedContext) -> Passes[FittedField]:
        return fit_numbers_in_chunks(field, NumberReader())


class Boolean(Continuous):
    """True or false, as 1 or 0."""

    value_type = "boolean"
    as_goal = "boolean"
