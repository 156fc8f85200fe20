"""Every distinct n-gram of some rows, and how common it is, found by sorting integer keys."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from textop.text.words import Words
from textop.threads import in_threads

_PART_SIZE = 60_000  # words: a part's arrays then stay in the processor's cache
_MOST_PARTS = 48  # each part costs one pass over all the words


class Candidates(NamedTuple):
    """Distinct n-grams of one size, in the order of their word ids."""

    terms: np.ndarray
    """N-grams × n word ids."""
    totals: np.ndarray
    """How often each occurs."""
    row_counts: np.ndarray
    """How many rows hold each."""


def find_ngrams(words: Words, max_size: int, least_rows: int = 1) -> list[Candidates]:
    """The n-grams of each size from 1 up that are in at least `least_rows` rows."""
    ids, unknown = words.ids, len(words.names)
    following, rows = words.following(), words.rows
    # Parts hold ranges of first words, so no n-gram is in two and their results need no merging.
    part_count = min(len(ids) // _PART_SIZE + 1, _MOST_PARTS)
    parts = (np.arange(unknown + 1) * part_count // max(unknown, 1)).astype(np.uint8)
    parts[unknown] = part_count
    parts = parts.take(ids)

    def grow(part: int) -> Iterator[Candidates]:
        """An n-gram's key is made of its (n−1)-gram's rank and its last word."""
        starts = np.flatnonzero(parts == part)
        keys = ids.take(starts).astype(np.int64)
        for size in range(1, max_size + 1):
            starts, is_new_term = _sort(keys, starts, len(ids))
            firsts = np.flatnonzero(is_new_term)
            totals = np.diff(firsts)
            term_rows = rows.take(starts)
            repeats = np.flatnonzero((term_rows[1:] == term_rows[:-1]) & ~is_new_term[1:-1])
            row_counts = totals.copy()
            np.subtract.at(row_counts, np.searchsorted(firsts, repeats, "right") - 1, 1)
            common = np.flatnonzero(row_counts >= least_rows)
            examples = starts.take(firsts.take(common))
            terms = np.column_stack([ids[at:].take(examples) for at in range(size)])
            yield Candidates(terms, totals.take(common), row_counts.take(common))
            if size < max_size:
                last_words = following[size - 1 :].take(starts)
                keys = np.repeat(np.arange(len(totals)) * unknown, totals) + last_words
                known = np.flatnonzero(last_words != unknown)
                keys, starts = keys.take(known), starts.take(known)

    by_size = zip(*in_threads(lambda part: list(grow(part)), range(part_count)), strict=True)
    return [Candidates(*map(np.concatenate, zip(*size, strict=True))) for size in by_size]


def run_starts(ordered: np.ndarray) -> np.ndarray:
    """A mask of where each run of equal values starts, with one more entry for the end."""
    changes = np.ones(len(ordered) + 1, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:-1])
    return changes


def _sort(keys: np.ndarray, starts: np.ndarray, bound: int) -> tuple[np.ndarray, np.ndarray]:
    """The starts by key and then position, and the `run_starts` of their keys."""
    bits = bound.bit_length()
    if int(keys.max(initial=0)).bit_length() + bits >= 64:
        order = np.lexsort([starts, keys])
        return starts.take(order), run_starts(keys.take(order))
    # Sorting values is many times faster than sorting indices.
    keys <<= bits
    keys |= starts
    keys.sort()
    return keys & ((1 << bits) - 1), run_starts(keys >> bits)
