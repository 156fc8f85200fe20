"""A fitted list of terms, and how they are counted in the kernel and in the graph."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from textop.common.threads import from_threads, row_slices
from textop.graph import Entries, SparseVar, Var, concat, const, lookup, where
from textop.strings.arrow import offsets_of
from textop.strings.folding import composed
from textop.words.keys import KeyTable
from textop.words.ngrams import key_type, run_starts
from textop.words.words import Words, WordsVar

NONE = -1
_SLICE_SIZE = 80_000  # words: a span's arrays then stay in the processor's cache


class _Layer(NamedTuple):
    """The terms of one size, and the beginnings of longer ones. Each is a node."""

    table: KeyTable | None
    """From a node one size down and a next word to a node. A single word's node is its id."""
    columns: np.ndarray
    """Each node's column or NONE, and a last NONE for the node that stands for anything else."""


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Terms in column order."""

    words: pa.Array
    """The folded words that the terms are made of."""
    terms: np.ndarray
    """Terms × the longest term's size: positions in `words`, padded with NONE."""
    row_counts: np.ndarray
    """How many training rows hold each term."""
    rows: int
    """How many training rows there were."""

    joiner: ClassVar[str] = " "

    def __len__(self) -> int:
        return len(self.terms)

    @cached_property
    def names(self) -> list[str]:
        """The terms as they are shown."""
        return self.spell(self.words, self.terms).to_pylist()

    @classmethod
    def spell(cls, words: pa.Array, terms: np.ndarray) -> pa.Array:
        is_word = terms != NONE
        lists = pa.LargeListArray.from_arrays(
            offsets_of(is_word.sum(1)), words.take(terms[is_word])
        )
        return composed(pc.binary_join(lists, pa.scalar(cls.joiner, pa.large_string())))

    def subset(self, columns: np.ndarray | slice) -> Self:
        """Only these terms, and only the words that they need."""
        terms = self.terms[columns]
        is_used = np.zeros(len(self.words) + 1, bool)
        is_used[terms] = True
        new_ids = np.append(np.cumsum(is_used[:-1]) - 1, NONE).astype(np.int32)
        longest = max(1, sum((column != NONE).any() for column in terms.T))
        return replace(
            self,
            words=self.words.filter(is_used[:-1]),
            terms=new_ids.take(terms[:, :longest]),
            row_counts=self.row_counts[columns],
        )

    def top_terms(self, weights: np.ndarray, count: int = 10) -> list[list[str]]:
        """For each column of `weights`, the terms whose rows are the most above zero."""
        weights = np.ascontiguousarray(weights[: len(self)].T)
        count = min(count, len(self))
        largest = np.sort(np.argpartition(weights, -count)[:, -count:])
        values = np.take_along_axis(weights, largest, axis=1)
        largest = np.take_along_axis(largest, np.argsort(-values, kind="stable"), axis=1)
        names = self.spell(self.words, self.terms[largest.ravel()]).to_pylist()
        return [names[at * count :][:kept] for at, kept in enumerate((values > 0).sum(axis=1))]

    def count(self, text: Any) -> csr_array:
        """Use `text.counts(vocabulary)`, which remembers the result."""
        return self.count_words(text.kept(self.words))

    def export(self, text: Any) -> SparseVar:
        return self.export_words(text.kept(self.words))

    def count_words(self, words: Words) -> csr_array:
        """Rows × terms, for words numbered among `self.words`."""
        trie, slices = self._trie, row_slices(words.offsets, _SLICE_SIZE)
        most, end, lengths = len(words.ids) * len(trie), 0, []
        counts, columns = np.empty(most, np.float32), np.empty(most, np.int32)
        for part in from_threads(lambda rows: self._count_slice(words[rows]), slices):
            start, end = end, end + len(part[0])
            counts[start:end], columns[start:end] = part[:2]
            lengths.append(part[2])
        for entries in counts, columns:
            entries.resize(end, refcheck=False)
        offsets: np.ndarray = offsets_of(np.concatenate(lengths)).astype(key_type(end.bit_length()))
        return csr_array((counts, columns, offsets), (words.height, len(self)))

    def _count_slice(self, words: Words) -> tuple[np.ndarray, ...]:
        """One key for each occurrence, made of its row and column; sorted, runs are counts."""
        bits = len(self).bit_length()
        dtype = key_type(words.height.bit_length() + bits)
        row_keys: np.ndarray = np.arange(words.height + 1, dtype=dtype)
        row_keys <<= bits
        rows = np.repeat(row_keys[:-1], words.lengths)
        # NONE has every bit set, so what is no term gets the key -1 and sorts first.
        keys = np.concatenate([rows[: len(terms)] | terms for terms in self.find(words)])
        keys.sort()
        keys = keys[np.searchsorted(keys, row_keys[0]) :]
        firsts = np.flatnonzero(run_starts(keys))
        cells = keys.take(firsts[:-1])
        columns = (cells & ((1 << bits) - 1)).astype(np.int32, copy=False)
        return (
            np.diff(firsts).astype(np.float32),
            columns,
            np.diff(np.searchsorted(cells, row_keys)),
        )

    def find(self, words: Words) -> Iterator[np.ndarray]:
        """For each size from 1: the term that starts at each word with room for it, or NONE."""
        nodes, following = words.ids, words.following()
        for size, (table, columns) in enumerate(self._trie, 1):
            if table:
                prefixes = np.multiply(nodes[:-1], len(self.words) + 1, dtype=np.int64)
                nodes = table.find(prefixes + following[size - 2 : -1])
            yield columns.take(nodes)

    def export_find(self, words: WordsVar) -> Iterator[tuple[Var, Var]]:
        """`find` in the graph, with the row of each of those words."""
        nodes, rows, unknown = words.ids, words.rows, len(self.words)
        for size, (table, columns) in enumerate(self._trie, 1):
            is_last = size == len(self._trie)
            if table:
                rows = rows[:-1]
                same_row = rows.equals(words.rows[size - 1 :])
                last_words = where(same_row, words.ids[size - 1 :], unknown)
                # The longest terms lead nowhere, so their table can give columns directly.
                values = columns if is_last else np.arange(len(columns))
                wanted = nodes[:-1] * (unknown + 1) + last_words
                nodes = lookup(wanted, table.keys, values[:-1], int(values[-1]))
            yield rows, nodes if table and is_last else const(columns, int).take(nodes)

    def export_words(self, words: WordsVar) -> SparseVar:
        unfiltered = Entries(*map(concat, zip(*self.export_find(words), strict=True)))
        is_term = unfiltered.columns > NONE
        entries = Entries(unfiltered.rows[is_term], unfiltered.columns[is_term])
        return SparseVar(entries, words.height, len(self), unfiltered=unfiltered)

    @cached_property
    def _trie(self) -> list[_Layer]:
        layers = []
        going = np.arange(len(self))  # the terms of this size or more
        table, node_count, nodes = None, len(self.words), self.terms[:, 0]
        for next_words in [*self.terms.T[1:], np.full(len(self), NONE)]:
            next_words = next_words.take(going)
            ending, longer = np.flatnonzero(next_words == NONE), np.flatnonzero(next_words != NONE)
            columns = np.full(node_count + 1, NONE, np.int32)
            columns[nodes.take(ending)] = going.take(ending)
            layers.append(_Layer(table, columns))
            keys = nodes.take(longer).astype(np.int64) * (len(self.words) + 1)
            keys += next_words.take(longer)
            going, nodes = going.take(longer), np.arange(len(keys))
            if len(layers) + 1 < self.terms.shape[1]:  # only the longest terms are all distinct
                keys, nodes = np.unique(keys, return_inverse=True)
            table, node_count = KeyTable(keys), len(keys)
        return layers


def padded(sizes: Sequence[np.ndarray]) -> np.ndarray:
    """The terms of several sizes as one matrix."""
    terms = np.full((sum(map(len, sizes)), max(size.shape[1] for size in sizes)), NONE, np.int32)
    start = 0
    for size in sizes:
        terms[start : start + len(size), : size.shape[1]] = size
        start += len(size)
    return terms
