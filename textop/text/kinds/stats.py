"""A row's length, and how much of it is new."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.features import Step
from textop.features.steps import Selection
from textop.graph import Var, add_up, concat, tally
from textop.graph.strings import lengths
from textop.text.fitting import TrainingText, VocabularyKind
from textop.text.reading import Text, TextVar


@dataclass(frozen=True)
class RowStats(Step):
    known_words: pa.Array

    @property
    def names(self) -> list[str]:
        return ["words", "characters", "unknown_share"]

    def transform(self, text: Text) -> np.ndarray:
        kept = text.kept(self.known_words)
        unknown = np.bincount(kept.rows[kept.ids == len(self.known_words)], minlength=len(text))
        share = unknown / np.maximum(kept.lengths, 1)
        return np.column_stack([text.tokens.lengths, pc.utf8_length(text.strings), share])

    def export(self, text: TextVar) -> Var:
        kept = text.kept(self.known_words)
        is_unknown = kept.ids.equals(len(self.known_words)).astype(float)
        share = add_up(is_unknown, kept.rows, text.height) / kept.lengths.maximum(1).astype(float)
        columns = [tally(text.tokens.rows, text.height), lengths(text.strings), share]
        return concat([column.astype(float).reshape(-1, 1) for column in columns], axis=1)

    def select(self, columns: np.ndarray) -> Step:
        needs_words = self.names.index("unknown_share") in columns
        return Selection(self if needs_words else RowStats(self.known_words[:0]), columns)


class Stats(VocabularyKind):
    """Length in words and characters, and the share of kept words that are in no term."""

    def fit(self, text: TrainingText) -> Step:
        return RowStats(text.vocabulary.words)
