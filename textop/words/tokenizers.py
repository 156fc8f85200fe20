"""Tokenizers: steps that cut a row into tokens, as they are written."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from textop.errors import SchemaError
from textop.graph import Var, build_model
from textop.graph.sessions import as_feeds, batches, open_session
from textop.graph.strings import SEPARATOR, Strings, character_class, flatten, matches, split_rows
from textop.strings import unicode
from textop.strings.arrow import CodePoints, buffers, from_buffers, offsets_of, strings, substrings
from textop.words.words import Words

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_LETTER, _PUNCTUATION, _VOICING, _SPACE, _HAN, _PARTING = range(6)
_INSIDE_WORDS = unicode.DIGITS, unicode.POINTS_AND_COMMAS, unicode.APOSTROPHES


class Tokenizer(ABC):
    """Cuts rows into tokens. For most rules, `PatternTokenizer` is all a plugin needs."""

    padding: tuple[str, ...] = ("",)
    """Strings that `export` may give and that are not tokens."""

    def pieces(self, texts: pa.Array) -> Words:
        """Parts of the rows that can be split apart from each other; each distinct one is once."""
        return Words.encode(texts, np.arange(len(texts) + 1))

    @abstractmethod
    def split(self, pieces: pa.Array) -> Words:
        """The tokens of each piece."""

    @abstractmethod
    def export(self, texts: Var) -> Strings:
        """The tokens of each row, in the graph."""


@dataclass(frozen=True)
class WordTokenizer(Tokenizer):
    """Words between whitespace; each Han or kana character is a word of its own."""

    punctuation: str = "strip"
    padding = ("", SEPARATOR)

    def pieces(self, texts: pa.Array) -> Words:
        # Cutting after each space makes new offsets into the same bytes, and copies nothing.
        data, row_starts = buffers(texts)
        is_cut = np.empty(len(data) + 1, bool)
        np.equal(data, ord(" "), out=is_cut[1:])
        is_cut[row_starts] = True
        cuts = np.flatnonzero(is_cut)
        return Words.encode(from_buffers(data, cuts), np.searchsorted(cuts, row_starts))

    def split(self, pieces: pa.Array) -> Words:
        points, offsets = CodePoints.of(pieces)
        classes = _classes(self.punctuation == "split").take(points)
        if self.punctuation == "split":
            classes = _with_parting_marks(classes, points, offsets)
        is_body = (classes != _SPACE) & ((classes != _PUNCTUATION) | (self.punctuation == "keep"))
        # A word runs from the first to the last body character of its segment.
        body = np.flatnonzero(is_body)
        segments = np.cumsum(_segment_starts(classes, offsets), dtype=np.int32).take(body)
        bounds = np.flatnonzero(np.diff(segments, prepend=-1, append=-1) != 0)
        starts, ends = body.take(bounds[:-1]), body.take(bounds[1:] - 1) + 1
        if self.punctuation == "separate":
            marks = np.flatnonzero(classes == _PUNCTUATION)
            marks = marks[marks >= np.append(0, ends)[np.searchsorted(starts, marks)]]
            starts, ends = np.sort(np.append(starts, marks)), np.sort(np.append(ends, marks + 1))
        return Words.encode(substrings(pieces, starts, ends), np.searchsorted(starts, offsets))

    def export(self, texts: Var) -> Strings:
        space, marks = character_class(unicode.WHITESPACE), character_class(unicode.PUNCTUATION)
        han, voicing = character_class(unicode.HAN_AND_KANA), character_class(unicode.VOICING_MARKS)
        if self.punctuation == "split":
            han += character_class(unicode.EMOJI)
            voicing += character_class(unicode.EMOJI_MARKS)
        digit, points, apostrophes = map(character_class, _INSIDE_WORDS)
        inner, edge = f"[^{space}{han}]", f"[^{space}{han}{marks}]"
        run = f"(?:[{digit}](?:[{points}][{digit}])+|{edge})+"
        word = {
            "keep": f"{inner}+",
            "strip": f"{edge}(?:{inner}*{edge})?",
            "separate": f"{edge}(?:{inner}*{edge})?|[{marks}]",
            "split": f"{run}(?:[{apostrophes}]{run})*|[{marks}]",
        }[self.punctuation]
        pattern = f"{word}|[{han}][{voicing}]*|{SEPARATOR}"
        return split_rows(texts, lambda rows: matches(rows, pattern))


@cache
def _classes(parts_emoji: bool) -> np.ndarray:
    classes = np.zeros(0x110000, np.uint8)
    for kind, ranges in [
        (_PUNCTUATION, unicode.PUNCTUATION),
        (_VOICING, unicode.VOICING_MARKS),
        (_SPACE, unicode.WHITESPACE),
        (_HAN, unicode.HAN_AND_KANA),
        (_HAN, unicode.EMOJI * parts_emoji),
        (_VOICING, unicode.EMOJI_MARKS * parts_emoji),
    ]:
        for first, last in ranges:
            classes[first : last + 1] = kind
    return classes


def _with_parting_marks(classes: np.ndarray, points: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """A mark stands alone, but for a point or a comma in a number, or an apostrophe in a word."""
    digits, stops, apostrophes = (
        np.isin(points, [ord(c) for c in unicode.members(ranges)]) for ranges in _INSIDE_WORDS
    )
    is_start = np.zeros(len(points) + 1, bool)
    is_start[offsets] = True
    is_letter = (classes == _LETTER) | (classes == _VOICING)
    ends_letter = is_letter & ~_attached(classes, is_start[:-1])
    is_inside = stops & np.roll(digits, 1) & np.roll(digits, -1)
    is_inside |= apostrophes & np.roll(ends_letter, 1) & np.roll(is_letter, -1)
    is_inside &= ~is_start[:-1] & ~is_start[1:]
    return np.where((classes == _PUNCTUATION) & ~is_inside, np.uint8(_PARTING), classes)


def _attached(classes: np.ndarray, starts_piece: np.ndarray) -> np.ndarray:
    """The voicing marks that belong to a Han character before them."""
    is_mark = (classes == _VOICING) & ~starts_piece
    if is_mark.any():
        bases = np.maximum.accumulate(np.where(is_mark, 0, np.arange(len(classes))))
        is_mark &= classes.take(bases) == _HAN
    return np.asarray(is_mark)


def _segment_starts(classes: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Where a piece starts, and both sides of a space or of a Han character with its marks."""
    starts_piece = np.zeros(len(classes) + 1, bool)
    starts_piece[offsets] = True
    starts_piece = starts_piece[:-1]
    stands_alone, is_mark = classes >= _SPACE, _attached(classes, starts_piece)
    starts = starts_piece | stands_alone
    starts[1:] |= (stands_alone | is_mark)[:-1] & ~is_mark[1:]
    return starts


