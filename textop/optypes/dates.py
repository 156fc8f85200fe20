"""Fields that are a date or a time: DATE and TEMPORAL."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from textop.features import Encoding, FitContext, FittedField, OpType, Reader, Step
from textop.graph import Entries, SparseVar, Var, concat, op, positions, where
from textop.schema import Field

_DAY, _FURTHEST = 86_400, 6e10  # seconds; a time beyond the years 69 to 3871 counts as missing
_VALUES = {
    "hour": [f"{hour:02}:00" for hour in range(24)],
    "weekday": ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"],
    "month": [
        *("January", "February", "March", "April", "May", "June", "July"),
        *("August", "September", "October", "November", "December"),
    ],
}

Calendar = tuple[Any, dict[str, Any]]
"""Whether each row has a date, and its parts: each a whole number from 0."""


def _parts(seconds: Any) -> dict[str, Any]:
    """For arrays and graphs alike. Days count from 1 March of year 0, so a leap day ends a year."""
    seconds = seconds + 719_468 * _DAY
    days = seconds // _DAY
    in_era = days % 146_097
    year = (in_era - in_era // 1460 + in_era // 36_524 - in_era // 146_096) // 365
    in_year = in_era - (year * 365 + year // 4 - year // 100)
    from_march = (in_year * 5 + 2) // 153
    return {
        "hour": seconds % _DAY // 3600,
        "weekday": (days + 2) % 7,
        "day": in_year - (from_march * 153 + 2) // 5,
        "month": (from_march + 2) % 12,
    }


class CalendarReader(Reader):
    def read(self, column: pa.ChunkedArray) -> Calendar:
        seconds = np.asarray(column.cast(pa.float64()))
        is_known = abs(seconds) < _FURTHEST
        return is_known, _parts(np.floor(np.where(is_known, seconds, 0)).astype(np.int64))

    def export(self, column: Var) -> Calendar:
        is_known = op.Abs(column) < _FURTHEST
        return is_known, _parts(op.Floor(where(is_known, column, 0)).astype(np.int64))


@dataclass(frozen=True)
class Occasions(Step):
    """A column for each hour, weekday and month."""

    parts: list[str]
    holds = "terms"

    @property
    def names(self) -> list[str]:
        return [name for part in self.parts for name in _VALUES[part]]

    def transform(self, calendar: Calendar) -> csr_array:
        is_known, parts = calendar
        columns = np.column_stack(self._columns(parts))[is_known].ravel().astype(np.int32)
        offsets = np.append(0, is_known.cumsum() * len(self.parts)).astype(np.int32)
        return csr_array(
            (np.ones(len(columns)), columns, offsets), (len(is_known), len(self.names))
        )

    def export(self, calendar: Calendar) -> SparseVar:
        is_known, parts = calendar
        columns = concat([own[is_known] for own in self._columns(parts)])
        entries = Entries(concat([positions(is_known)] * len(self.parts)), columns)
        return SparseVar(entries, is_known.length(), len(self.names))

    def _columns(self, parts: dict[str, Any]) -> list[Any]:
        return [parts[part] + self.names.index(_VALUES[part][0]) for part in self.parts]


@dataclass(frozen=True)
class Positions(Step):
    """The same parts as numbers, in which trees can find a season or a shift; -1 if missing."""

    parts: list[str]
    holds = "embedding"

    @property
    def names(self) -> list[str]:
        return self.parts

    def transform(self, calendar: Calendar) -> np.ndarray:
        return np.column_stack([np.where(calendar[0], own, -1) for own in self._numbers(calendar)])

    def export(self, calendar: Calendar) -> Var:
        numbers = (where(calendar[0], own, -1) for own in self._numbers(calendar))
        return concat([own.reshape(-1, 1) for own in numbers], axis=1)

    def _numbers(self, calendar: Calendar) -> list[Any]:
        return [calendar[1][part] + int(part != "hour") for part in self.parts]


class Date(OpType):
    """A date or a time, as its hour, weekday, day and month."""

    value_type = "date"

    def fit(self, field: Field, column: pa.ChunkedArray, context: FitContext) -> FittedField:
        reader, seconds = CalendarReader(), np.asarray(column.drop_null(), float)
        parts = ["hour"] * bool((seconds % _DAY).any()) + ["weekday", *self._longer_parts(seconds)]
        steps = {
            "calendar": Occasions([part for part in parts if part in _VALUES]),
            "date": Positions(parts),
        }
        encodings = [Encoding(field.name, kind, step) for kind, step in steps.items()]
        return FittedField(encodings, reader.read(column), reader)

    def _longer_parts(self, seconds: np.ndarray) -> list[str]:
        return ["day", "month"]


class Temporal(Date):
    """Orders the rows, so that validation holds out the latest. With `calendar`, also a DATE."""

    role = "time"

    def is_input(self, field: Field) -> bool:
        return bool(field.calendar)

    def _longer_parts(self, seconds: np.ndarray) -> list[str]:
        """New rows are later ones, so a cycle that hasn't come round would pass for a trend."""
        days = np.ptp(seconds) / _DAY if len(seconds) else 0
        return ["day"] * bool(days > 60) + ["month"] * bool(days > 400)
