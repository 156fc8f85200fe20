"""Which terms make the vocabulary, and in what order."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.errors import DataError
from textop.schema import TextOptions
from textop.schema.text import MAX_TERMS
from textop.strings.arrow import buffers
from textop.words.ngrams import Ngrams, find_ngrams
from textop.words.vocabulary import Vocabulary, padded
from textop.words.words import Words

Learned = TypeVar("Learned", bound=Vocabulary)


class Limits(NamedTuple):
    """A text block's limits, in rows of the table at hand."""

    options: TextOptions
    rows: int

    @property
    def least(self) -> int:
        share, count = self.options.min_document_frequency, self.options.min_document_count
        if share is None and count is None:
            return 2
        return max(math.ceil(self._of_rows(share or 0)), count or 0)

    @property
    def most(self) -> int:
        return math.floor(self._of_rows(self.options.max_document_frequency))

    def allow(self, row_counts: np.ndarray) -> np.ndarray:
        return (row_counts >= self.least) & (row_counts <= self.most)

    def _of_rows(self, share: float) -> Fraction:
        return Fraction(str(share)) * self.rows  # as written: 0.07 of 100 is 7, not 7.000…1


def learn_vocabulary(words: Words, options: TextOptions) -> Vocabulary:
    """The vocabulary of these words, whose names are in order."""
    limits = Limits(options, words.height)
    sizes = find_ngrams(words, options.max_ngram_size, limits.least)
    if not len(sizes[0].terms):
        sizes = find_ngrams(words, 1)  # for the error to describe
    return choose_terms(Vocabulary, words.names, sizes, limits)[0]


def choose_terms(
    kind: type[Learned], words: pa.Array, sizes: Sequence[Ngrams], limits: Limits
) -> tuple[Learned, np.ndarray]:
    """The vocabulary, and where each of its terms is when the sizes are laid end to end."""
    # Ids are in the order of the words, and so of the terms, unless a character sorts below
    # the space between words, or joins with its neighbour.
    ids_give_order = kind.joiner == " " and buffers(words)[0].min(initial=255) > ord(" ")
    chosen = []
    for terms, totals, row_counts in sizes:
        order = np.flatnonzero(limits.allow(row_counts))
        if not ids_give_order:
            order = order.take(pc.sort_indices(kind.spell(words, terms[order])))
        chosen.append(
            order.take(_largest_first(totals.take(order))[: limits.options.max_vocab_size])
        )
    count = sum(map(len, chosen))
    if not count:
        raise DataError(_why_no_term(kind, words, sizes[0], limits))
    if count > MAX_TERMS:
        raise DataError(
            f"{count:,} terms pass the limits, and a vocabulary holds at most {MAX_TERMS:,}. "
            "Set maxVocabSize, or raise minDocumentCount."
        )
    starts = np.cumsum([0, *(len(size.terms) for size in sizes)])
    order = np.concatenate([at + start for at, start in zip(chosen, starts, strict=False)])
    terms = padded([size.terms.take(at, axis=0) for size, at in zip(sizes, chosen, strict=True)])
    row_counts = np.concatenate([size.row_counts for size in sizes]).take(order)
    return kind(words, terms, row_counts, limits.rows).subset(slice(None)), order


def _largest_first(totals: np.ndarray) -> np.ndarray:
    """A stable descending argsort, done as the much faster sort of values."""
    bits = len(totals).bit_length()
    return np.sort(-totals.astype(np.int64) << bits | np.arange(len(totals))) & ((1 << bits) - 1)


def _why_no_term(kind: type[Vocabulary], words: pa.Array, found: Ngrams, limits: Limits) -> str:
    options, rows = limits
    if not len(found.terms):
        return (
            f"no word is left in any of the {rows:,} rows. If they are not all empty, "
            'set stopWords to "none" or change the tokenizer.'
        )
    at = int(found.row_counts.argmax())
    commonest, count = kind.spell(words, found.terms[at : at + 1])[0], int(found.row_counts[at])
    if count >= limits.least:
        return (
            f"no term is in at least {limits.least:,} and at most {limits.most:,} of the "
            f"{rows:,} rows. Raise maxDocumentFrequency."
        )
    share = options.min_document_frequency
    if share and options.min_document_count != limits.least:
        least, has, key = f"{share * 100:g}%", f"{count / rows:.0%}", "minDocumentFrequency"
    else:
        least, has, key = f"{limits.least:,}", f"{count:,}", "minDocumentCount"
    return (
        f'no term is in at least {least} of the {rows:,} rows; the commonest, "{commonest}", '
        f"is in {has}. Lower {key}."
    )
