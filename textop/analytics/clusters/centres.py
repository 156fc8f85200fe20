"""k-means in a space, and the model file that gives each row its nearest centre."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from onnx import ModelProto
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from textop.analytics.clusters.space import Space
from textop.analytics.outcome import one_hot
from textop.analytics.study import Features
from textop.common import progress
from textop.errors import DataError, ExportError
from textop.features import Block, Transform
from textop.features.verification import sample_rows, verified_blocks
from textop.graph import Var, build_model, const, op
from textop.graph.building import Shape
from textop.model import Model
from textop.modelfile.file import PREDICTION

_SAMPLE = 4000  # rows on which the starts are compared
_STARTS = 10
_SHARPENINGS = 3
_TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class Centres:
    space: Space
    points: np.ndarray
    """Clusters × axes, the largest cluster first."""

    @classmethod
    def fit(cls, features: Features, count: int, text_weight: float, seed: int) -> Centres:
        blocks = features.blocks
        with progress.task("Clustering", 1 + _SHARPENINGS) as advance:
            broad = space = Space.fit(features, count, text_weight, seed)
            points = space.place(blocks)
            sample = np.random.default_rng(seed).permutation(len(points))[: _SAMPLE + 20 * count]
            start = _k_means(points[sample], count, "k-means++", seed).cluster_centers_
            labels = _k_means(points, count, start, seed).labels_
            for _ in range(_SHARPENINGS):
                advance(1)
                space = broad.sharpened(blocks, _all_found(labels, count))
                points = space.place(blocks)
                labels = _k_means(points, count, _means(points, labels), seed).labels_
        means = _means(points, _all_found(labels, count))
        sizes = np.bincount(_all_found(cls(space, means).nearness(blocks).argmax(axis=1), count))
        return cls(space, means[np.argsort(-sizes, kind="stable")])

    @property
    def names(self) -> list[str]:
        return [str(at + 1) for at in range(len(self.points))]

    def nearness(self, blocks: Sequence[Block]) -> np.ndarray:
        """Rows × clusters: minus half the squared distance, but for a constant in each row."""
        return np.asarray(self.space.place(blocks) @ self.points.T - self._half_squares)

    def export(self, transform: Transform) -> ModelProto:
        def compute(columns: dict[str, Var]) -> dict[str, tuple[Var, Shape]]:
            points = self.space.export(transform.export(columns))
            nearest = op.ArgMax(points @ self.points.T - self._half_squares, axis=1, keepdims=0)
            return {PREDICTION: (const(self.names)[nearest], ["N"])}

        return build_model(transform.input_dtypes, compute)

    def check(self, model: Model, features: Features) -> None:
        """The file must give the kernel's features, and a centre that is nearest up to rounding."""
        sample = sample_rows(features.table)
        nearness = self.nearness(verified_blocks(features.transform, sample))
        chosen = model.run(sample, [PREDICTION])[0].astype(int) - 1
        gaps = nearness.max(axis=1) - nearness[np.arange(len(sample)), chosen]
        if differing := np.count_nonzero(~(gaps <= _TOLERANCE * abs(nearness).max())):
            raise ExportError(
                f"The ONNX graph gives another cluster than the fit in {differing:,} of "
                f"{len(sample):,} rows checked, so nothing was saved. Please report this."
            )

    @property
    def _half_squares(self) -> np.ndarray:
        return np.asarray(np.square(self.points).sum(axis=1) / 2)


def _k_means(points: np.ndarray, count: int, start: str | np.ndarray, seed: int) -> KMeans:
    starts = _STARTS if isinstance(start, str) else 1
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # see _all_found
        return KMeans(count, init=start, n_init=starts, tol=1e-3, random_state=seed).fit(points)


def _means(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Added in row order, which scikit-learn's threads don't keep to."""
    return np.asarray(one_hot(labels).T @ points / np.bincount(labels)[:, None])


def _all_found(labels: np.ndarray, count: int) -> np.ndarray:
    if (found := len(np.unique(labels))) < count:
        fix = f"Lower --count to {found:,}." if found > 1 else "Add a field in which they differ."
        raise DataError(f"The rows are too much alike to make {count:,} clusters. {fix}")
    return labels
