"""A transform on its own as a model file."""

from __future__ import annotations

from typing import Any

import pyarrow as pa

from textop import progress
from textop.detection import detect
from textop.features import FitContext, Transform, columns_to_fit
from textop.features.blocks import Block, side_by_side_var
from textop.features.verification import check_equal, sample_rows, sparse_outputs
from textop.graph import SparseVar, Var, build_model
from textop.graph.building import Shape
from textop.model.files import package
from textop.model.metadata import Metadata
from textop.model.model import FEATURES, Model
from textop.registry import Registry
from textop.schema import SchemaLike, load_schema
from textop.tables import TableLike, open_table


def fit_transform(
    table: TableLike, schema: SchemaLike | None, registry: Registry, seed: int = 0
) -> tuple[Transform, list[Block], pa.Table]:
    """The fitted transform, its blocks for these rows, and the rows as it read them."""
    source = open_table(table)
    fields = detect(source) if schema is None else load_schema(schema)
    rows = source.read(columns_to_fit(fields, registry))
    transform, blocks = Transform.fit(fields, FitContext(rows, registry, seed))
    return transform.spelt_as(source), blocks, rows


def export_transform(
    transform: Transform,
    registry: Registry,
    sample: pa.Table,
    /,
    *,
    sparse: bool = False,
    **metadata: Any,
) -> Model:
    """The transform's file, once it has given the kernel's features for rows like `sample`."""
    widths = [len(encoding.step.names) for encoding in transform.encodings]

    def compute(columns: dict[str, Var]) -> dict[str, tuple[Var, Shape]]:
        features = side_by_side_var(transform.export(columns), widths, as_sparse=sparse)
        if isinstance(features, SparseVar):
            return sparse_outputs(features)
        return {FEATURES: (features, ["N", sum(widths)])}

    with progress.task("Writing and checking the graph"):
        graph = build_model(transform.input_dtypes, compute)
        model = package(graph, Metadata.of(transform, registry, **metadata))
        sample = sample_rows(sample, 200 if sparse else min(200, 20_000_000 // sum(widths)))
        computed, start = model.features(sample), 0
        for block in transform.transform(sample):
            check_equal(block, computed[:, start : start + block.width])
            start += block.width
    return model
