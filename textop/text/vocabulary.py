"""A fitted list of terms, and how they are counted in the kernel and in the graph."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from textop.graph import Entries, SparseVar, concat, const, lookup, where
from textop.text.arrow import offsets_of
from textop.text.folding import composed
from textop.text.ngrams import as_matrix, find_ngrams
from textop.text.words import Words, WordsVar

if TYPE_CHECKING:
    from textop.text.reading import Text, TextVar

NONE = -1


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

    def count(self, text: Text) -> csr_array:
        """Use `text.counts(vocabulary)`, which remembers the result."""
        return self.count_words(text.kept(self.words))

    def export(self, text: TextVar) -> SparseVar:
        return self.export_words(text.kept(self.words))

    def count_words(self, words: Words) -> csr_array:
        """Rows × terms, for words numbered among `self.words`."""
        sizes = find_ngrams(words, len(self._trie), lambda found: self.find(found.terms) != NONE)
        columns = np.concatenate([self.find(found.terms) for found in sizes])
        order = np.argsort(columns)
        counts = as_matrix(sizes, order, words.height)
        indices = columns.take(order).astype(counts.indices.dtype).take(counts.indices)
        return csr_array((counts.data, indices, counts.indptr), (words.height, len(self)))

    def export_words(self, words: WordsVar) -> SparseVar:
        unknown = len(self.words)
        nodes, rows, all_rows, all_columns = words.ids, words.rows, [], []
        for size, (keys, columns) in enumerate(self._trie, 1):
            if size > 1:
                rows = rows[:-1]
                same_row = rows.equals(words.rows[size - 1 :])
                last_words = where(same_row, words.ids[size - 1 :], unknown)
                wanted = nodes[:-1] * (unknown + 1) + last_words
                nodes = lookup(wanted, keys, np.arange(len(keys)), len(keys))
            all_rows.append(rows)
            all_columns.append(const(columns).take(nodes))
        found = concat(all_columns)
        is_term = found > NONE
        entries = Entries(concat(all_rows)[is_term], found[is_term])
        return SparseVar(entries, words.height, len(self))

    def find(self, terms: np.ndarray) -> np.ndarray:
        """The column of each of these n-grams of one size, or NONE."""
        nodes = terms[:, 0].astype(np.int64)
        for (keys, _), last_words in zip(self._trie[1:], terms.T[1:], strict=False):
            wanted = nodes * (len(self.words) + 1) + last_words
            nodes = np.searchsorted(keys, wanted)
            nodes[keys.take(nodes, mode="clip") != wanted] = len(keys)
        return self._trie[terms.shape[1] - 1][1].take(nodes)

    @cached_property
    def _trie(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each size, the sorted keys of the terms and their prefixes, and each one's column.

        A node is a position among the keys. The one past the end is for anything unknown.
        """
        levels = []
        sizes = (self.terms != NONE).sum(1)
        terms, keys, nodes = np.arange(len(self)), np.arange(len(self.words)), self.terms[:, 0]
        for size in range(1, self.terms.shape[1] + 1):
            if size > 1:
                goes_on = sizes[terms] >= size
                terms, prefixes = terms[goes_on], nodes[goes_on].astype(np.int64)
                wanted = prefixes * (len(self.words) + 1) + self.terms[terms, size - 1]
                keys, nodes = np.unique(wanted, return_inverse=True)
            columns = np.full(len(keys) + 1, NONE)
            ends_here = sizes[terms] == size
            columns[nodes[ends_here]] = terms[ends_here]
            levels.append((keys, columns))
        return levels


def padded(sizes: Sequence[np.ndarray]) -> np.ndarray:
    """The terms of several sizes as one matrix."""
    terms = np.full((sum(map(len, sizes)), max(size.shape[1] for size in sizes)), NONE, np.int32)
    start = 0
    for size in sizes:
        terms[start : start + len(size), : size.shape[1]] = size
        start += len(size)
    return terms
