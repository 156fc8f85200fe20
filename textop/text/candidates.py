"""The text blocks that `train` tries for a field that has none."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow.compute as pc

from textop.errors import note
from textop.features import FitContext
from textop.schema import Field, TextOptions
from textop.text.fitting import TrainingText
from textop.text.reading import Text

_SAMPLE_ROWS = 2000
_TERMS, _CHARACTER_TERMS = 120_000, 80_000  # shared between the sizes of n-gram
_LONG = 250  # characters a row, past which fewer sizes of character n-gram say as much
_REPEATED_WORDS = 50  # with fewer, a fold of the rows might be left with no term


def candidates(field: Field, context: FitContext) -> list[Field]:
    """Words and characters always; the candidates differ in what counts as a term."""
    column = context.table[field.name]
    filled = column.filter(pc.not_equal(pc.utf8_trim_whitespace(column), ""))
    if not len(filled):
        note(f"{field.name}: every training row is empty, so the field is not used.")
        return [field.model_copy(update={"op_type": "INFORMATIONAL"})]
    sample = filled.take(np.arange(0, len(filled), len(filled) // _SAMPLE_ROWS + 1))
    plain: dict[str, Any] = {"stopWords": "none", "punctuation": "separate"}
    text = TrainingText(sample, TextOptions.parse(plain, field.name), context)
    is_long = pc.mean(pc.utf8_length(text.strings)).as_py() > _LONG
    shared = {
        "minDocumentCount": 2 if _repeated_words(text) >= _REPEATED_WORDS else 1,
        "features": [
            {"kind": "tfidf", "sublinear": True, "smooth": True, "normalize": True},
            _characters(*((3, 4) if is_long else (2, 5))),
            {"kind": "stats", "characters": False},
        ],
    }
    blocks = [
        plain | {"maxNGramSize": 2, "maxVocabSize": _TERMS // 2},
        plain | {"maxNGramSize": 3, "maxVocabSize": _TERMS // 3},
    ]
    return [
        field.model_copy(update={"text": TextOptions.parse(block | shared, field.name)})
        for block in blocks
    ]


def _characters(least: int, most: int) -> dict[str, Any]:
    size = _CHARACTER_TERMS // 4
    return {"kind": "chars", "minSize": least, "maxSize": most, "maxVocabSize": size}


def _repeated_words(text: Text) -> int:
    """How many words are in two rows or more."""
    words = text.kept()
    count = len(words.names) + 1
    cells = np.unique(words.rows.astype(np.int64) * count + words.ids)
    return int((np.bincount(cells % count)[: count - 1] > 1).sum())
