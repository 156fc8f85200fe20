"""A vocabulary from the merged counts of chunks: exact, and in bounded memory.

Distinct n-grams can outgrow memory as their rows do, so a merge keeps only the commonest, with a
bound on the total of any that it forgot (the mergeable Misra-Gries summary). If it forgot any, a
second pass counts the rest exactly, and the bound shows whether the vocabulary is among them.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textop.features.passes import Pass, Passes
from textop.schema import TextOptions
from textop.schema.text import MAX_TERMS
from textop.strings.arrow import positions_in
from textop.text.learning import Learned, Limits, choose_terms
from textop.words.ngrams import Ngrams
from textop.words.reading import Text, in_spelling_order
from textop.words.vocabulary import Vocabulary, padded

LEAST_CAPACITY = 100_000
"""N-grams of each size that a merge keeps."""

Read = Callable[[pa.Table], Text]
Find = Callable[[Text], tuple[pa.Array, Sequence[Ngrams]]]
"""Gives a text's distinct words, and every n-gram of them by size."""


class _Tally(NamedTuple):
    words: pa.Array
    sizes: Sequence[Ngrams]
    forgotten: np.ndarray
    """For each size: no n-gram that is missing here has a greater total."""
    rows: int


def learn_in_chunks(
    kind: type[Learned], read: Read, find: Find, options: TextOptions
) -> Passes[Learned]:
    """What `choose_terms` would choose among the n-grams of the whole table."""
    wanted = options.max_vocab_size or (1 if options.min_document_frequency else MAX_TERMS)
    capacity = max(LEAST_CAPACITY, 20 * wanted)
    while True:
        tally = yield Pass(partial(_tally, read, find, capacity), partial(_merge, capacity))
        words, sizes = _in_order(tally)
        if tally.forgotten.any():
            sizes = yield from _recount(kind, read, words, sizes)
        limits = Limits(options, tally.rows)
        if all(map(partial(_is_complete, limits), sizes, tally.forgotten)):
            return choose_terms(kind, words, sizes, limits)[0]
        capacity *= 8


def count_in_chunks(vocabulary: Learned, read: Read) -> Passes[tuple[Learned, np.ndarray]]:
    """The vocabulary with the whole table's numbers of rows, and each term's total."""

    def count(chunk: pa.Table) -> tuple[np.ndarray, np.ndarray, int]:
        counts = vocabulary.count(read(chunk))
        totals = np.bincount(counts.indices, counts.data, len(vocabulary)).astype(np.int64)
        return totals, np.bincount(counts.indices, minlength=len(vocabulary)), len(chunk)

    totals, row_counts, rows = yield Pass(count, _add_up)
    return replace(vocabulary, row_counts=row_counts, rows=rows), totals


def _add_up(parts: Sequence[tuple]) -> tuple:
    return tuple(map(sum, zip(*parts, strict=True)))


def _recount(
    kind: type[Vocabulary], read: Read, words: pa.Array, sizes: list[Ngrams]
) -> Passes[list[Ngrams]]:
    terms = padded([size.terms for size in sizes])
    if not len(terms):
        return sizes
    kept = kind(words, terms, np.zeros(len(terms), np.int64), 0).subset(slice(None))
    counted, totals = yield from count_in_chunks(kept, read)
    ends = np.cumsum([len(size.terms) for size in sizes])[:-1]
    by_size = zip(sizes, np.split(totals, ends), np.split(counted.row_counts, ends), strict=True)
    return [Ngrams(size.terms, *counts) for size, *counts in by_size]


def _is_complete(limits: Limits, found: Ngrams, forgotten: int) -> bool:
    """Whether a forgotten n-gram is too rare for the limits, or for the vocabulary's size."""
    commoner = np.count_nonzero(limits.allow(found.row_counts) & (found.totals > forgotten))
    most = limits.options.max_vocab_size
    return forgotten < max(limits.least, 1) or bool(most and commoner >= most)


def _tally(read: Read, find: Find, capacity: int, chunk: pa.Table) -> _Tally:
    words, sizes = find(read(chunk))
    return _trimmed(_Tally(words, sizes, np.zeros(len(sizes), np.int64), len(chunk)), capacity)


def _merge(capacity: int, parts: Sequence[_Tally]) -> _Tally:
    words = pa.chunked_array([part.words for part in parts]).unique()
    renumbered = [_renumbered(part.sizes, positions_in(part.words, words)) for part in parts]
    sizes = [_summed(of_size) for of_size in zip(*renumbered, strict=True)]
    forgotten, rows = _add_up([(part.forgotten, part.rows) for part in parts])
    return _trimmed(_Tally(words, sizes, forgotten, rows), capacity)


def _summed(parts: Sequence[Ngrams]) -> Ngrams:
    terms, totals, row_counts = map(np.concatenate, zip(*parts, strict=True))
    keys = {str(at): ids for at, ids in enumerate(terms.T)}
    table = pa.table({**keys, "totals": totals, "rows": row_counts})
    sums = table.group_by(list(keys), use_threads=False).aggregate(
        [("totals", "sum"), ("rows", "sum")]
    )
    return Ngrams(
        np.column_stack([sums[key].to_numpy() for key in keys]),
        sums["totals_sum"].to_numpy(),
        sums["rows_sum"].to_numpy(),
    )


def _trimmed(tally: _Tally, capacity: int) -> _Tally:
    """At most `capacity` n-grams of each size, and only their words.

    Taking the same amount off every total is what keeps the bound under occurrences / capacity.
    """
    sizes, cuts, is_used = [], [], np.zeros(len(tally.words), bool)
    for terms, totals, row_counts in tally.sizes:
        cut = np.partition(totals, -capacity - 1)[-capacity - 1] if len(totals) > capacity else 0
        kept = totals > cut
        sizes.append(Ngrams(terms[kept], totals[kept] - cut, row_counts[kept]))
        cuts.append(cut)
        is_used[sizes[-1].terms] = True
    used = _renumbered(sizes, np.cumsum(is_used) - 1)
    return _Tally(tally.words.filter(is_used), used, tally.forgotten + cuts, tally.rows)


def _in_order(tally: _Tally) -> tuple[pa.Array, list[Ngrams]]:
    """Words and n-grams in the order in which a whole table gives them, which settles ties."""
    words, sizes = in_spelling_order(tally.words), []
    for size in _renumbered(tally.sizes, positions_in(tally.words, words)):
        order = np.lexsort(size.terms.T[::-1])
        sizes.append(Ngrams(*(array[order] for array in size)))
    return words, sizes


def _renumbered(sizes: Sequence[Ngrams], new_ids: np.ndarray) -> list[Ngrams]:
    return [size._replace(terms=new_ids.astype(np.int32)[size.terms]) for size in sizes]
