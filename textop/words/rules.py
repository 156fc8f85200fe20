"""The frozen rules that turn a token into a word: folding, stop words and stems."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.errors import SchemaError, suggest
from textop.graph import Var, if_any, lookup, op, positions
from textop.graph.strings import holds_any
from textop.strings.arrow import EMPTY, NULL, CodePoints, positions_in, strings
from textop.strings.folding import Folding, composed
from textop.words.words import DROPPED


@dataclass(frozen=True)
class WordRules:
    """A word is null where its token is a stop word, and "" where it can match nothing."""

    folding: Folding
    stop_words: pa.Array = field(default_factory=lambda: strings([]))
    inflections: pa.Array = field(default_factory=lambda: strings([]))
    stems: pa.Array = field(default_factory=lambda: strings([]))
    """The stem of each inflection. Any other word stands for itself."""

    def with_stop_words(self, words: Iterable[str]) -> WordRules:
        return replace(self, stop_words=_folded(frozenset(words), self.folding))

    def with_stems(self, tokens: pa.Array, language: str) -> WordRules:
        """Freeze the Snowball stems of these training tokens."""
        words = self.apply(tokens).drop_null().unique().sort()
        stems = self.folding.apply(
            strings(stemmer(language).stemWords(composed(words).to_pylist()))
        )
        changed = pc.and_(pc.not_equal(stems, words), pc.not_equal(stems, EMPTY))
        return replace(self, inflections=words.filter(changed), stems=stems.filter(changed))

    def apply(self, tokens: pa.Array) -> pa.Array:
        folded = words = self.folding.apply(tokens)
        if len(self.stems):
            words = pc.coalesce(self.stems.take(pc.index_in(folded, self.inflections)), folded)
        if len(self.stop_words):
            words = pc.if_else(pc.is_in(folded, self.stop_words), NULL, words)
        return words

    def ids(self, tokens: pa.Array, names: pa.Array) -> np.ndarray:
        """Each token's word as a position in `names`: else `len(names)`, or DROPPED."""
        return ids_among(self.apply(tokens), names)

    def export(self, tokens: Var, names: pa.Array, padding: Sequence[str]) -> Var:
        """`ids` in the graph, where the `padding` among the tokens is DROPPED too."""
        unknown = len(names)

        def look_up(given: Var, spellings: pa.Array, dropped: Sequence[str] = ()) -> Var:
            ids = self.ids(spellings, names)
            table = dict(zip(spellings.to_pylist(), ids.tolist(), strict=True))
            table = {spelling: at for spelling, at in table.items() if at != unknown}
            table |= dict.fromkeys(dropped, DROPPED)
            return lookup(given, list(table), list(table.values()), unknown)

        words = pa.concat_arrays([names, self.stop_words, self.inflections]).unique()
        words = words.filter(self.ids(words, names) != unknown)
        ids = look_up(tokens, _usual_spellings(words), padding).reshape(-1)

        # Folding in the graph is slow, so it is left for the few tokens that need it.
        table = self.folding.table(CodePoints.of(words).distinct()[0])
        foldable = [*table, *self.folding.stripped]
        if not foldable:
            return ids
        is_missed = ids.equals(unknown)
        missed = tokens.compress(is_missed)
        needs_folding = holds_any(missed, foldable)

        def fold_and_retry() -> Var:
            found = look_up(self.folding.export(missed[needs_folding], table), words)
            return op.ScatterElements(ids, positions(is_missed)[needs_folding], found)

        return if_any(needs_folding, fold_and_retry, ids)


def ids_among(words: pa.Array, names: pa.Array) -> np.ndarray:
    return np.where(np.asarray(words.is_null()), np.int32(DROPPED), positions_in(words, names))


def stemmer(language: str) -> Any:
    import Stemmer

    try:
        return Stemmer.Stemmer(language, 0)
    except (KeyError, UnicodeError):
        known = suggest(language, Stemmer.algorithms())
        raise SchemaError(f'stem: there is no Snowball language "{language}". {known}') from None


@lru_cache(maxsize=8)
def _folded(words: frozenset[str], folding: Folding) -> pa.Array:
    folded = folding.apply(strings(sorted(words))).unique()
    return folded.filter(pc.not_equal(folded, EMPTY))


def _usual_spellings(words: pa.Array) -> pa.Array:
    """Guesses only: the kernel says what each one folds to."""
    shown = composed(words)
    cases = [shown, pc.utf8_capitalize(shown), pc.utf8_upper(shown)]
    return pa.concat_arrays([words, *cases, pc.replace_substring(shown, "'", "’")]).unique()
