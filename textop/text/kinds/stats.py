"""A row's length, and how much of it is new."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.features import Step
from textop.features.steps import Selection
from textop.graph import Var, add_up, concat, tally
from textop.graph.strings import lengths
from textop.text.fitting import TrainingText, VocabularyKind
from textop.words.reading import Text, TextVar


@dataclass(frozen=True)
class RowStats(Step):
    known_words: pa.Array
    characters: bool

    holds = "embedding"

    @property
    def names(self) -> list[str]:
        return ["words", *["characters"] * self.characters, "unknown_share"]

    def transform(self, text: Text) -> np.ndarray:
        kept = text.kept(self.known_words)
        unknown = np.bincount(kept.rows[kept.ids == len(self.known_words)], minlength=len(text))
        share = unknown / np.maximum(kept.lengths, 1)
        sizes = [pc.utf8_length(text.strings)] if self.characters else []
        return np.column_stack([text.tokens.lengths, *sizes, share])

    def export(self, text: TextVar) -> Var:
        kept = text.kept(self.known_words)
        is_unknown = kept.ids.equals(len(self.known_words)).astype(float)
        share = add_up(is_unknown, kept.rows, text.height) / kept.lengths.maximum(1).astype(float)
        sizes = [lengths(text.strings)] if self.characters else []
        columns = [tally(text.tokens.rows, text.height), *sizes, share]
        return concat([column.astype(float).reshape(-1, 1) for column in columns], axis=1)

    def select(self, columns: np.ndarray) -> Step:
        needs_words = self.names.index("unknown_share") in columns
        step = self if needs_words else replace(self, known_words=self.known_words[:0])
        return Selection(step, columns)


class Stats(VocabularyKind):
    """Length in words and characters, and the share of kept words that are in no term."""

    characters: bool = True
    """Without that column, scoring is faster and spacing makes no difference."""

    def fit(self, text: TrainingText) -> Step:
        return RowStats(text.vocabulary.words, self.characters)
