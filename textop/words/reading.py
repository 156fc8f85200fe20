"""A text column as feature kinds read it: `Text` in the kernel and `TextVar` in the graph."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from textop.common.threads import in_threads, part_count
from textop.features.steps import Reader, Unknown
from textop.graph import SparseVar, Var, lookup
from textop.graph.strings import Strings
from textop.schema import Pattern, TextOptions
from textop.strings.arrow import EMPTY, buffers
from textop.strings.cleaning import Cleaning
from textop.strings.folding import Folding, composed
from textop.words.ngrams import find_ngrams
from textop.words.rules import WordRules, ids_among
from textop.words.tokenizers import PatternTokenizer, Tokenizer, WordTokenizer
from textop.words.vocabulary import Vocabulary
from textop.words.words import DROPPED, Words, WordsVar

Result = TypeVar("Result")

# Bytes that one thread tokenizes at a time. Larger chunks share more work, and hold more memory.
_LEAST_CHUNK, _USUAL_CHUNK, _LARGEST_CHUNK = 200_000, 1_400_000, 8_000_000


@dataclass(frozen=True)
class TextReader(Reader):
    """From rows to words: clean the text, cut it into tokens, and apply the rules to each."""

    tokenizer: Tokenizer
    rules: WordRules
    cleaning: Cleaning

    @classmethod
    def plain(cls, options: TextOptions) -> TextReader:
        """With no stop words, stems or plugins. The built-in tokenizer stands in for theirs."""
        tokenizer = (
            PatternTokenizer(options.tokenizer.pattern)
            if isinstance(options.tokenizer, Pattern)
            else WordTokenizer(options.punctuation)
        )
        rules = WordRules(Folding(options.lowercase, options.strip_accents))
        return cls(tokenizer, rules, Cleaning(options.markup == "strip"))

    def read(self, column: pa.ChunkedArray | pa.Array) -> Text:
        return Text(column, self)

    def export(self, column: Var) -> TextVar:
        return TextVar(column, self)

    def unknown(self, column: Var, source: TextVar, training: pa.ChunkedArray) -> Unknown:
        """The vocabulary is the largest that the graph looks words up in anyway."""
        text = self.read(training)
        names = max(source.vocabularies, key=len) if source.vocabularies else text.repeated_words()
        is_unknown = text.kept(names).ids == len(names)
        share = np.count_nonzero(is_unknown) / max(len(is_unknown), 1)
        return Unknown("words", source.kept(names).ids.equals(len(names)), float(share))


class _Reading:
    def __init__(self, reader: TextReader) -> None:
        self.reader = reader
        self._results: dict[tuple[str, int], tuple[Any, Any]] = {}

    def _once(self, method: str, argument: Any, compute: Callable[[], Result]) -> Result:
        """Kinds that ask with the same object share the work. Holding it keeps its id unique."""
        if (method, id(argument)) not in self._results:
            self._results[method, id(argument)] = argument, compute()
        return self._results[method, id(argument)][1]

    @property
    def _folding_only(self) -> WordRules:
        return WordRules(self.reader.rules.folding)


class Text(_Reading):
    """Without `names`, words are numbered among those present, in the order of their spelling."""

    def __init__(self, column: pa.ChunkedArray | pa.Array, reader: TextReader) -> None:
        super().__init__(reader)
        column = column.fill_null("") if column.null_count else column
        if isinstance(column, pa.ChunkedArray):
            column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        self.strings: pa.Array = column
        """The rows as written; "" where missing."""

    def __len__(self) -> int:
        return len(self.strings)

    @cached_property
    def tokens(self) -> Words:
        """Each row's tokens as they are written."""
        return self._spread(np.arange(len(self.spellings)), self.spellings)

    def words(self, names: pa.Array | None = None) -> Words:
        """Each row's folded words, stop words among them."""
        return self._once("words", names, lambda: self._number(self._folding_only, names))

    def kept(self, names: pa.Array | None = None) -> Words:
        """Each row's words once stop words have gone and the rest are stemmed."""
        return self._once("kept", names, lambda: self._number(self.reader.rules, names))

    def counts(self, vocabulary: Vocabulary) -> csr_array:
        """Rows × terms, float32. It is shared between kinds: don't change it in place."""
        return self._once("counts", vocabulary, lambda: vocabulary.count(self))

    def like(self, strings: pa.Array) -> Text:
        """Other strings, read by the same rules."""
        return Text(strings, self.reader)

    def repeated_words(self) -> pa.Array:
        """The kept words that are in two rows or more."""
        words = self.kept()
        return words.names.take(find_ngrams(words, 1, least_rows=2)[0].terms[:, 0])

    @property
    def spellings(self) -> pa.Array:
        """The distinct tokens."""
        return self._chunks[0][1].names

    @cached_property
    def _chunks(self) -> list[tuple[Words, Words]]:
        """For each chunk of rows: its pieces, and the tokens of each distinct piece."""

        def tokenize(chunk: pa.Array) -> tuple[Words, Words]:
            pieces = self.reader.tokenizer.pieces(self.reader.cleaning.apply(chunk))
            return pieces, self.reader.tokenizer.split(pieces.names)

        chunks = in_threads(tokenize, _split_by_size(self.strings))
        if len(chunks) == 1:
            return chunks
        shared = pa.chunked_array([tokens.names for _, tokens in chunks]).dictionary_encode()
        names = shared.chunk(0).dictionary if shared.num_chunks else chunks[0][1].names
        ids = np.concatenate([np.zeros(0, np.int32), *(chunk.indices for chunk in shared.chunks)])
        starts = np.cumsum([0, *(len(tokens.names) for _, tokens in chunks)])
        return [
            (pieces, replace(tokens, ids=ids[start:].take(tokens.ids), names=names))
            for (pieces, tokens), start in zip(chunks, starts, strict=False)
        ]

    def _number(self, rules: WordRules, names: pa.Array | None) -> Words:
        words = rules.apply(self.spellings)
        if names is None:
            names = in_spelling_order(words.filter(pc.not_equal(words, EMPTY)).unique())
        return self._spread(ids_among(words, names), names)

    def _spread(self, ids: np.ndarray, names: pa.Array) -> Words:
        """The rows, given an id for each distinct token."""
        parts = in_threads(lambda chunk: chunk[0].expand(chunk[1].recode(ids, names)), self._chunks)
        return Words.stack(parts)


