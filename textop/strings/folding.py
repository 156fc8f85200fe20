"""Folding: the spellings of a word (case, width, both forms of an accent) become one."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from textop.graph import Var
from textop.graph.strings import at_most, translate
from textop.strings import unicode
from textop.strings.arrow import EMPTY, CodePoints, buffers, from_buffers, strings

MAX_WORD_LENGTH = 64

_LONGEST = pa.scalar(MAX_WORD_LENGTH, pa.int64())
_SPECIAL_LOWER_CASE = {"ς": "σ", "İ": "i"}
_ACCENTS = frozenset(unicode.members(unicode.ACCENTS))
_VARIANTS = frozenset(unicode.members(unicode.VARIANTS))


@dataclass(frozen=True)
class Folding:
    """Both readings give "" for a word that is too long to match anything."""

    lowercase: bool = True
    strip_accents: bool = False

    def apply(self, words: pa.Array) -> pa.Array:
        folded = _translate(words, self._fold)
        folded = pc.if_else(pc.greater(pc.utf8_length(folded), _LONGEST), EMPTY, folded)
        return _translate(folded, self._strip) if self.strip_accents else folded

    def export(self, words: Var, table: dict[str, str] | None = None) -> Var:
        # The first cut bounds the padding; folding never shortens a word.
        folded = translate(
            at_most(words, MAX_WORD_LENGTH), self.table() if table is None else table
        )
        folded = at_most(folded, MAX_WORD_LENGTH)
        return (
            translate(folded, dict.fromkeys(sorted(_ACCENTS), "")) if self.strip_accents else folded
        )

    def table(self, alphabet: Iterable[str] | None = None) -> dict[str, str]:
        """Each character that folding changes; given an alphabet, those that fold into it."""
        if alphabet is None:
            return _table(self)
        allowed = {*alphabet, *self.stripped}
        return {old: new for old, new in _table(self).items() if allowed.issuperset(new)}

    @property
    def stripped(self) -> frozenset[str]:
        return _ACCENTS if self.strip_accents else frozenset()

    def _fold(self, character: str) -> str:
        if character not in _foldable():
            return character
        if character in _VARIANTS:
            return "".join(map(self._fold, unicodedata.normalize("NFKD", character)))
        if self.lowercase:
            character = _SPECIAL_LOWER_CASE.get(character) or character.lower()
        return "'" if character == "’" else unicodedata.normalize("NFD", character)

    @staticmethod
    def _strip(character: str) -> str:
        return "" if character in _ACCENTS else character


def composed(words: pa.Array) -> pa.Array:
    """Words as they are shown (NFC)."""
    is_plain = pc.string_is_ascii(words)
    others = words.filter(pc.invert(is_plain)).to_pylist()
    if not others:
        return words
    shown = strings([unicodedata.normalize("NFC", word) for word in others])
    return pc.replace_with_mask(words, pc.invert(is_plain), shown)


@cache
def _foldable() -> frozenset[str]:
    return _VARIANTS.union(unicode.members(unicode.FOLDABLE))


@cache
def _table(folding: Folding) -> dict[str, str]:
    pairs = ((old, folding._fold(old)) for old in sorted(_foldable()))
    return {old: new for old, new in pairs if new != old}


def _translate(words: pa.Array, replace: Callable[[str], str]) -> pa.Array:
    points = CodePoints.of(words)
    characters, places = points.distinct()
    data, offsets = buffers(strings([replace(c) for c in characters]).take(places))
    return from_buffers(data, offsets.take(points.offsets))
