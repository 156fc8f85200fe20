"""Rows of words as integers. Work on strings is done once for each distinct one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.common.threads import POOL
from textop.graph import Var, tally
from textop.strings.arrow import offsets_of

DROPPED = -1


@dataclass(frozen=True)
class Words:
    """Every row's words in order, as positions in `names`.

    The id `len(names)` is a word that matches nothing: it counts, but is in no n-gram.
    """

    ids: np.ndarray
    offsets: np.ndarray
    names: pa.Array

    @classmethod
    def encode(cls, words: pa.Array, offsets: np.ndarray) -> Words:
        encoded = pc.dictionary_encode(words, memory_pool=POOL)
        return cls(encoded.indices.to_numpy(), offsets, encoded.dictionary)

    @classmethod
    def stack(cls, parts: Sequence[Words]) -> Words:
        """The rows of several parts that share their names."""
        if len(parts) == 1:
            return parts[0]
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(np.concatenate([p.ids for p in parts]), offsets_of(lengths), parts[0].names)

    @property
    def height(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> np.ndarray:
        """The number of words in each row."""
        return np.diff(self.offsets)

    @cached_property
    def rows(self) -> np.ndarray:
        """The row of each word."""
        return np.repeat(np.arange(self.height, dtype=np.int32), self.lengths)

    def following(self) -> np.ndarray:
        """The id of the word after each; at the end of a row, the id that matches nothing."""
        ids = np.empty(len(self.ids) + 1, np.int32)
        ids[:-1] = self.ids
        ids[self.offsets] = len(self.names)
        return ids[1:]

    def __getitem__(self, rows: slice) -> Words:
        offsets = self.offsets[rows.start : rows.stop + 1]
        return Words(self.ids[offsets[0] : offsets[-1]], offsets - offsets[0], self.names)

    def renamed(self, new_ids: np.ndarray, names: pa.Array) -> Words:
        """Each word under its entry in `new_ids`."""
        return Words(looked_up(new_ids.astype(np.int32), self.ids), self.offsets, names)

    def recode(self, new_ids: np.ndarray, names: pa.Array) -> Words:
        """The same, but a word is left out where its entry is DROPPED."""
        ids = self.renamed(new_ids, names).ids
        kept = ids != DROPPED
        return Words(ids.compress(kept), offsets_of(kept).take(self.offsets), names)

    def expand(self, inner: Words) -> Words:
        """Each word replaced by a run of words: the row of `inner` that has its id."""
        lengths = inner.lengths
        # Most runs have one word or none, so place each run's first word, then insert the rest.
        first_words = np.append(inner.ids, np.int32(0)).take(inner.offsets[:-1])
        codes = np.where(lengths > 1, DROPPED - 1, first_words).astype(np.int32)
        codes[lengths == 0] = DROPPED
        ids = codes.take(self.ids)
        kept = np.flatnonzero(ids != DROPPED)
        ids, offsets = ids.take(kept), np.searchsorted(kept, self.offsets)
        several = np.flatnonzero(ids < 0)
        if len(several):
            runs = self.ids.take(kept.take(several))
            ids[several] = first_words.take(runs)
            extra = lengths.take(runs) - 1
            added = offsets_of(extra)
            within = np.arange(added[-1])
            sources = np.repeat(inner.offsets.take(runs) + 1 - added[:-1], extra) + within
            targets = np.repeat(several + 1, extra) + within
            grown = np.empty(len(ids) + len(within), np.int32)
            is_first = np.ones(len(grown), bool)
            is_first[targets] = False
            grown[is_first], grown[targets] = ids, inner.ids.take(sources)
            ids, offsets = grown, offsets + added.take(np.searchsorted(several, offsets))
        return Words(ids, offsets, inner.names)


def looked_up(table: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """`table[ids]`. NumPy would first copy the ids as int64; Arrow reads them as they are."""
    found = pc.take(table, ids, boundscheck=False, memory_pool=POOL)
    return found.to_numpy()


class WordsVar(NamedTuple):
    """`Words` in the graph: int64 ids in reading order, and the row of each."""

    ids: Var
    rows: Var
    height: Var

    @property
    def lengths(self) -> Var:
        return tally(self.rows, self.height)
