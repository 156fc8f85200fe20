"""A text as a reader sees it: without markup, control codes and invisible characters."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.graph import Var, if_any, op, positions, where
from textop.graph.strings import SEPARATOR, as_one_string, as_rows, join, matches
from textop.strings import markup, unicode
from textop.strings.arrow import buffers, strings

_VANISHING, _BREAKING, _JOINING = (
    "".join(f"{chr(a)}-{chr(b)}" for a, b in ranges).replace("\0", r"\x00")
    for ranges in (unicode.VANISHING, unicode.BREAKING, unicode.JOINING)
)
_BREAK = rf"\x1b\[[0-9;?]*[A-Za-z]|[{_BREAKING}]"  # a terminal's colour code, or one character
_JOINED = f"[{_JOINING}]\ufe0f?[\u200c\u200d]"  # where a joiner is part of the spelling


class _Rewrite(NamedTuple):
    """Each match of `pattern` is replaced. No match starts inside a run of `plain`."""

    pattern: str
    plain: str
    replace: Callable[[str], str]
    export: Callable[[Var], Var]

    def apply(self, text: str) -> str:
        return re.sub(self.pattern, lambda found: self.replace(found[0]), text)

    def apply_var(self, text: Var) -> Var:
        def rewritten() -> Var:
            pieces = matches(text, f"{self.pattern}|{self.plain}|(?s:.)").reshape(-1)
            return join(self.export(pieces).reshape(1, -1))

        return if_any(_holds(text, self.pattern), rewritten, text)


def _visible(piece: str) -> str:
    return piece if re.fullmatch(_JOINED, piece) else " " if re.match(_BREAK, piece) else ""


def _visible_var(pieces: Var) -> Var:
    kept = where(~op.RegexFullMatch(pieces, pattern=f"[{_VANISHING}]"), pieces, "")
    return where(~op.RegexFullMatch(pieces, pattern=_BREAK), kept, " ")


_MARKUP = _Rewrite(f"{markup.TAG}|{markup.ENTITY}", "[^<&]+", markup.as_read, markup.as_read_var)
_INVISIBLE = _Rewrite(
    f"{_JOINED}|{_BREAK}|[{_VANISHING}]",
    f"(?:{_JOINED}|[^{_BREAKING}{_VANISHING}])+",
    _visible,
    _visible_var,
)


@dataclass(frozen=True)
class Cleaning:
    """Only the rows that need it are rewritten, which most don't.

    >>> Cleaning().apply(strings(["<b>hy&shy;draulic</b>", "flow < 5"])).to_pylist()
    [' hydraulic ', 'flow < 5']
    """

    strips_markup: bool = True

    def apply(self, texts: pa.Array) -> pa.Array:
        data, offsets = buffers(texts)
        # Comparing bytes rules most rows out several times faster than a pattern does.
        is_odd = (data.view(np.int8) < 32) | (data == 127) | (data == ord("<")) | (data == ord("&"))
        if not is_odd.any():
            return texts
        is_dirty = np.logical_or.reduceat(np.append(is_odd, False), offsets[:-1])
        is_dirty[is_dirty] = pc.match_substring_regex(texts.filter(is_dirty), self._suspect)
        cleaned = [text.replace(SEPARATOR, " ") for text in texts.filter(is_dirty).to_pylist()]
        for rewrite in self._rewrites:
            cleaned = list(map(rewrite.apply, cleaned))
        return pc.replace_with_mask(texts, is_dirty, strings(cleaned)) if cleaned else texts

    def export(self, texts: Var) -> Var:
        is_dirty = _holds(texts, self._suspect)

        def cleaned() -> Var:
            text = as_one_string(texts[is_dirty])
            for rewrite in self._rewrites:
                text = rewrite.apply_var(text)
            return op.ScatterElements(texts, positions(is_dirty), as_rows(text))

        return if_any(is_dirty, cleaned, texts)

    def origins(self, text: str) -> np.ndarray:
        """For each character of the cleaned text, its start and its end in this one."""
        spans = np.arange(len(text))[:, None] + [0, 1]
        text = text.replace(SEPARATOR, " ")
        for rewrite in self._rewrites:
            copies = np.ones(len(text), int)
            for found in re.finditer(rewrite.pattern, text):
                if (new := rewrite.replace(found[0])) != found[0]:
                    start, end = found.span()
                    copies[start:end], spans[start, 1] = 0, spans[end - 1, 1]
                    copies[start] = len(new)
            spans, text = spans.repeat(copies, axis=0), rewrite.apply(text)
        return spans

    @property
    def _rewrites(self) -> list[_Rewrite]:
        return [_MARKUP, _INVISIBLE] if self.strips_markup else [_INVISIBLE]

    @property
    def _suspect(self) -> str:
        unseen = f"[{_BREAKING}{_VANISHING}{SEPARATOR}]"
        return f"<[A-Za-z/!?]|&[#A-Za-z0-9]+;|{unseen}" if self.strips_markup else unseen


def _holds(texts: Var, pattern: str) -> Var:
    return op.RegexFullMatch(texts, pattern=f"(?s:.*)(?:{pattern})(?s:.*)")
