"""String operations in the graph. None of them reads the machine's locale or Unicode tables."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from textop.graph.arrays import arange, concat, lookup, tally, where, zeros
from textop.graph.building import branch, repeat_while
from textop.graph.variables import Var, const, node, nodes, op

SEPARATOR = "\x1f"
"""Marks the end of a row in joined text. It is whitespace, so no word holds it."""


class Strings(NamedTuple):
    """Pieces of text in reading order, and the row of each. `values` may still be a matrix."""

    values: Var
    rows: Var


def character_class(ranges: Iterable[tuple[int, int]]) -> str:
    """The inside of an RE2 `[...]`. Explicit, since engines disagree on `\\s` and `\\p{P}`."""
    return "".join(rf"\x{{{a:X}}}" + (rf"-\x{{{b:X}}}" if b > a else "") for a, b in ranges)


def as_ranges(characters: Iterable[str]) -> list[tuple[int, int]]:
    points = np.unique([ord(character) for character in characters])
    runs = np.split(points, np.flatnonzero(np.diff(points) > 1) + 1)
    return [(int(run[0]), int(run[-1])) for run in runs if len(run)]


def holds_any(strings: Var, characters: Iterable[str]) -> Var:
    wanted = character_class(as_ranges(characters))
    return op.RegexFullMatch(strings, pattern=f"(?s).*[{wanted}].*")


def matches(strings: Var, pattern: str) -> Var:
    """The leftmost-longest matches in each string, as a matrix padded with ""."""
    return _tokenizer(strings, tokenexp=pattern)


def characters(strings: Var) -> Var:
    """The characters of each string, as a matrix padded with ""."""
    return _tokenizer(strings, separators=[""])


def _tokenizer(strings: Var, **how: str | list[str]) -> Var:
    return node(
        "Tokenizer", strings, domain="com.microsoft", mark=0, mincharnum=1, pad_value="", **how
    )


def flatten(matrix: Var) -> Strings:
    """The cells of a padded matrix, padding included."""
    cells = arange(op.Size(matrix))
    return Strings(matrix, cells // matrix.length(1).maximum(1))


def join(matrix: Var) -> Var:
    """Each row of a matrix as one string, by joining neighbours until one column is left."""
    powers = const(2 ** np.arange(40))
    missing = powers[powers >= matrix.length(1)][:1] - matrix.length(1)
    padded = concat([matrix, op.Expand(const(""), concat([matrix.length(), missing]))], axis=1)
    (joined,) = repeat_while(
        lambda parts: parts.length(1) > 1,
        lambda parts: [op.StringConcat(parts[:, ::2], parts[:, 1::2])],
        padded,
    )
    return joined.reshape(-1)


def translate(strings: Var, table: Mapping[str, str]) -> Var:
    """`str.translate`, for short strings: it pads to the longest."""
    return join(replaced(characters(strings), table))


def replaced(strings: Var, table: Mapping[str, str]) -> Var:
    """`table.get(string, string)` for each."""
    unchanged = SEPARATOR * 2
    found = lookup(strings, list(table), list(table.values()), unchanged)
    return op.Where(found.equals(unchanged), strings, found)


def at_most(strings: Var, length: int, otherwise: str = "") -> Var:
    """The strings, with `otherwise` for each that has more than `length` characters."""
    return where(op.RegexFullMatch(strings, pattern=f"(?s).{{0,{length}}}"), strings, otherwise)


def as_one_string(strings: Var) -> Var:
    """Each string and then a SEPARATOR, as a vector of one. Their own separators become spaces."""
    segments, counts = _segments(strings)
    places = arange(segments.length(1)) + 1
    ends = where(places < counts.reshape(-1, 1), const(" "), "")
    rows = join(op.StringConcat(segments, ends))
    return join(op.StringConcat(rows, SEPARATOR).reshape(1, -1))


def as_rows(text: Var) -> Var:
    """The strings that `as_one_string` joined."""
    return _segments(text)[0].reshape(-1)[:-1]


def split_rows(strings: Var, split: Callable[[Var], Var]) -> Strings:
    """The pieces of each string, in memory that grows with the text and not with its padding.

    `split` gives a padded matrix in which each SEPARATOR is a piece of its own. The result
    holds those, and may hold "".
    """

    def several_rows() -> Strings:
        # Cutting rows at their own separators first keeps them from passing for a row's end.
        segments, _ = _segments(strings)
        text = join(op.StringConcat(segments.reshape(1, -1), SEPARATOR))
        pieces = split(text)
        segment = pieces.equals(SEPARATOR).astype(int).reshape(-1).cumsum(exclusive=True)
        return Strings(pieces, segment // segments.length(1).maximum(1))

    def one_row() -> Strings:
        pieces = split(strings)
        return Strings(pieces, zeros(pieces.length(1), np.int64))

    return Strings(*branch(strings.length() > 1, several_rows, one_row))


def lengths(strings: Var) -> Var:
    """The number of characters in each string."""
    letters = split_rows(strings, characters)
    ordinary = lookup(letters.values, ["", SEPARATOR], [0, 0], 1).reshape(-1).astype(bool)
    _, segment_counts = _segments(strings)
    return tally(letters.rows[ordinary], strings.length()) + (segment_counts - 1).maximum(0)


def _segments(strings: Var) -> list[Var]:
    return nodes("StringSplit", strings, dtypes=[object, np.int64], delimiter=SEPARATOR)
