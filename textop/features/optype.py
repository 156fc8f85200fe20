"""What an opType is: the way one sort of field is read and encoded."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

import pyarrow as pa

from textop.features.passes import ROW, Passes
from textop.features.sampling import sample_pass
from textop.features.steps import Encoding, Reader
from textop.registry import Registry
from textop.schema import Field
from textop.tables import ValueType, convert

SAMPLE_ROWS, SAMPLE_BYTES = 100_000, 32_000_000

GoalType = Literal["number", "boolean", "classes", "labels"]


@dataclass(frozen=True)
class FitContext:
    """What a field can see while it is fitted. The goal is never among the columns."""

    table: pa.Table
    registry: Registry
    seed: int = 0
    max_allowed_fields: int | None = None
    """How many fields and terms will be kept, if not all."""
    is_for_learner: bool = False
    """Whether only a learner will see the features, so that they needn't be in a field's units."""
    is_for_analysis: bool = False
    """Whether a person will read their names as findings."""

    def column(self, name: str, value_type: ValueType) -> pa.ChunkedArray:
        """A field that `needs` asked for, in the training rows."""
        return convert(self.table[name], value_type, name)


class ChunkedContext:
    """What a field can see while it is fitted to a table that is only ever seen in chunks."""

    def __init__(self, registry: Registry, seed: int) -> None:
        self.registry, self.seed = registry, seed
        self.sampled: list[str] = []
        """What was fitted on the sample."""
        self.sample_rows = 0
        self._drawing = sample_pass(seed, SAMPLE_ROWS, SAMPLE_BYTES)
        self._sample: pa.Table | None = None

    def sample(self, purpose: str) -> Passes[FitContext]:
        """The context of a seeded sample of the rows. The user is told of the `purpose`."""
        if self._sample is None:
            self._sample = (yield self._drawing).drop_columns(ROW)
            self.sample_rows = len(self._sample)
        self.sampled.append(purpose)
        return FitContext(self._sample, self.registry, self.seed)


class FittedField(NamedTuple):
    """A field's encodings, the reader they share, and the training column as it read it."""

    encodings: list[Encoding]
    source: Any
    reader: Reader = Reader()


class OpType:
    """A way to use a field. The first line of its docstring is shown by `textop plugins`."""

    value_type: ClassVar[ValueType]
    """How the column is read, and so its type as an input of the graph."""
    role: ClassVar[Literal["input", "identifier", "time", "information"]] = "input"
    as_goal: ClassVar[GoalType | None] = None
    """What there is to predict when such a field is the goal."""

    def is_input(self, field: Field) -> bool:
        """Whether the field gives features."""
        return self.role == "input"

    def needs(self, field: Field, registry: Registry) -> Mapping[str, ValueType]:
        """Check the field's settings, and name the other fields that fitting it reads."""
        return {}

    def for_training(self, field: Field, context: FitContext) -> list[Field]:
        """Ways to fill in the settings that the schema left open, for `train` to choose among."""
        return [field]

    def fit(self, field: Field, column: pa.ChunkedArray, context: FitContext) -> FittedField:
        return FittedField([], column)

    def fit_chunks(self, field: Field, context: ChunkedContext) -> Passes[FittedField]:
        """`fit` for a table too large to hold. Unless it is overridden, a sample stands for it."""
        sample = yield from context.sample(field.name)
        return self.fit(field, sample.table[field.name], sample)
