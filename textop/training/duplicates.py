"""Rows with the same or nearly the same text, found by MinHash without comparing every pair."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from textop.registry import Registry
from textop.schema import TextOptions
from textop.text import Words
from textop.text.fitting import reader_for
from textop.threads import in_threads

_HASHES = 64
_SHORT, _LONG = 10, 60  # words
_NEAR_IF_SHORT, _NEAR_IF_LONG = 0.55, 0.2  # shares of word pairs; long texts share few by chance
_VERY_NEAR = 0.75
_MIX = np.uint64(0x9E3779B97F4A7C15)


def similar_rows(
    columns: Mapping[str, pa.ChunkedArray], registry: Registry
) -> dict[str, list[np.ndarray]]:
    """For each field, pairs of rows that link the same words, very near ones, and near ones.

    A title counts for nothing beside a long text: two reviews headed "Love it" are not copies.
    """
    fields = {name: words_of(column, registry) for name, column in columns.items()}
    longest = np.max([words.lengths for words in fields.values()], axis=0, initial=1)
    least = np.minimum(longest / 3, _SHORT)
    return {name: _similar(words, words.lengths >= least) for name, words in fields.items()}


def words_of(column: pa.ChunkedArray, registry: Registry) -> Words:
    """A text's words by the default rules, whatever its own settings."""
    return reader_for(TextOptions(stop_words="none"), registry).read(column).words()


def _similar(words: Words, counts: np.ndarray) -> list[np.ndarray]:
    rows = np.flatnonzero(words.lengths)
    if not len(rows):
        return []
    shingles, starts = _word_pairs(words), words.offsets[rows]
    same = _neighbours(np.add.reduceat(shingles, starts))
    signatures = _min_hashes(shingles, starts)
    # Rows that agree on two hashes running are candidates; all their hashes then decide.
    bands = signatures.view(np.uint64).T
    codes = np.unique(np.concatenate([_neighbours(band) @ [len(rows), 1] for band in bands]))
    pairs = np.column_stack(np.divmod(codes, len(rows)))
    brief = signatures.astype(np.uint16)
    shares = (brief[pairs[:, 0]] == brief[pairs[:, 1]]).mean(axis=1)
    shorter = words.lengths[rows][pairs].min(axis=1)
    is_near = shares >= np.interp(shorter, [_SHORT, _LONG], [_NEAR_IF_SHORT, _NEAR_IF_LONG])
    tiers = rows[same], rows[pairs[shares >= _VERY_NEAR]], rows[pairs[is_near]]
    return [linked[counts[linked].all(axis=1)] for linked in tiers]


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


def _neighbours(keys: np.ndarray) -> np.ndarray:
    """Pairs of positions that chain together all those with an equal key."""
    order = np.argsort(keys, kind="stable")
    repeats = np.flatnonzero(np.diff(keys[order]) == 0)
    return np.column_stack([order[repeats], order[repeats + 1]])
