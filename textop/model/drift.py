"""Drift: the share of a field's words that a model doesn't know, now and in training.

A model's graph marks each unknown word as it scores, which costs one node for each field.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from textop.model.metadata import DriftInfo, Metadata

if TYPE_CHECKING:
    from textop.features import Transform
    from textop.graph import Var


class Drift:
    """A running count over the rows that a model has scored."""

    def __init__(self, metadata: Metadata) -> None:
        self.fields = metadata.drift
        self.words: Counter[str] = Counter()
        self.unknown: Counter[str] = Counter()

    @property
    def outputs(self) -> list[str]:
        return [info.output for info in self.fields.values()]

    def count(self, marks: Sequence[np.ndarray]) -> None:
        """Add the values of `outputs` for some rows."""
        for field, is_unknown in zip(self.fields, marks, strict=True):
            self.words[field] += len(is_unknown)
            self.unknown[field] += int(np.count_nonzero(is_unknown))

    def add(self, other: Drift) -> None:
        self.words.update(other.words)
        self.unknown.update(other.unknown)

    def summary(self) -> dict[str, dict[str, Any]]:
        """For each field: `words`, `unknownShare` (None with no word) and `trainingShare`."""
        return {
            field: {
                "words": (words := self.words[field]),
                "unknownShare": self.unknown[field] / words if words else None,
                "trainingShare": info.training_share,
            }
            for field, info in self.fields.items()
        }


def drift_lines(summary: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """`Drift.summary` in a sentence for each field."""
    return [
        f"{field}: {seen['unknownShare']:.1%} of words are outside the vocabulary "
        f"({seen['trainingShare']:.1%} in training)."
        if seen["words"]
        else f"{field}: no row has a word."
        for field, seen in summary.items()
    ]


def export_drift(
    transform: Transform, sources: Mapping[str, Any], training: pa.Table, metadata: Metadata
) -> dict[str, tuple[Var, list[None]]]:
    """Further outputs for a graph whose steps have read `sources`. `metadata` learns of them."""
    outputs: dict[str, tuple[Var, list[None]]] = {}
    metadata.drift.clear()
    for field, reader in transform.readers.items():
        if unknown := reader.unknown_words(sources[field], training[field]):
            name = f"textop_unknown_{len(outputs)}"
            outputs[name] = unknown.marks, [None]
            metadata.drift[field] = DriftInfo(output=name, training_share=unknown.training_share)
    return outputs