@dataclass(frozen=True)
class PatternTokenizer(Tokenizer):
    """The leftmost-longest matches of an RE2 pattern.

    The kernel runs the graph's own operator, since no two engines read every pattern alike.
    """

    pattern: str

    def __post_init__(self) -> None:
        _session(self)

    def split(self, pieces: pa.Array) -> Words:
        runs = [
            (len(batch), *_session(self).run(None, as_feeds(batch)))
            for batch in batches(pa.table({"text": pieces}))
        ]
        tokens = pa.concat_arrays([strings(found) for _, found, _ in runs])
        lengths = np.concatenate([np.bincount(rows, minlength=size) for size, _, rows in runs])
        return Words.encode(tokens, offsets_of(lengths))

    def export(self, texts: Var) -> Strings:
        return flatten(matches(texts, self.pattern))


@lru_cache(maxsize=32)
def _session(tokenizer: PatternTokenizer) -> InferenceSession:
    from onnxruntime.capi.onnxruntime_pybind11_state import Fail, RuntimeException

    def compute(columns: dict[str, Var]) -> dict[str, tuple[Var, list[None]]]:
        tokens, rows = tokenizer.export(columns["text"])
        found = ~tokens.equals("").reshape(-1)
        return {"tokens": (tokens.compress(found), [None]), "rows": (rows[found], [None])}

    problem = r"\C, which can cut a character in two"
    if not re.search(r"(?<!\\)(?:\\\\)*\\C", tokenizer.pattern):
        try:
            return open_session(build_model({"text": object}, compute).SerializeToString())
        except (Fail, RuntimeException) as error:
            problem = str(error).rpartition("expression: ")[2].strip()
    raise SchemaError(
        f'The pattern "{tokenizer.pattern}" can\'t be used: {problem}. '
        "Patterns are in RE2 syntax, which has no look-around and no back-references."
    )
