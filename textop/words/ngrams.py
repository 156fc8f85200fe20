"""Every distinct n-gram of some rows, and how common it is, found by sorting integer keys."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from textop.common.threads import in_threads, part_count, thread_count
from textop.words.words import Words, looked_up

_LEAST_PART, _LARGEST_PART = 30_000, 200_000  # words: worth a thread, and small in memory
_MOST_PARTS = 12  # each part costs one pass over all the words


class Ngrams(NamedTuple):
    """Distinct n-grams of one size, in the order of their word ids."""

    terms: np.ndarray
    """N-grams × n word ids."""
    totals: np.ndarray
    """How often each occurs."""
    row_counts: np.ndarray
    """How many rows hold each."""


def find_ngrams(words: Words, max_size: int, least_rows: int = 1) -> list[Ngrams]:
    """The n-grams of each size from 1 up that are in at least `least_rows` rows."""
    unknown, following, all_rows = len(words.names), words.following(), words.rows
    word_bits, row_bits = unknown.bit_length(), words.height.bit_length()
    parts, count = _parts(words)

    def grow(part: int) -> Iterator[Ngrams]:
        starts = np.flatnonzero(parts == part)
        rows = all_rows.take(starts)
        grams = _Packed(words.ids.take(starts), word_bits, np.zeros((1, 0), np.int32), 1)
        for size in range(1, max_size + 1):
            if size > 1:
                grams = grams.extended(following.take(starts + (size - 2), mode="clip"))
            if grams.bits + max(row_bits, word_bits) > 63:
                grams = grams.renumbered()
            keys = np.left_shift(grams.keys, row_bits, dtype=key_type(grams.bits + row_bits))
            keys |= rows
            keys.sort()
            # A run of one n-gram is its total, and a run of one key is a single row's share.
            firsts = np.flatnonzero(run_starts(keys >> row_bits))
            repeats = np.flatnonzero(keys[1:] == keys[:-1])
            common = np.flatnonzero(np.diff(firsts) >= least_rows)
            first, end = firsts.take(common), firsts[1:].take(common)
            row_counts = (
                end - first - np.searchsorted(repeats, end) + np.searchsorted(repeats, first)
            )
            terms = grams.unpack(keys.take(first) >> row_bits)
            is_wanted = row_counts >= least_rows
            for column in terms.T:
                is_wanted &= column != unknown
            wanted = np.flatnonzero(is_wanted)
            yield Ngrams(*(a.take(wanted, axis=0) for a in (terms, end - first, row_counts)))

    by_size = zip(*in_threads(lambda part: list(grow(part)), range(count)), strict=True)
    return [Ngrams(*map(np.concatenate, zip(*size, strict=True))) for size in by_size]


def _parts(words: Words) -> tuple[np.ndarray, int]:
    """Each word's part, and how many there are, alike in size.

    A part is a range of first words, so no n-gram is in two and their results need no merging.
    """
    threads = min(thread_count(), 256)  # a part's number is one byte
    count = min(part_count(len(words.ids), _LEAST_PART, _LARGEST_PART), max(_MOST_PARTS, threads))
    sample = np.sort(words.ids[:: len(words.ids) // 5000 + 1])
    bounds = sample.take(np.arange(1, count) * len(sample) // count)
    by_id = np.searchsorted(bounds, np.arange(len(words.names) + 1), side="right")
    return looked_up(by_id.astype(np.uint8), words.ids), count


def key_type(bits: int) -> type:
    """Narrow keys sort twice as fast."""
    return np.int32 if bits < 32 else np.int64


def run_starts(ordered: np.ndarray) -> np.ndarray:
    """A mask of where each run of equal values starts, with one more entry for the end."""
    changes = np.ones(len(ordered) + 1, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:-1])
    return changes


class _Packed(NamedTuple):
    """N-grams as integers that sort as they do: a row of `heads`, then the last words' ids."""

    keys: np.ndarray
    word_bits: int
    heads: np.ndarray
    last_words: int

    @property
    def bits(self) -> int:
        return (len(self.heads) - 1).bit_length() + self.last_words * self.word_bits

    def extended(self, ids: np.ndarray) -> _Packed:
        keys = np.left_shift(self.keys, self.word_bits, dtype=np.int64)
        keys |= ids
        return self._replace(keys=keys, last_words=self.last_words + 1)

    def renumbered(self) -> _Packed:
        """The same n-grams in fewer bits, by making each distinct one a head."""
        distinct, keys = np.unique(self.keys, return_inverse=True)
        return _Packed(keys, self.word_bits, self.unpack(distinct), 0)

    def unpack(self, keys: np.ndarray) -> np.ndarray:
        mask, shifts = (1 << self.word_bits) - 1, range(self.last_words - 1, -1, -1)
        heads = self.heads.take(keys >> (self.word_bits * self.last_words), axis=0)
        ids = [(keys >> (self.word_bits * shift) & mask).astype(np.int32) for shift in shifts]
        return np.column_stack([heads, *ids])
