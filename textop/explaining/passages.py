"""A row's text as words with positions, so that any of them can be cut out."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from textop.schema import TextOptions
from textop.strings.cleaning import Cleaning
from textop.words.reading import TextReader
from textop.words.words import Words

Span: TypeAlias = tuple[int, int]
Cut: TypeAlias = tuple[Span, ...]
"""Every place where a word or a phrase stands, in order: its first token, and one past its last."""

_CLAUSE_END = re.compile(r"[.,;:!?()\n。，、；：！？]|\s[-–—]\s")
_STOPS = frozenset(".,。，、")  # tokens in some fields, but naming one would tell a reader nothing


@dataclass(frozen=True)
class Passage:
    text: str
    starts: list[int]
    ends: list[int]
    ids: list[int]
    """Each token's word. The spellings of a word share one."""

    @classmethod
    def of(
        cls, text: str, cleaned: str, tokens: list[str], ids: list[int], cleaning: Cleaning
    ) -> Passage:
        starts, ends, end = [], [], 0
        for token in tokens:
            start = cleaned.index(token, end)
            starts.append(start)
            ends.append(end := start + len(token))
        if cleaned != text:
            origins = cleaning.origins(text)
            starts, ends = origins[starts, 0].tolist(), origins[[e - 1 for e in ends], 1].tolist()
        return cls(text, starts, ends, ids)

    @cached_property
    def words(self) -> dict[int, Cut]:
        """Each distinct word, in reading order."""
        places: dict[int, list[Span]] = {}
        for at, word in enumerate(self.ids):
            if self.written(at, at + 1) not in _STOPS:
                places.setdefault(word, []).append((at, at + 1))
        return {word: tuple(spans) for word, spans in places.items()}

    def spans(self, cut: Cut) -> list[Span]:
        """The same places in characters."""
        return [(self.starts[first], self.ends[end - 1]) for first, end in cut]

    def written(self, first: int, end: int) -> str:
        return self.text[self.starts[first] : self.ends[end - 1]]

    def without(self, cut: Cut) -> str:
        """A space takes its place, so that its neighbours don't run together."""
        kept, position = [], 0
        for first, end in cut:
            kept.append(self.text[position : self.starts[first]])
            position = self.ends[end - 1]
        kept.append(self.text[position:])
        return " ".join(kept)

    def runs_on(self, token: int) -> bool:
        """Whether this token and the next are in one clause."""
        if not 0 <= token < len(self.ids) - 1:
            return False
        # A mark may be a token itself, while one inside a word, as in "2.5", ends nothing.
        start = self.ends[token] if self._is_word(token) else self.starts[token]
        end = self.starts[token + 1] if self._is_word(token + 1) else self.ends[token + 1]
        return not _CLAUSE_END.search(self.text, start, end)

    def _is_word(self, token: int) -> bool:
        return any(map(str.isalnum, self.written(token, token + 1)))


def read_passages(column: pa.ChunkedArray, options: TextOptions) -> list[Passage]:
    reader = TextReader.plain(options)
    text = reader.read(column)
    words = folded_words(text.spellings, options)
    ids = words.dictionary_encode().indices.to_numpy().take(text.tokens.ids)
    return _passages(text.strings, text.tokens, ids.tolist(), reader.cleaning)


def folded_words(spellings: pa.Array, options: TextOptions) -> pa.Array:
    """The word that each spelling stands for. Stop words stay, since `chars` reads them."""
    rules = TextReader.plain(options).rules
    if options.stem:
        rules = rules.with_stems(spellings, options.stem)
    words = rules.apply(spellings)
    return pc.if_else(pc.equal(words, ""), spellings, words)  # too long to fold


def _passages(texts: pa.Array, tokens: Words, ids: list[int], cleaning: Cleaning) -> list[Passage]:
    spellings = tokens.names.to_pylist()
    written = [spellings[token] for token in tokens.ids.tolist()]
    return [
        Passage.of(text, cleaned, written[first:end], ids[first:end], cleaning)
        for text, cleaned, (first, end) in zip(
            texts.to_pylist(),
            cleaning.apply(texts).to_pylist(),
            pairwise(tokens.offsets.tolist()),
            strict=True,
        )
    ]
