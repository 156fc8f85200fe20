"""The text blocks that `train` and the analyses use for a field that has none."""

from typing import Any

import numpy as np
import pyarrow.compute as pc

from textop.errors import note
from textop.features import FitContext
from textop.registry import Registry
from textop.schema import Field, TextOptions
from textop.strings import unicode
from textop.text.fitting import TrainingText
from textop.words.reading import Text

_SAMPLE_ROWS = 2000
_TERMS = 120_000  # shared between the sizes of n-gram
_CHARACTER_TERMS = 20_000  # for each size
_LONG = 250  # characters a row, past which one size of character n-gram says as much as four
_REPEATED_WORDS = 50  # with fewer, a fold of the rows might be left with no term


def default_blocks(field: Field, context: FitContext) -> list[Field]:
    """Words and characters always; the blocks differ in what counts as a term."""
    column = context.table[field.name]
    filled = column.filter(pc.not_equal(pc.utf8_trim_whitespace(column), ""))
    if not len(filled):
        note(f"{field.name}: every training row is empty, so the field is not used.")
        return [field.model_copy(update={"op_type": "INFORMATIONAL"})]
    sample = filled.take(np.arange(0, len(filled), len(filled) // _SAMPLE_ROWS + 1))
    plain: dict[str, Any] = {"stopWords": "none", "punctuation": "split"}
    text = TrainingText(sample, TextOptions.parse(plain, field.name), context)
    shared = {
        "minDocumentCount": 2 if len(text.repeated_words()) >= _REPEATED_WORDS else 1,
        "features": [
            {"kind": "tfidf", "sublinear": True, "smooth": True, "normalize": True},
            _characters(text),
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


def analysis_block(registry: Registry) -> TextOptions:
    """`leak/drip` is two words, and the mark between them is none."""
    ignored = [*registry.stop_lists["english"](), *unicode.members(unicode.PUNCTUATION)]
    return TextOptions(punctuation="split", stop_words=ignored)


def _characters(text: Text) -> dict[str, Any]:
    least, most = 2, 5
    if (length := pc.mean(pc.utf8_length(text.strings)).as_py()) > _LONG:
        # A word of one character, as in Chinese, has no n-gram longer than 3.
        least = most = 4 if length > 3 * text.tokens.lengths.mean() else 3
    return {"kind": "chars", "minSize": least, "maxSize": most, "maxVocabSize": _CHARACTER_TERMS}
