"""A whole table's fitted encodings."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from textop.common import progress
from textop.errors import DataError, SchemaError
from textop.features.blocks import Block
from textop.features.computing import compute_block
from textop.features.optype import FitContext
from textop.features.steps import Encoding, MatrixVar, Reader
from textop.graph import Var
from textop.registry import Registry
from textop.schema import Field, Schema
from textop.tables import STRING_TYPES, Notations, Source, ValueType


def input_fields(schema: Iterable[Field], registry: Registry) -> list[Field]:
    return [field for field in schema if registry.op_type(field).is_input(field)]


def fields_to_fit(schema: Iterable[Field], registry: Registry) -> list[Field]:
    """The inputs, of which there must be one."""
    if fields := input_fields(schema, registry):
        return fields
    raise SchemaError(
        "No field is an input. Give one the opType TEXT, CONTINUOUS, CATEGORICAL, "
        "ORDINAL or BOOLEAN."
    )


def columns_to_fit(schema: Iterable[Field], registry: Registry) -> dict[str, ValueType]:
    """The columns that fitting reads. Mistakes in the settings come out here, before any row."""
    wanted: dict[str, ValueType] = {}
    for field in schema:
        op_type = registry.op_type(field)
        wanted = {**op_type.needs(field, registry), **wanted}
        if op_type.is_input(field):
            wanted[field.name] = op_type.value_type
    return wanted


@dataclass(frozen=True)
class Transform:
    """Table in, blocks of features out: as a kernel and as a graph."""

    schema: Schema
    inputs: dict[str, ValueType]
    readers: dict[str, Reader]
    encodings: list[Encoding]
    notations: Notations = dataclasses.field(default_factory=dict)
    """How the training table spelt its numbers and dates."""

    def spelt_as(self, source: Source) -> Transform:
        return replace(self, notations=source.notations(self.inputs))

    @classmethod
    def fit(cls, schema: Schema, context: FitContext) -> tuple[Transform, list[Block]]:
        """Fit on `context.table`, read as `columns_to_fit` says, and give its blocks too."""
        fields = fields_to_fit(schema, context.registry)
        if not len(context.table):
            raise DataError("The table has no rows to learn from.")
        readers, blocks = [], []
        with progress.task("Learning features", len(fields)) as advance:
            for field in fields:
                column = context.table[field.name]
                fitted = context.registry.op_type(field).fit(field, column, context)
                readers.append(fitted.reader)
                blocks += [
                    compute_block(e, fitted.reader, column, fitted.source) for e in fitted.encodings
                ]
                advance(1)
        blocks = [block for block in blocks if block.width]
        return cls.of(schema, context.registry, readers, [b.encoding for b in blocks]), blocks

    @classmethod
    def of(
        cls, schema: Schema, registry: Registry, readers: list[Reader], encodings: list[Encoding]
    ) -> Transform:
        """From a reader for each of the schema's inputs, and the encodings that have columns."""
        inputs = {f.name: registry.op_type(f).value_type for f in input_fields(schema, registry)}
        if not encodings:
            raise DataError(f"{', '.join(inputs)}: every value is missing. Add a field with data.")
        return cls(schema, inputs, dict(zip(inputs, readers, strict=True)), [])._with(encodings)

    @property
    def names(self) -> list[str]:
        return [name for encoding in self.encodings for name in encoding.names]

    def transform(self, table: pa.Table) -> list[Block]:
        """The blocks of a table that was read as `inputs` says."""
        sources = {name: reader.read(table[name]) for name, reader in self.readers.items()}
        return [
            compute_block(e, self.readers[e.field], table[e.field], sources[e.field])
            for e in self.encodings
        ]

    def export(self, columns: Mapping[str, Var]) -> list[MatrixVar]:
        """The same blocks in the graph; dense ones are float32."""
        return self.export_steps(self.export_sources(columns))

    def export_sources(self, columns: Mapping[str, Var]) -> dict[str, Any]:
        return {name: reader.export(columns[name]) for name, reader in self.readers.items()}

    def export_steps(self, sources: Mapping[str, Any]) -> list[MatrixVar]:
        blocks = [encoding.step.export(sources[encoding.field]) for encoding in self.encodings]
        return [b.astype(np.float32) if isinstance(b, Var) else b for b in blocks]

    @property
    def input_dtypes(self) -> dict[str, type]:
        """Each input's type in the graph."""
        return {
            name: object if t in STRING_TYPES else np.float64 for name, t in self.inputs.items()
        }

    def select(self, columns: Sequence[np.ndarray]) -> Transform:
        """Only the given columns of each encoding, and only the inputs that those need."""
        return self._with(
            [
                replace(encoding, step=encoding.step.select(np.asarray(kept)))
                for encoding, kept in zip(self.encodings, columns, strict=True)
                if len(kept)
            ]
        )

    def _with(self, encodings: list[Encoding]) -> Transform:
        used = dict.fromkeys(encoding.field for encoding in encodings)
        inputs = {name: self.inputs[name] for name in used}
        return replace(
            self, inputs=inputs, readers={n: self.readers[n] for n in used}, encodings=encodings
        )
