"""Finding names in rows of folded words: from the left, the longest name at each place wins."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textop.plugin import Text, TextVar, Var, Vocabulary, Words, graph

MOST_WORDS = 16
NONE = -1


@dataclass(frozen=True)
class NameFinder:
    names: Vocabulary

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
        terms = distinct.astype(np.int32)
        return cls(Vocabulary(names.names.take(used), terms, np.zeros(len(terms)), 0)), which

    def __len__(self) -> int:
        return len(self.names)

    def find(self, text: Text) -> tuple[np.ndarray, np.ndarray]:
        """The row and the name of each match."""
        words = text.words(self.names.words)
        longest = np.full(len(words.ids), NONE)
        for found in self.names.find(words):
            np.copyto(longest[: len(found)], found, where=found > NONE)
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
        words = text.words(self.names.words)
        (rows, longest), *longer = self.names.export_find(words)
        for extra, (_, found) in enumerate(longer, 1):
            found = graph.concat([found, [NONE] * extra])[: rows.length()]
            longest = graph.where(found > NONE, found, longest)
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

    @cached_property
    def _sizes(self) -> np.ndarray:
        return (self.names.terms > NONE).sum(axis=1)
