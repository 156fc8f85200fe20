"""The space in which rows are clustered, scaled so that neither text nor the rest swamps it.

Text spreads its variance over many directions and a number over one, so equal totals would let
any number win. As in multiple factor analysis, each side's strongest direction gets variance 1.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array

from textop.analytics.clusters.axes import Axes, CategoryAxes, NumberAxes, TermAxes, presence
from textop.analytics.outcome import one_hot
from textop.analytics.study import Features
from textop.features import Block, MatrixVar
from textop.graph import Var, concat
from textop.numerics.linalg import randomized_svd

_MOST_AXES = 64  # of one field's terms, or of its categories
_TAIL = 0.005
_PEAK_BINS = 20
# Any category splits perfectly, whether it means something or not. So two equally common values
# get less than a variance of 1: they lose to a clear split elsewhere, and beat a blurred one.
_TWO_VALUES = 0.7


class Part(NamedTuple):
    axes: Axes
    scale: float
    is_text: bool
    stretch: float = 1
    """A factor that balancing the two sides leaves alone."""


@dataclass(frozen=True)
class Space:
    parts: list[Part]

    @classmethod
    def fit(cls, features: Features, count: int, text_weight: float, seed: int) -> Space:
        parts = [
            part
            for field in features.transform.inputs
            for part in _parts(features, field, count, seed)
        ]
        scaled = []
        for is_text, weight in ((True, text_weight), (False, 1)):
            if side := [part for part in parts if part.is_text == is_text]:
                factor = weight / max(_widest(cls(side).place(features.blocks)), 1)
                scaled += [part._replace(scale=part.scale * factor * part.stretch) for part in side]
        return cls(scaled)

    def place(self, blocks: Sequence[Block]) -> np.ndarray:
        values = [block.values for block in blocks]
        return np.hstack([part.axes.place(values) * part.scale for part in self.parts])

    def export(self, blocks: Sequence[MatrixVar]) -> Var:
        return concat([part.axes.export(blocks) * part.scale for part in self.parts], axis=1)

    def sharpened(self, blocks: Sequence[Block], labels: np.ndarray) -> Space:
        """The space in which a term's vector is its share in each of these clusters.

        A few SVD axes hardly know the rare terms, which are all that a short text may have. The
        clusters' means stay as far apart as they were, so that text gains no weight by this.
        """
        values, members = [block.values for block in blocks], one_hot(labels)

        def sharpen(part: Part) -> Part:
            if not isinstance(part.axes, TermAxes):
                return part
            rows = [(presence(values[at]).T @ members).toarray() for at in part.axes.blocks]
            sizes = np.maximum(sum(counts.sum(axis=0) for counts in rows), 1)
            axes = TermAxes(part.axes.blocks, [_shares(counts / sizes) for counts in rows])
            before, after = (_between(a.place(values), members) for a in (part.axes, axes))
            return part._replace(axes=axes, scale=part.scale * before / (after or 1))

        return Space([sharpen(part) for part in self.parts])


def _parts(features: Features, field: str, count: int, seed: int) -> Iterator[Part]:
    values, value_type = [b.values for b in features.blocks], features.transform.inputs[field]
    is_text, terms = field in features.text_fields, []

    def standard(axes: Axes) -> Part:
        return Part(axes, 1 / (_widest(axes.place(values)) or 1), is_text)

    for at, block in enumerate(features.blocks):
        if block.encoding.field != field:
            continue
        if block.holds == "levels":
            common = np.argsort(-block.values.sum(axis=0), kind="stable")[:_MOST_AXES]
            yield Part(CategoryAxes(at, common), np.sqrt(2 * _TWO_VALUES), is_text)
        elif block.is_sparse:
            terms.append(at)
        elif value_type == "boolean" or block.holds == "indicator":
            yield Part(NumberAxes(at, np.zeros(1), np.ones(1)), np.sqrt(4 * _TWO_VALUES), is_text)
        else:
            low, high = np.quantile(block.values.astype(np.float64), [_TAIL, 1 - _TAIL], axis=0)
            # One axis must part all its peaks, so neighbours are set as far apart as two would be.
            peaks = min(_peaks(block.values), count)
            stretch = np.sqrt(max((peaks**2 - 1) / 3, 1))
            yield standard(NumberAxes(at, low, high))._replace(stretch=stretch)
    if terms:
        vectors = _term_vectors([values[at] for at in terms], min(2 * count, _MOST_AXES), seed)
        yield standard(TermAxes(terms, vectors))


def _peaks(numbers: np.ndarray) -> int:
    """How many sizeable heaps, with next to nothing between them, a finely measured number has."""
    if numbers.shape[1] > 1 or len(np.unique(numbers)) < 3 * _PEAK_BINS:
        return 1
    low, high = np.quantile(numbers, [0.05, 0.95])
    shares = np.histogram(numbers.astype(np.float64), _PEAK_BINS, (low, high))[0] / len(numbers)
    is_gap = shares < 0.01
    heaps = np.bincount(np.cumsum(is_gap), shares * ~is_gap)
    return int(np.count_nonzero(heaps >= 0.1))


def _term_vectors(blocks: list[csr_array], width: int, seed: int) -> list[np.ndarray]:
    """The SVD of rows of length 1, with common terms damped as in correspondence analysis."""
    present = sparse.hstack([presence(block) for block in blocks], format="csr")
    rows = present.sum(axis=0)
    weights = 1 / np.sqrt(rows + max(rows.mean(), 1))
    lengths = np.sqrt(np.maximum(present @ weights**2, 1e-12))
    axes = randomized_svd(present * weights / lengths[:, None], width, seed=seed)[2]
    vectors = axes.T * weights[:, None] if len(axes) else np.zeros((len(rows), 1))
    ends = np.cumsum([block.shape[1] for block in blocks])
    return np.split(vectors.astype(np.float32), ends[:-1])


def _shares(rates: np.ndarray) -> np.ndarray:
    shares = rates / np.maximum(rates.sum(axis=1, keepdims=True), 1e-300)
    return np.asarray(shares, np.float32)


def _widest(points: np.ndarray) -> float:
    """The standard deviation along the direction in which it is largest."""
    centred = points - points.mean(axis=0)
    variance = np.linalg.eigvalsh(centred.T @ centred)[-1] / len(points)
    # Rounding is no spread.
    return float(np.sqrt(variance)) if variance > 1e-12 * abs(points).max() ** 2 else 0.0


def _between(points: np.ndarray, members: csr_array) -> float:
    """How far the clusters' means are from the overall one."""
    sums = members.T @ (points - points.mean(axis=0))
    return float(np.sqrt((np.square(sums).sum(axis=1) / np.maximum(members.sum(axis=0), 1)).sum()))
