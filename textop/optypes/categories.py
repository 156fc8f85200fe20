"""Fields with a set of values: CATEGORICAL and ORDINAL."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from textop.errors import DataError, suggest
from textop.features import ChunkedContext, Encoding, FitContext, FittedField, OpType, Reader, Step
from textop.features.passes import Pass, Passes
from textop.features.steps import Unknown
from textop.graph import Entries, SparseVar, Var, arange, const
from textop.optypes.numbers import fit_numbers, fit_numbers_in_chunks
from textop.schema import Field
from textop.strings.levels import Levels, is_missing, value_counts


@dataclass(frozen=True)
class LevelReader(Reader):
    """Each row's level, or -1 for a value that training never saw."""

    levels: Levels

    def read(self, column: pa.ChunkedArray) -> np.ndarray:
        return self.levels.codes(column)

    def export(self, column: Var) -> Var:
        return self.levels.export(column)

    def unknown(self, column: Var, source: Var, training: pa.ChunkedArray) -> Unknown:
        return Unknown("categories", (source < 0) & ~column.equals(""))


@dataclass(frozen=True)
class OneHot(Step):
    """A column for each level. A new value gives zeros."""

    levels: Levels
    holds = "levels"

    @property
    def names(self) -> list[str]:
        return [name or "(missing)" for name in self.levels.names]

    def transform(self, codes: np.ndarray) -> csr_array:
        offsets = np.append(0, np.cumsum(codes >= 0)).astype(np.int32)
        ones = np.ones(offsets[-1], np.float32)
        return csr_array((ones, codes[codes >= 0], offsets), (len(codes), len(self.names)))

    def export(self, codes: Var) -> SparseVar:
        known, height = codes >= 0, codes.length()
        entries = Entries(arange(height)[known], codes[known])
        return SparseVar(entries, height, len(self.names), is_merged=True, is_single=True)


@dataclass(frozen=True)
class RankReader(Reader):
    """Each value's place in the order, NaN where it is missing or new."""

    levels: Levels
    ranks: np.ndarray
    """For each level, and last for a new value."""

    def read(self, column: pa.ChunkedArray) -> np.ndarray:
        return self.ranks[self.levels.codes(column)]

    def export(self, column: Var) -> Var:
        return const(self.ranks).take(self.levels.export(column))

    def unknown(self, column: Var, source: Var, training: pa.ChunkedArray) -> Unknown:
        return Unknown("categories", (self.levels.export(column) < 0) & ~column.equals(""))


class Categorical(OpType):
    """One of a set of values, as one column for each."""

    value_type = "level"
    as_goal = "classes"

    def fit(self, field: Field, column: pa.ChunkedArray, context: FitContext) -> FittedField:
        fitted = _one_hot(field, value_counts(column))
        return fitted._replace(source=fitted.reader.read(column))

    def fit_chunks(self, field: Field, context: ChunkedContext) -> Passes[FittedField]:
        return _one_hot(field, (yield _counting(field)))


class Ordinal(Categorical):
    """One of an ordered set of values, as its place in the order."""

    def fit(self, field: Field, column: pa.ChunkedArray, context: FitContext) -> FittedField:
        reader = _ranking(field, value_counts(column))
        return fit_numbers(field, reader.read(column), reader)

    def fit_chunks(self, field: Field, context: ChunkedContext) -> Passes[FittedField]:
        return (yield from fit_numbers_in_chunks(field, _ranking(field, (yield _counting(field)))))


def _counting(field: Field) -> Pass:
    return Pass(lambda chunk: value_counts(chunk[field.name]), lambda parts: sum(parts, Counter()))


def _one_hot(field: Field, counts: Counter[str]) -> FittedField:
    levels = Levels.learn(counts, field.values or [])
    encoding = Encoding(field.name, "category", OneHot(levels), label="is")
    return FittedField([encoding], None, LevelReader(levels))


def _ranking(field: Field, counts: Counter[str]) -> RankReader:
    levels, listed = Levels.learn(counts, field.values or []), field.values or []
    others = [name for name in levels.names[len(listed) :] if not is_missing(name)]
    if listed and others:
        raise DataError(
            f'{field.name}: "{others[0]}" is not among the field\'s values. '
            f"{suggest(others[0], listed)} Correct it, or add it to the values in its place."
        )
    try:
        order = listed or sorted(others, key=lambda name: float(name.replace(",", ".")))
    except ValueError:
        raise DataError(
            f'{field.name}: an ORDINAL field of words needs its "values" listed in order, '
            "lowest first. List them, or make it CATEGORICAL."
        ) from None
    places = {name: at for at, name in enumerate(order)}
    return RankReader(levels, np.array([*(places.get(n, np.nan) for n in levels.names), np.nan]))
