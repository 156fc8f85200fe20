"""A text field of a table that is seen in chunks, as feature kinds are fitted to it."""

from dataclasses import replace
from functools import partial

import pyarrow as pa

from textop.features import ChunkedContext, FitContext
from textop.features.passes import Passes, distinct_values
from textop.schema import TextOptions
from textop.strings.arrow import strings
from textop.text.fitting import TrainingText, reader_for
from textop.text.fixed import fixed_vocabulary
from textop.text.learning import Learned
from textop.text.merging import Find, Read, count_in_chunks, learn_in_chunks
from textop.words.ngrams import Ngrams, find_ngrams
from textop.words.reading import Text, TextReader
from textop.words.vocabulary import Vocabulary


class ChunkedText:
    """Use each method with `yield from`, since it may take passes over the rows."""

    def __init__(self, name: str, options: TextOptions, context: ChunkedContext) -> None:
        self.name, self.options, self.context = name, options, context
        self.reader = reader_for(options, context.registry)
        self.kind = ""
        """The kind that is being fitted."""
        self._counted: TrainingText | None = None
        self._sample: TrainingText | None = None

    def learn_stems(self) -> Passes[None]:
        if language := self.options.stem:
            read = self._read
            spellings = yield distinct_values(lambda chunk: read(chunk).spellings)
            rules = self.reader.rules.with_stems(spellings, language)
            self.reader = replace(self.reader, rules=rules)

    def counted(self) -> Passes[TrainingText]:
        """A text with no rows, but with the `vocabulary` of the whole table."""
        if self._counted is None:
            no_rows = pa.table({self.name: strings([])})
            self._counted = self._text(FitContext(no_rows, self.context.registry))
            self._counted.vocabulary = yield from self._vocabulary()
        return self._counted

    def sample(self) -> Passes[TrainingText]:
        """A seeded sample of the rows. The user is told which kinds were fitted on it."""
        context = yield from self.context.sample(f"{self.name} ({self.kind})")
        if self._sample is None:
            self._sample = self._text(context)
        return self._sample

    def learn(self, kind: type[Learned], find: Find, options: TextOptions) -> Passes[Learned]:
        """The whole table's vocabulary, among the n-grams that `find` gives for each chunk."""
        return learn_in_chunks(kind, self._read, find, options)

    def _vocabulary(self) -> Passes[Vocabulary]:
        if self.options.vocabulary is None:
            find = partial(_word_ngrams, self.options.max_ngram_size)
            return (yield from self.learn(Vocabulary, find, self.options))
        listed = fixed_vocabulary(self.options.vocabulary, self.reader)
        return (yield from count_in_chunks(listed, self._read))[0]

    @property
    def _read(self) -> Read:
        return partial(_read_column, self.reader, self.name)

    def _text(self, context: FitContext) -> TrainingText:
        text = TrainingText(context.table[self.name], self.options, context)
        text.reader = self.reader  # with the stems of every row
        return text


def _read_column(reader: TextReader, name: str, chunk: pa.Table) -> Text:
    return reader.read(chunk[name])


def _word_ngrams(max_size: int, text: Text) -> tuple[pa.Array, list[Ngrams]]:
    words = text.kept()
    return words.names, find_ngrams(words, max_size)
