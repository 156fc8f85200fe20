"""What a feature kind is, and what it can see while it is fitted."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from textop.features import FitContext, Step
from textop.features.passes import Passes
from textop.registry import Registry
from textop.schema import Options, TextOptions
from textop.strings.arrow import positions_in
from textop.tables import ValueType
from textop.text.fixed import fixed_vocabulary
from textop.text.learning import learn_vocabulary
from textop.words.reading import Text, TextReader
from textop.words.vocabulary import Vocabulary

Learned = TypeVar("Learned", bound=Vocabulary)


class FeatureKind(Options):
    """An entry of `features`. A subclass's attributes are the entry's other keys.

    The first line of its docstring is shown by `textop plugins`.
    """

    def needs(self) -> Mapping[str, ValueType]:
        """The other fields that `fit` reads through `text.context.column`."""
        return {}

    @abstractmethod
    def fit(self, text: TrainingText) -> Step:
        """A step whose kernel takes a `Text`, and whose export takes a `TextVar`."""

    def fit_chunks(self, text: Any) -> Passes[Step]:
        """`fit` for a table too large to hold. Unless it is overridden, a sample stands for it.

        `text` is a `ChunkedText`.
        """
        return self.fit((yield from text.sample()))


class VocabularyKind(FeatureKind):
    """A kind whose `fit` reads only `text.vocabulary`, so that it is exact at any size."""

    def fit_chunks(self, text: Any) -> Passes[Step]:
        return self.fit((yield from text.counted()))


class TrainingText(Text):
    """The training rows of a text field, with its settings."""

    def __init__(self, column: pa.ChunkedArray, options: TextOptions, context: FitContext) -> None:
        super().__init__(column, reader_for(options, context.registry))
        self.options, self.context = options, context
        if options.stem:
            rules = self.reader.rules.with_stems(self.spellings, options.stem)
            self.reader = replace(self.reader, rules=rules)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The field's terms, as its text block says. It is learned when first asked for."""
        if self.options.vocabulary is None:
            return self.learn_vocabulary()
        listed = fixed_vocabulary(self.options.vocabulary, self.reader)
        counts = listed.count(self)
        row_counts = np.bincount(counts.indices, minlength=len(listed))
        return self.remember(replace(listed, row_counts=row_counts, rows=len(self)), counts)

    def learn_vocabulary(self, **changes: Any) -> Vocabulary:
        """A vocabulary under other settings, such as `max_ngram_size=1`."""
        words = self.kept()
        vocabulary = learn_vocabulary(words, self.options.model_copy(update=changes))
        # Renumbering the words at hand is cheaper than reading the rows again.
        unknown = np.int32(len(vocabulary.words))
        new_ids = np.append(positions_in(words.names, vocabulary.words), unknown)
        renumbered = words.renamed(new_ids, vocabulary.words)
        self._once("kept", vocabulary.words, lambda: renumbered)
        return vocabulary

    def remember(self, vocabulary: Learned, counts: csr_array) -> Learned:
        """Keep the counts that learning a vocabulary has already given."""
        self._once("counts", vocabulary, lambda: counts)
        return vocabulary


def reader_for(options: TextOptions, registry: Registry) -> TextReader:
    """The reader that a text block describes, before any stem is learned."""
    reader, stop_words = TextReader.plain(options), options.stop_words
    if isinstance(options.tokenizer, str):
        reader = replace(reader, tokenizer=registry.tokenizers.find(options.tokenizer)(options))
    if isinstance(stop_words, str):
        stop_words = registry.stop_lists.find(stop_words)()
    return replace(reader, rules=reader.rules.with_stop_words(stop_words))
