"""Drift: the share of a field's words, categories or numbers that training didn't see.

A model's graph marks each one as it scores.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from textop.modelfile.metadata import DriftInfo, Metadata

if TYPE_CHECKING:
    from textop.features import Transform
    from textop.graph import Var

_PHRASES = {"categories": "are unknown", "numbers": "are outside the training range"}


class Drift:
    """A running count over the rows that a model has scored."""

    def __init__(self, metadata: Metadata) -> None:
        self.fields = metadata.drift
        self.seen: Counter[str] = Counter()
        self.unknown: Counter[str] = Counter()

    @property
    def outputs(self) -> list[str]:
        return [info.output for info in self.fields.values()]

    def count(self, marks: Sequence[np.ndarray]) -> None:
        """Add the values of `outputs` for some rows."""
        for field, is_unknown in zip(self.fields, marks, strict=True):
            self.seen[field] += len(is_unknown)
            self.unknown[field] += int(np.count_nonzero(is_unknown))

    def add(self, other: Drift) -> None:
        self.seen.update(other.seen)
        self.unknown.update(other.unknown)

    def summary(self) -> dict[str, dict[str, Any]]:
        """For each field: how many `words`, `categories` or `numbers`, and the shares unknown."""
        return {
            field: {
                info.counts: (seen := self.seen[field]),
                "unknownShare": self.unknown[field] / seen if seen else None,
                "trainingShare": info.training_share,
            }
            for field, info in self.fields.items()
        }


def drift_lines(summary: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """`Drift.summary` in a sentence for each text, and for each other field that has drifted."""
    lines = []
    for field, seen in summary.items():
        noun, share = next(iter(seen)), seen["unknownShare"]
        if noun == "words":
            known = f"are outside the vocabulary ({seen['trainingShare']:.1%} in training)"
            lines.append(
                f"{field}: " + (f"{share:.1%} of words {known}." if seen[noun] else "no words.")
            )
        elif share:
            lines.append(f"{field}: {max(share, 0.001):.1%} of {noun} {_PHRASES[noun]}.")
    return lines


def export_drift(
    transform: Transform,
    columns: Mapping[str, Var],
    sources: Mapping[str, Any],
    training: pa.Table,
    metadata: Metadata,
) -> dict[str, tuple[Var, list[None]]]:
    """Further outputs for a graph whose steps have read `sources`. `metadata` learns of them."""
    outputs: dict[str, tuple[Var, list[None]]] = {}
    metadata.drift.clear()
    for field, reader in transform.readers.items():
        if unknown := reader.unknown(columns[field], sources[field], training[field]):
            name = f"textop_unknown_{len(outputs)}"
            outputs[name] = unknown.marks, [None]
            metadata.drift[field] = DriftInfo(
                output=name, counts=unknown.counts, training_share=unknown.training_share
            )
    return outputs
