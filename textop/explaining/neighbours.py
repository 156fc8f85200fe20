"""The words that lie nearest to a word, among the vectors that a feature kind saved."""

from typing import Any

import numpy as np

from textop.errors import TextopError, suggest
from textop.explaining.passages import folded_words
from textop.modelfile.descriptions import described_blocks, text_options
from textop.modelfile.file import ModelFile
from textop.modelfile.metadata import checking
from textop.strings.arrow import strings
from textop.strings.folding import composed


def nearest_words(model: ModelFile, word: str, top: int) -> list[dict[str, Any]]:
    """From each block that knows the word, the `top` others by cosine similarity."""
    spaces = [(b.info, v) for b in described_blocks(model) if (v := b.description.word_vectors)]
    if not spaces:
        raise TextopError(
            "This file holds no word vectors, so a word has no neighbours. Add a kind that has "
            'them to a text block, as in "features": [{"kind": "eigenwords"}], and fit again.'
        )
    found, is_known = [], False
    for info, vectors in spaces:
        spellings = [word, _as_the_field_reads(model, info.field, word)]
        own = next((vectors.words.index(s) for s in spellings if s in vectors.words), None)
        if own is None:
            continue
        is_known, matrix = True, vectors.matrix()
        matrix /= np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)
        similarities = matrix @ matrix[own]
        order = np.argsort(-similarities, kind="stable")
        place = {"field": info.field, "kind": info.kind}
        found += [
            {**place, "word": vectors.words[at], "similarity": round(float(similarities[at]), 3)}
            for at in order[order != own][:top]
        ]
    if not is_known:
        known = suggest(word, (other for _, vectors in spaces for other in vectors.words))
        raise TextopError(f'"{word}" has no vector: it is new, rare or a stop word. {known}')
    return found


def _as_the_field_reads(model: ModelFile, field: str, word: str) -> str:
    typed = strings([word.strip().encode(errors="replace").decode()])
    with checking("schema"):
        return composed(folded_words(typed, text_options(model, field)))[0].as_py()
