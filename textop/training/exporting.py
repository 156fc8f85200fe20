"""A fit as a model file, once the file has shown that it predicts the same."""

import numpy as np

from textop.datasets.dataset import Dataset
from textop.errors import ExportError
from textop.features.verification import sample_rows, verified_blocks
from textop.graph import Var, build_model
from textop.graph.building import Shape
from textop.model import Model, package
from textop.modelfile import Metadata
from textop.modelfile.drift import export_drift
from textop.modelfile.file import PREDICTION, PROBABILITIES
from textop.training.decisions.deciding import Decision
from textop.training.pipeline import Fit

_TOLERANCE = 1e-4  # of a probability, or of the span of the goal and its predictions


def export_model(fitted: Fit, decision: Decision, metadata: Metadata, data: Dataset) -> Model:
    """Check the features against the kernel, then the learner on the graph's own features."""
    transform, classes, rows = fitted.transform, metadata.classes, data.table

    def compute(columns: dict[str, Var]) -> dict[str, tuple[Var, Shape]]:
        sources = transform.export_sources(columns)
        blocks = transform.export_steps(sources)
        results = decision.export(fitted.predictor.export(blocks), blocks, data.goal)
        return results | export_drift(transform, columns, sources, rows, metadata)

    sample = sample_rows(rows)
    expected = fitted.predictor.predict(verified_blocks(transform, sample))
    model = package(build_model(transform.input_dtypes, compute), metadata)
    (computed,) = model.run(sample, [PROBABILITIES if classes else PREDICTION])
    gaps = abs(computed.reshape(len(sample), -1) - expected).max(axis=1)
    span = 1 if classes else np.ptp(np.append(data.goal.values, expected))
    if differing := np.count_nonzero(~(gaps <= _TOLERANCE * span)):
        raise ExportError(
            f"The ONNX graph of the learner differs from the fitted one in {differing:,} of "
            f"{len(sample):,} rows checked, so nothing was saved. This is a fault in that learner: "
            "choose another with --learner, and report it to its author."
        )
    return model