class TextVar(_Reading):
    """`Text` in the graph, where words are always numbered among fitted `names`."""

    def __init__(self, column: Var, reader: TextReader) -> None:
        super().__init__(reader)
        self.strings = column
        self.height = column.length()
        self._padded = reader.tokenizer.export(reader.cleaning.export(column))

    @cached_property
    def tokens(self) -> Strings:
        padding = self.reader.tokenizer.padding
        flags = lookup(self._padded.values, padding, [0] * len(padding), 1)
        is_token = flags.reshape(-1).astype(bool)
        return Strings(self._padded.values.compress(is_token), self._padded.rows[is_token])

    def words(self, names: pa.Array) -> WordsVar:
        return self._once("words", names, lambda: self._number(self._folding_only, names))

    def kept(self, names: pa.Array) -> WordsVar:
        return self._once("kept", names, lambda: self._number(self.reader.rules, names))

    @property
    def vocabularies(self) -> list[pa.Array]:
        """The `names` that `kept` has been asked for so far."""
        return [names for (method, _), (names, _) in self._results.items() if method == "kept"]

    def counts(self, vocabulary: Vocabulary) -> SparseVar:
        return self._once("counts", vocabulary, lambda: vocabulary.export(self))

    def _number(self, rules: WordRules, names: pa.Array) -> WordsVar:
        ids = rules.export(self._padded.values, names, self.reader.tokenizer.padding)
        kept = ids > DROPPED
        return WordsVar(ids[kept], self._padded.rows[kept], self.height)


def in_spelling_order(words: pa.Array) -> pa.Array:
    words = words.sort()
    shown = composed(words)
    return words if shown is words else words.take(pc.sort_indices(shown))


def _split_by_size(texts: pa.Array) -> list[pa.Array]:
    data, offsets = buffers(texts)
    largest = min(max(len(data) // 6 + 1, _USUAL_CHUNK), _LARGEST_CHUNK)
    count = part_count(len(data), _LEAST_CHUNK, largest)
    inner = np.searchsorted(offsets, np.arange(1, count) * len(data) // count).tolist()
    return [texts[start:end] for start, end in pairwise([0, *inner, len(texts)])]
