"""Finding names in rows of folded words: from the left, the longest name at each place wins."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textop.plugin import Text, TextVar, Var, Words, graph

MOST_WORDS = 16
NONE = -1


class _Level(NamedTuple):
    """The distinct beginnings of one length. Each is a node."""

    keys: np.ndarray
    """In order: the node of the beginning one word shorter, packed with the last word."""
    names: np.ndarray
    """The name that ends at each node, or NONE."""


@dataclass(frozen=True)
class NameFinder:
    words: pa.Array
    names: np.ndarray
    """Distinct names × the longest one's size: positions in `words`, padded with NONE."""

    @classmethod
    def of(cls, names: Words) -> tuple[NameFinder, np.ndarray]:
        """A finder of these rows of words, and which of its names each is; NONE if unusable."""
        lengths = names.lengths
        is_usable = (lengths > 0) & (lengths <= MOST_WORDS)
        is_usable[names.rows[names.ids == len(names.names)]] = False
        used, ids = np.unique(names.ids[is_usable[names.rows]], return_inverse=True)
        lengths = lengths[is_usable]
        padded = np.full((len(lengths), lengths.max(initial=1)), NONE)
        padded[np.arange(padded.shape[1]) < lengths[:, None]] = ids
        distinct, places = np.unique(padded, axis=0, return_inverse=True)
        which = np.full(names.height, NONE)
        which[is_usable] = places.ravel()
        return cls(names.names.take(used), distinct), which

    def __len__(self) -> int:
        return len(self.names)

    def find(self, text: Text) -> tuple[np.ndarray, np.ndarray]:
        """The row and the name of each match."""
        words = text.words(self.words)
        longest, following = np.full(len(words.ids), NONE), words.following()
        starts = np.flatnonzero(words.ids < len(self.words))
        wanted = words.ids[starts]
        for size, (keys, names) in enumerate(self._levels):
            nodes = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            is_node = keys[nodes] == wanted
            starts, nodes = starts[is_node], nodes[is_node]
            longest[starts] = np.where(names[nodes] > NONE, names[nodes], longest[starts])
            wanted = nodes * self._base + following[starts + size]
        starts = np.flatnonzero(longest > NONE)
        jumps = np.append(
            np.searchsorted(starts, starts + self._sizes[longest[starts]]), len(starts)
        )
        # Each match leads to the first that starts after it. Doubling the jumps walks that chain.
        chain = np.zeros(1, int)
        while chain[-1] < len(starts):
            chain, jumps = np.append(chain, jumps[chain]), jumps[jumps]
        starts = starts[chain[chain < len(starts)]]
        return words.rows[starts], longest[starts]

    def export(self, text: TextVar) -> tuple[Var, Var]:
        ids, rows, _ = text.words(self.words)
        count, unknown = ids.length(), len(self.words)
        following = graph.where(rows[1:].equals(rows[:-1]), ids[1:], unknown)
        following = graph.concat([following, [unknown] * len(self._levels)])
        longest, wanted = graph.full(count, NONE, np.int64), ids
        for size, (keys, names) in enumerate(self._levels):
            nodes = graph.lookup(wanted, keys, np.arange(len(keys)), len(keys))
            ending = graph.const(np.append(names, NONE)).take(nodes)
            longest = graph.where(ending > NONE, ending, longest)
            wanted = nodes * self._base + following[size : count + size]
        is_start = longest > NONE
        starts = graph.positions(is_start)
        ends = starts + graph.const(self._sizes).take(longest.take(starts))
        earlier = graph.concat([[0], is_start.astype(np.int64).cumsum()])
        jumps = graph.concat([earlier.take(ends), starts.length()])
        chain, _ = graph.repeat_while(
            lambda chain, _: chain[-1:] < starts.length(),
            lambda chain, jumps: [graph.concat([chain, jumps.take(chain)]), jumps.take(jumps)],
            graph.const([0]),
            jumps,
        )
        chosen = starts.take(chain[chain < starts.length()])
        return rows.take(chosen), longest.take(chosen)

    @property
    def _base(self) -> int:
        return len(self.words) + 1

    @cached_property
    def _sizes(self) -> np.ndarray:
        return (self.names > NONE).sum(axis=1)

    @cached_property
    def _levels(self) -> list[_Level]:
        levels, going, nodes = [], np.arange(len(self)), np.zeros(len(self), np.int64)
        for size in range(self._sizes.max(initial=0)):
            keys, nodes = np.unique(
                nodes * self._base + self.names[going, size], return_inverse=True
            )
            ends, names = self._sizes[going] == size + 1, np.full(len(keys), NONE)
            names[nodes[ends]] = going[ends]
            levels.append(_Level(keys, names))
            going, nodes = going[~ends], nodes[~ends]
        return levels
