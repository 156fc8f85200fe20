"""The counting kernel: every n-gram in every row, found by sorting integer keys."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textop.text.arrow import offsets_of
from textop.text.words import Words
from textop.threads import in_threads

_PART_SIZE = 60_000  # words: a part's arrays then stay in the processor's cache
_MOST_PARTS = 48  # each part costs one pass over all the words


class NGrams(NamedTuple):
    """Distinct n-grams of one size in the order of their word ids, and where each occurs."""

    terms: np.ndarray
    """N-grams × n word ids."""
    totals: np.ndarray
    row_counts: np.ndarray
    """How many rows hold each n-gram: its share of `rows` and `counts`."""
    rows: np.ndarray
    counts: np.ndarray

    def where(self, wanted: np.ndarray) -> NGrams:
        if wanted.all():
            return self
        terms, cells = np.flatnonzero(wanted), np.flatnonzero(np.repeat(wanted, self.row_counts))
        by_term = (array.take(terms, axis=0) for array in self[:3])
        return NGrams(*by_term, self.rows.take(cells), self.counts.take(cells))


def find_ngrams(
    words: Words, max_size: int, wanted: Callable[[NGrams], np.ndarray] | None = None
) -> list[NGrams]:
    """The n-grams of each size from 1 up; with `wanted`, those that its mask keeps."""
    ids, unknown = words.ids, len(words.names)
    following = np.append(ids[1:], np.int32(unknown))
    following[words.offsets[1:][words.lengths > 0] - 1] = unknown
    # Parts hold ranges of first words, so no n-gram is in two and their results need no merging.
    part_count = min(len(ids) // _PART_SIZE + 1, _MOST_PARTS)
    parts = (np.arange(unknown + 1) * part_count // (unknown + 1)).astype(np.uint8).take(ids)
    rows = words.rows

    def count_part(part: int) -> list[NGrams]:
        sizes = _grow(ids, following, rows, unknown, np.flatnonzero(parts == part), max_size)
        return [found.where(wanted(found)) if wanted else found for found in sizes]

    by_part = in_threads(count_part, range(part_count))
    return [
        NGrams(*map(np.concatenate, zip(*size, strict=True))) for size in zip(*by_part, strict=True)
    ]


def as_matrix(sizes: Sequence[NGrams], order: np.ndarray, height: int) -> csr_array:
    """Rows × n-grams, for the n-grams at `order` when all sizes are laid end to end."""
    row_counts, rows, counts = (np.concatenate([size[at] for size in sizes]) for at in (2, 3, 4))
    offsets = offsets_of(row_counts).astype(np.int32 if len(rows) < 2**31 else np.int64)
    return csr_array((counts, rows, offsets), (len(row_counts), height))[order].T.tocsr()


def _grow(
    ids: np.ndarray,
    following: np.ndarray,
    rows: np.ndarray,
    unknown: int,
    starts: np.ndarray,
    max_size: int,
) -> Iterator[NGrams]:
    """An n-gram's key is made of its (n−1)-gram's rank and its last word."""
    prefixes = np.zeros(len(starts), np.int64)
    for size in range(1, max_size + 1):
        last_words = ids.take(starts) if size == 1 else following[size - 2 :].take(starts)
        known = np.flatnonzero(last_words != unknown)
        keys = (prefixes * unknown + last_words).take(known)
        starts, is_new_term = _sort(keys, starts.take(known), len(ids))

        term_rows = rows.take(starts)
        is_new_cell = is_new_term.copy()
        is_new_cell[1:-1] |= term_rows[1:] != term_rows[:-1]
        cells = np.flatnonzero(is_new_cell)
        first_cells = np.flatnonzero(is_new_term.take(cells))
        firsts = cells.take(first_cells)
        examples = starts.take(firsts[:-1])
        yield NGrams(
            terms=np.column_stack([ids[at:].take(examples) for at in range(size)]),
            totals=np.diff(firsts),
            row_counts=np.diff(first_cells),
            rows=term_rows.take(cells[:-1]),
            counts=np.diff(cells).astype(np.float32),
        )
        if size < max_size:
            prefixes = np.repeat(np.arange(len(examples)), np.diff(firsts))


def _sort(keys: np.ndarray, starts: np.ndarray, bound: int) -> tuple[np.ndarray, np.ndarray]:
    """The starts by key and then position, and where the key changes, both ends included."""
    bits = bound.bit_length()
    if int(keys.max(initial=0)).bit_length() + bits < 64:
        # Sorting values is many times faster than sorting indices.
        keys <<= bits
        keys |= starts
        keys.sort()
        starts = keys & ((1 << bits) - 1)
        keys >>= bits
    else:
        order = np.lexsort([starts, keys])
        keys, starts = keys.take(order), starts.take(order)
    changes = np.ones(len(keys) + 1, bool)
    np.not_equal(keys[1:], keys[:-1], out=changes[1:-1])
    return starts, changes
