"""The fields that may be changed, and the values that each may take."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.analytics.variables import MISSING
from textop.errors import TextopError, note, suggest
from textop.model import Model
from textop.modelfile.descriptions import described_blocks
from textop.schema import Field
from textop.schema.spelling import spell_category
from textop.tables import Source

MAX_LEVERS, MAX_VALUES = 10, 1000

LeversLike: TypeAlias = str | Sequence[str] | Mapping[str, Any]
"""Fields, each as "name", "name=low:high" or "name=a,b"; or a dict from names to such limits."""


@dataclass(frozen=True)
class Choice:
    """A lever whose setting is a position among its values."""

    field: str
    values: pa.Array

    def settings(self, column: pa.ChunkedArray) -> np.ndarray:
        """NaN where a row's own value is not allowed."""
        return np.asarray(pc.index_in(column, value_set=self.values).cast(pa.float64()))

    def column(self, settings: np.ndarray) -> pa.Array:
        return self.values.take(settings.astype(int))

    def grid(self, points: int) -> np.ndarray:
        return np.arange(len(self.values), dtype=float)


@dataclass(frozen=True)
class Dial:
    """A lever whose setting is a number."""

    field: str
    low: float
    high: float
    is_whole: bool

    def settings(self, column: pa.ChunkedArray) -> np.ndarray:
        numbers = np.asarray(column.cast(pa.float64()))
        return np.where(numbers == self.allowed(numbers), numbers, np.nan)

    def column(self, settings: np.ndarray) -> pa.Array:
        return pa.array(settings)

    def grid(self, points: int) -> np.ndarray:
        return np.unique(self.allowed(np.linspace(self.low, self.high, points)))

    def allowed(self, numbers: np.ndarray) -> np.ndarray:
        return np.asarray(
            np.clip(numbers.round() if self.is_whole else numbers, self.low, self.high)
        )


Lever: TypeAlias = Choice | Dial


def read_levers(model: Model, source: Source, given: LeversLike) -> list[Lever]:
    entries = [given] if isinstance(given, str) else given or []
    pairs = entries.items() if isinstance(entries, Mapping) else (_split(model, e) for e in entries)
    limits = {model.schema.field(name).name: limit for name, limit in pairs}
    if not 1 <= len(limits) <= MAX_LEVERS:
        raise TextopError(f"Give 1 to {MAX_LEVERS} fields that may be changed, each as --lever.")
    return [_lever(model, source, model.schema.field(name), own) for name, own in limits.items()]


def _split(model: Model, entry: str) -> tuple[str, str | None]:
    """A field's own name may hold an equals sign."""
    if entry in model.schema.names or "=" not in entry:
        return entry, None
    known = (name for name in model.schema.names if entry.startswith(f"{name}="))
    name = max(known, key=len, default=entry.partition("=")[0])
    return name, entry[len(name) + 1 :]


def _lever(model: Model, source: Source, field: Field, limit: Any) -> Lever:
    name, value_type = field.name, model.inputs.get(field.name)
    usable = [
        other for other in model.inputs if model.inputs[other] not in ("text", "date", "labels")
    ]
    fix = f"Levers can be: {', '.join(usable)}." if usable else "This model has no other input."
    if value_type is None:
        raise TextopError(f"{name}: it is no input of the model, so it can't be a lever. {fix}")
    if name in model.text_fields:
        raise TextopError(
            f"{name}: a {field.op_type} field can't be a lever. Text has no range or list of "
            f"values to search, and rewording a note doesn't change what it describes. {fix}"
        )
    if name not in usable:
        raise TextopError(f"{name}: a {field.op_type} field can't be a lever. {fix}")
    if value_type == "number":
        return _dial(source, field, limit)
    known = ["false", "true"] if value_type == "boolean" else _known_values(model, field)
    values = list(dict.fromkeys(map(spell_category, _listed(limit, ",") or known)))
    for value in values:
        if known and value not in known:
            raise TextopError(f'{name}: the model has no value "{value}". {suggest(value, known)}')
    if not 1 <= len(values) <= MAX_VALUES:
        raise TextopError(f'{name}: list 1 to {MAX_VALUES:,} values, as in --lever "{name}=a,b".')
    if value_type == "boolean":
        return Choice(name, pa.array([value == "true" for value in values]))
    return Choice(name, pa.array(values, pa.large_string()))


def _known_values(model: Model, field: Field) -> list[str]:
    own = (
        b for b in described_blocks(model) if (b.info.field, b.info.holds) == (field.name, "levels")
    )
    return field.values or [name for block in own for name in block.names if name != MISSING]


def _listed(limit: Any, separator: str) -> list[Any]:
    if isinstance(limit, str):
        return limit.split(separator)
    return [] if limit is None else list(limit) if isinstance(limit, Iterable) else [limit]


def _dial(source: Source, field: Field, limit: Any) -> Dial:
    name, example = field.name, f'--lever "{field.name}=0:100"'
    ends: list[Any] = [field.range.min, field.range.max] if field.range else [None, None]
    if limit is not None:
        ends = _listed(limit, ":")
    elif None in ends:
        seen = pc.min_max(source.read({name: "number"})[name]).as_py().values()
        ends = [other if own is None else own for own, other in zip(ends, seen, strict=True)]
        if None in ends or ends[0] >= ends[1]:
            raise TextopError(f"{name}: the schema gives no range. Give one, as in {example}.")
        note(
            f"{name}: the schema gives no full range, so {ends[0]:g} to {ends[1]:g} was taken "
            f"from these rows. Set your own as in {example}."
        )
    is_whole = field.data_type in ("INTEGER", "LONG")
    try:
        low, high = map(float, ends)
        low, high = (math.ceil(low), math.floor(high)) if is_whole else (low, high)
    except (TypeError, ValueError, OverflowError):
        low = high = math.nan
    if not -1e38 <= low <= high <= 1e38:
        numbers = "whole numbers" if is_whole else "numbers"
        raise TextopError(f"{name}: give two {numbers}, the lower first, as in {example}.")
    return Dial(name, float(low), float(high), is_whole)
