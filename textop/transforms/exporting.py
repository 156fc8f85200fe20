"""A fitted transform as a file."""

from typing import Any

import pyarrow as pa

from textop.common import progress
from textop.features import Transform
from textop.features.blocks import side_by_side_var
from textop.features.verification import check_equal, sample_rows, sparse_outputs
from textop.graph import SparseVar, Var, build_model
from textop.graph.building import Shape
from textop.model import Model, package
from textop.modelfile.file import FEATURES
from textop.modelfile.metadata import Metadata
from textop.registry import Registry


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
