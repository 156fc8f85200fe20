"""Rows with the same or nearly the same text, found by MinHash without comparing every pair."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textop.common.threads import in_threads
from textop.schema import TextOptions
from textop.words.reading import TextReader
from textop.words.words import Words

_HASHES = 64
_SHORT, _LONG = 10, 60  # words
_NEAR_IF_SHORT, _NEAR_IF_LONG = 0.55, 0.2  # shares of word pairs; long texts share few by chance
_VERY_NEAR = 0.75
_STOCK_SHARE, _STOCK_TEXTS = 0.1, 20  # a pair of words in so many texts is a footer or a template
_LEAST_PAIRS = 3
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Links(NamedTuple):
    """Pairs of rows, by how alike their texts are."""

    same: np.ndarray
    very_near: np.ndarray
    nearest: np.ndarray
    """Each row with the nearest of its near rows."""
    near: np.ndarray


def similar_rows(columns: Mapping[str, pa.ChunkedArray]) -> dict[str, Links]:
    """A title counts for nothing beside a long text: two reviews headed "Love it" are no copies."""
    fields = {name: words_of(column) for name, column in columns.items()}
    longest = np.max([words.lengths for words in fields.values()], axis=0, initial=1)
    least = np.minimum(longest / 3, _SHORT)
    return {
        name: Links(*(p[(words.lengths >= least)[p].all(axis=1)] for p in _similar(words)))
        for name, words in fields.items()
    }


def words_of(column: pa.ChunkedArray) -> Words:
    """A text's words by the default rules, whatever its own settings."""
    return TextReader.plain(TextOptions()).read(column).words()


def neighbours(keys: np.ndarray) -> np.ndarray:
    """Pairs of positions that chain together all those with an equal key."""
    order = np.argsort(keys, kind="stable")
    repeats = np.flatnonzero(np.diff(keys[order]) == 0)
    return np.column_stack([order[repeats], order[repeats + 1]])


def _similar(words: Words) -> Links:
    rows, shingles = np.flatnonzero(words.lengths), _word_pairs(words)
    same = rows[neighbours(np.add.reduceat(shingles, words.offsets[rows]))]
    # Each text is compared once, and by the words that are its own.
    is_first = ~np.isin(np.arange(words.height), same[:, 1])
    shingles, owners = shingles[is_first[words.rows]], words.rows[is_first[words.rows]]
    _, places, counts = np.unique(shingles, return_inverse=True, return_counts=True)
    is_own = counts[places] < max(_STOCK_SHARE * is_first.sum(), _STOCK_TEXTS)
    is_own &= np.bincount(owners, is_own)[owners] >= _LEAST_PAIRS
    rows, starts, lengths = np.unique(owners[is_own], return_index=True, return_counts=True)
    signatures = _min_hashes(shingles[is_own], starts)
    # Rows that agree on two hashes running are compared; all their hashes then decide.
    bands = signatures.view(np.uint64).T
    codes = np.unique(np.concatenate([neighbours(band) @ [len(rows), 1] for band in bands]))
    pairs = np.column_stack(np.divmod(codes, max(len(rows), 1)))
    brief = signatures.astype(np.uint16)
    shares = (brief[pairs[:, 0]] == brief[pairs[:, 1]]).mean(axis=1)
    shorter = lengths[pairs].min(axis=1)
    is_near = shares >= np.interp(shorter, [_SHORT, _LONG], [_NEAR_IF_SHORT, _NEAR_IF_LONG])
    near = rows[pairs[is_near]][np.argsort(-shares[is_near], kind="stable")]
    nearest = near[np.unique(near.ravel(), return_index=True)[1] // 2]
    return Links(same, rows[pairs[shares >= _VERY_NEAR]], nearest, near)


def _word_pairs(words: Words) -> np.ndarray:
    """A hash of each word with the one before it in its row."""
    ids = words.ids.astype(np.uint64) + np.uint64(1)
    before = np.roll(ids, 1)
    before[words.offsets[:-1][words.lengths > 0]] = 0
    hashes = (before << np.uint64(32) | ids) * _MIX
    return (hashes ^ hashes >> np.uint64(29)) * _MIX


def _min_hashes(shingles: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Rows × hashes. Two rows agree on about as many as they share of their shingles."""
    halves = (shingles >> np.uint64(32)).astype(np.uint32)
    factors = np.random.default_rng(0).integers(2**32, size=_HASHES, dtype=np.uint32) | np.uint32(1)
    return np.column_stack(in_threads(lambda f: np.minimum.reduceat(halves * f, starts), factors))
