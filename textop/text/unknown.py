"""Which of a text's words lie outside a model's vocabulary."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from textop.features.steps import Unknown
from textop.text.ngrams import find_ngrams

if TYPE_CHECKING:
    from textop.text.reading import Text, TextVar


def unknown_words(text: TextVar, training: Text) -> Unknown:
    """The vocabulary is the largest that the graph looks words up in anyway."""
    names = max(text.vocabularies, key=len) if text.vocabularies else _repeated_words(training)
    is_unknown = training.kept(names).ids == len(names)
    share = np.count_nonzero(is_unknown) / max(len(is_unknown), 1)
    return Unknown("words", text.kept(names).ids.equals(len(names)), float(share))


def _repeated_words(training: Text) -> pa.Array:
    """For a field whose kinds have no vocabulary of words, such as chars."""
    words = training.kept()
    return words.names.take(find_ngrams(words, 1, least_rows=2)[0].terms[:, 0])
