"""Fields with a set of values: CATEGORICAL and ORDINAL."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from textop.errors import DataError, note, suggest
from textop.features import ChunkedContext, Encoding, FitContext, FittedField, OpType, Reader, Step
from textop.features.passes import Passes, distinct_values
from textop.graph import Entries, SparseVar, Var, arange, lookup
from textop.optypes.numbers import fit_numbers, fit_numbers_in_chunks
from textop.schema import Field
from textop.schema.spelling import gist


@dataclass(frozen=True)
class OneHot(Step):
    """A column for each value, "" among them if training saw it missing. Others give zeros."""

    values: list[str]

    @property
    def names(self) -> list[str]:
        return [value or "(missing)" for value in self.values]

    def transform(self, column: pa.ChunkedArray) -> csr_array:
        codes = _codes(column.fill_null(""), self.values)
        offsets = np.append(0, np.cumsum(codes.is_valid())).astype(np.int32)
        ones = np.ones(offsets[-1], np.float32)
        return csr_array(
            (ones, np.array(codes.drop_null()), offsets), (len(column), len(self.values))
        )

    def export(self, column: Var) -> SparseVar:
        codes = lookup(column, self.values, range(len(self.values)), -1)
        known, height = codes >= 0, column.length()
        entries = Entries(arange(height)[known], codes[known])
        return SparseVar(entries, height, len(self.values), is_merged=True, is_single=True)

    def select(self, columns: np.ndarray) -> "OneHot":
        return OneHot([self.values[column] for column in columns])


@dataclass(frozen=True)
class RankReader(Reader):
    """Each value's place in the order, NaN where it is missing or new."""

    values: list[str]

    def read(self, column: pa.ChunkedArray) -> np.ndarray:
        return np.asarray(_codes(column, self.values).cast(pa.float64()))

    def export(self, column: Var) -> Var:
        return lookup(column, self.values, range(len(self.values)), np.nan).astype(np.float64)


class Categorical(OpType):
    """One of a set of values, as one column for each."""

    value_type = "category"
    as_goal = "classes"

    def fit(self, field: Field, column: pa.ChunkedArray, context: FitContext) -> FittedField:
        seen = sorted(column.fill_null("").unique().to_pylist())
        values = list(dict.fromkeys([*(field.values or []), *seen]))
        if not field.values:
            _point_out_twins(field, seen)
        return FittedField([Encoding(field.name, "category", OneHot(values), label="is")], column)

    def fit_chunks(self, field: Field, context: ChunkedContext) -> Passes[FittedField]:
        distinct = yield distinct_values(lambda chunk: chunk[field.name])
        table = pa.table({field.name: distinct})
        return self.fit(field, table[field.name], FitContext(table, context.registry))


def _point_out_twins(field: Field, values: list[str]) -> None:
    """They may be one value typed in two ways, or two codes: only the user knows."""
    firsts: dict[str, str] = {}
    for value in filter(None, values):
        if (first := firsts.setdefault(gist(value), value)) != value:
            note(
                f'{field.name}: "{first}" and "{value}" count as two categories. If they are one, '
                "spell them alike; if not, list them in the field's values."
            )
            return


class Ordinal(Categorical):
    """One of an ordered set of values, as its place in the order."""

    def fit(self, field: Field, column: pa.ChunkedArray, context: FitContext) -> FittedField:
        reader = RankReader(field.values or _numeric_order(field, column))
        ranks = reader.read(column)
        if len(strays := np.flatnonzero(np.isnan(ranks) & np.asarray(column.is_valid()))):
            value = column[strays[0]].as_py()
            raise DataError(
                f'{field.name}: "{value}" is not among the field\'s values. '
                f"{suggest(value, reader.values)} Correct it, or add it to the values in its place."
            )
        return fit_numbers(field, ranks, reader)

    def fit_chunks(self, field: Field, context: ChunkedContext) -> Passes[FittedField]:
        ordered = yield from super().fit_chunks(field, context)
        return (yield from fit_numbers_in_chunks(field, ordered.reader))


def _numeric_order(field: Field, column: pa.ChunkedArray) -> list[str]:
    try:
        return sorted(sorted(column.drop_null().unique().to_pylist()), key=float)
    except ValueError:
        raise DataError(
            f'{field.name}: an ORDINAL field of words needs its "values" listed in order, '
            "lowest first. List them, or make it CATEGORICAL."
        ) from None


def _codes(column: pa.ChunkedArray, values: list[str]) -> pa.ChunkedArray:
    return pc.index_in(column, value_set=pa.array(values, pa.large_string()))
