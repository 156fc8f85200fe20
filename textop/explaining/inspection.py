"""`inspect`: a file's metadata, with what can be worked out from it."""

import os
from numbers import Integral
from typing import Any

from textop.errors import TextopError
from textop.explaining import can_explain, strongest_terms
from textop.explaining.neighbours import nearest_words
from textop.modelfile.descriptions import DescribedBlock, check_findings, described_blocks
from textop.modelfile.file import ModelFile
from textop.modelfile.packaging import open_file


def inspect(
    model: ModelFile | str | os.PathLike[str], *, top: int = 10, neighbours: str | None = None
) -> dict[str, Any]:
    """The metadata of a model or a transform as JSON values, with its `top` strongest terms.

    Given a word as `neighbours`, the `top` words nearest to it take the place of those terms.
    """
    if not isinstance(top, Integral) or top < 1:
        raise TextopError(f"top: give a whole number of 1 or more, not {top!r}.")
    model = model if isinstance(model, ModelFile) else open_file(model)
    check_findings(model)
    found = model.metadata.model_dump(mode="json", exclude={"blocks", "fingerprints"}) | {
        "schema": model.schema.as_given(),
        "bytes": len(model.content),
        "blocks": [_block(block) for block in described_blocks(model)],
    }
    if neighbours is not None:
        return found | {"neighbours": nearest_words(model, neighbours, top)}
    return found | {"strongestTerms": strongest_terms(model, top) if can_explain(model) else []}


def _block(block: DescribedBlock) -> dict[str, Any]:
    """Word vectors are for `neighbours`, not for reading, so only their shape is given."""
    shown = block.info.model_dump(mode="json") | {"names": block.names}
    if vectors := block.description.word_vectors:
        shown["wordVectors"] = {"words": len(vectors.words), "dimensions": vectors.dimensions}
    return shown
