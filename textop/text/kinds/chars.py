"""Character n-grams. They lie inside words, so they are (rows × words) @ (words × n-grams)."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, model_validator
from scipy import sparse
from scipy.sparse import csr_array

from textop.common.threads import in_threads, row_slices
from textop.features import Step
from textop.features.passes import Passes
from textop.graph import Entries, SparseVar, concat, lookup, nodes, op, where
from textop.graph.strings import characters, flatten
from textop.schema import TextOptions
from textop.schema.text import MAX_TERMS
from textop.strings.arrow import CodePoints, positions_in, strings
from textop.text.chunked import ChunkedText
from textop.text.fitting import FeatureKind, TrainingText
from textop.text.kinds.tfidf import TermWeights
from textop.text.learning import Limits, choose_terms
from textop.words.ngrams import Ngrams, find_ngrams
from textop.words.reading import Text, TextVar
from textop.words.vocabulary import Vocabulary, padded
from textop.words.words import DROPPED, Words, WordsVar


class CharacterVocabulary(Vocabulary):
    """Its "words" are characters, and its "rows" the distinct words of the text."""

    joiner = ""

    def count(self, text: Text) -> csr_array:
        words = text.words()
        by_word = self.count_words(_spell_out(words.names, self.words))
        return sparse.vstack(in_threads(lambda rows: rows @ by_word, _word_counts(words)), "csr")

    def export(self, text: TextVar) -> SparseVar:
        tokens, rows = text.tokens
        distinct, _, ids = nodes("Unique", tokens, dtypes=[object, np.int64, np.int64], sorted=0)
        distinct = concat([distinct, [""]])  # the string operators need at least one
        words = text.reader.rules.folding.export(distinct)
        spaced = where(~words.equals(""), op.StringConcat(" ", op.StringConcat(words, " ")), "")
        letters, owners = flatten(characters(spaced))
        unknown = len(self.words)
        codes = lookup(letters, [*self.words.to_pylist(), ""], [*range(unknown), DROPPED], unknown)
        codes = codes.reshape(-1)
        kept = codes > DROPPED
        by_word = self.export_words(WordsVar(codes[kept], owners[kept], distinct.length()))
        return SparseVar(Entries(rows, ids), text.height, _MOST_WORDS).times_sparse(by_word)


_MOST_WORDS = 2**31  # the graph can't know how many distinct words a batch has


class Chars(FeatureKind):
    """TF-IDF of the character n-grams of each word, for typos, codes and compounds."""

    min_size: int = Field(2, ge=1, le=8)
    max_size: int = Field(5, ge=1, le=8)
    max_vocab_size: int | None = Field(None, ge=1, le=MAX_TERMS)
    """N-grams kept for each size; if left out, the text block's."""
    smooth: bool = False
    """As for tfidf."""

    @model_validator(mode="after")
    def _sizes_are_ordered(self) -> Self:
        if self.min_size > self.max_size:
            raise ValueError(f"minSize is above maxSize ({self.max_size}). Lower it.")
        return self

    def fit(self, text: TrainingText) -> Step:
        letters, ngrams, parts = self._count(text)
        limits = Limits(self._limited(text.options), len(text))
        vocabulary, order = choose_terms(CharacterVocabulary, letters, ngrams, limits)
        columns = np.full(parts[0].shape[1], DROPPED, np.int32)
        columns[order] = np.arange(len(order))
        parts = in_threads(lambda part: _renumbered(part, columns, len(order)), parts)
        text.remember(vocabulary, sparse.vstack(parts, "csr"))
        return self._weights(vocabulary)

    def fit_chunks(self, text: ChunkedText) -> Passes[Step]:
        options = self._limited(text.options)
        learning = text.learn(CharacterVocabulary, lambda chunk: self._count(chunk)[:2], options)
        return self._weights((yield from learning))

    def _weights(self, vocabulary: Vocabulary) -> Step:
        return TermWeights(vocabulary, sublinear=True, smooth=self.smooth, normalize=True)

    def _limited(self, options: TextOptions) -> TextOptions:
        own_size = self.model_dump(include={"max_vocab_size"}, exclude_unset=True, by_alias=False)
        return options.model_copy(update=own_size)

    def _count(self, text: Text) -> tuple[pa.Array, list[Ngrams], Sequence[csr_array]]:
        """The characters, every n-gram of them by size, and rows × n-grams in runs of rows."""
        words = text.words()
        letters = _spell_out(words.names)
        sizes = find_ngrams(letters, self.max_size)[self.min_size - 1 :]
        starts = np.cumsum([0, *(len(found.terms) for found in sizes)])
        terms = padded([found.terms for found in sizes])
        by_word = CharacterVocabulary(letters.names, terms, np.zeros(0), 0).count_words(letters)

        def count(rows: csr_array) -> tuple[csr_array, np.ndarray]:
            counts = rows @ by_word
            return counts, np.bincount(counts.indices, minlength=starts[-1])

        parts, row_counts = zip(*in_threads(count, _word_counts(words)), strict=True)
        totals = np.bincount(words.ids, minlength=letters.height + 1)[:-1] @ by_word.astype(int)
        by_size = (np.split(counts, starts[1:-1]) for counts in (totals, sum(row_counts)))
        ngrams = [Ngrams(s.terms, *c) for s, *c in zip(sizes, *by_size, strict=True)]
        return letters.names, ngrams, parts


def _renumbered(counts: csr_array, columns: np.ndarray, width: int) -> csr_array:
    """Each column in its new place, or gone. It uses `counts` up, to be faster than indexing."""
    moved = columns.take(counts.indices)
    counts.data *= moved != DROPPED
    counts = csr_array((counts.data, moved, counts.indptr), (counts.shape[0], width))
    counts.eliminate_zeros()
    return counts


def _spell_out(words: pa.Array, alphabet: pa.Array | None = None) -> Words:
    """One row of characters for each word, with a space at both ends."""
    space, nothing = (pa.scalar(value, pa.large_string()) for value in (" ", ""))
    points = CodePoints.of(pc.binary_join_element_wise(space, words, space, nothing))
    present, places = points.distinct()
    if alphabet is None:
        return Words(places, points.offsets, strings(present))
    return Words(positions_in(strings(present), alphabet).take(places), points.offsets, alphabet)


def _word_counts(words: Words) -> list[csr_array]:
    """Rows × distinct words, in runs of rows for threads to share."""
    width = len(words.names)
    known = words.recode(np.append(np.arange(width), DROPPED), words.names)
    ones, offsets = np.ones(len(known.ids), np.float32), known.offsets.astype(np.int32)
    counts = csr_array((ones, known.ids, offsets), (words.height, width))
    return [counts[rows] for rows in row_slices(offsets, 60_000)]
