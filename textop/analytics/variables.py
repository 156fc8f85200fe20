"""Any opType's blocks as the three things an analyst reads: terms, levels and numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa
from scipy.sparse import csc_array, csr_array

from textop.features import Block, Transform, dense
from textop.schema.spelling import spell

MISSING = "(missing)"
_NAMING_WORDS = 4


@dataclass(frozen=True, eq=False)
class Terms:
    """A sparse block: things that a row has or lacks."""

    field: str
    features: list[str]
    terms: Sequence[str]
    present: csc_array


@dataclass(frozen=True, eq=False)
class Categories:
    """A field with one of a few values in each row."""

    field: str
    values: list[str]
    codes: np.ndarray
    is_ordered: bool = False


@dataclass(frozen=True, eq=False)
class Numbers:
    """A dense column, with NaN where its field is missing."""

    field: str
    feature: str
    label: str
    values: np.ndarray


Variable: TypeAlias = Terms | Categories | Numbers


def variables_of(transform: Transform, blocks: Sequence[Block], table: pa.Table) -> list[Variable]:
    return [v for block in blocks for v in _read(block, transform, table[block.encoding.field])]


def _read(block: Block, transform: Transform, column: pa.ChunkedArray) -> Iterator[Variable]:
    encoding = block.encoding
    field, holds, names = encoding.field, block.holds, encoding.step.names
    value_type = transform.inputs[field]
    has_number = any((e.field, e.step.holds) == (field, "number") for e in transform.encodings)
    if holds == "indicator" and has_number:
        return  # the number's own variable tells where it is missing
    if holds == "number" and block.width == 1 and value_type in ("boolean", "category", "level"):
        yield _ranked(field, block.values[:, 0], column, is_ordered=value_type != "boolean")
    elif holds == "number" and block.width == 1 and value_type == "number":
        yield Numbers(field, field, field, np.asarray(column.cast(pa.float64())))
    elif holds in ("number", "indicator", "embedding"):
        words = encoding.step.describe().get("topWords") or [[]] * block.width
        for at, feature in enumerate(encoding.names):
            label = f"{field} {encoding.label or encoding.kind} {names[at]}".strip()
            if words[at]:
                label += f" ({', '.join(words[at][:_NAMING_WORDS])})"
            yield Numbers(
                field, feature, label, dense(block.values[:, [at]])[:, 0].astype(np.float64)
            )
    else:
        present = csr_array(block.values != 0, dtype=np.float32)
        if holds == "levels" and (np.diff(present.indptr) == 1).all():
            yield Categories(field, list(names), present.indices)
        else:
            yield Terms(field, encoding.names, names, present.tocsc())


def _ranked(
    field: str, ranks: np.ndarray, column: pa.ChunkedArray, *, is_ordered: bool
) -> Categories:
    """The values of a field that is encoded as one number, in the order of that number."""
    ranks = np.where(np.asarray(column.is_valid()), ranks, np.inf)
    _, firsts, codes = np.unique(ranks, return_index=True, return_inverse=True)
    values = [MISSING if v is None else spell(v) for v in column.take(firsts).to_pylist()]
    return Categories(field, values, codes, is_ordered)


def spell_number(number: float, step: float) -> str:
    """A number with the digits that tell it from one `step` away.

    >>> spell_number(1234.5678, 100), spell_number(0.30000000000000004, 0.1)
    ('1235', '0.3')
    """
    digits = np.floor(np.log10(max(abs(number), step))) - np.floor(np.log10(step)) + 3
    number = round(number, 2 - int(np.floor(np.log10(step)))) + 0.0
    return f"{number:.{int(min(max(digits, 9), 17))}g}"
