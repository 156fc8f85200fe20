"""HTML tags and entities. The patterns mean the same to Python and to RE2, and take linear time."""

from html.entities import html5

import numpy as np

from textop.graph import Var, concat, const, if_any, lookup, op, positions, where
from textop.graph.strings import characters, join, replaced

# Without an attribute or a slash, only these make a tag: <name> and <5 psi> are text.
_ELEMENTS = """
    a abbr address article aside b big blockquote body br button caption center cite code col
    colgroup dd del details div dl dt em figcaption figure font footer form h1 h2 h3 h4 h5 h6 head
    header hr html i img input ins kbd label li main mark meta nav o:p ol option p pre q s script
    section select small span strike strong style sub summary sup table tbody td tfoot th thead
    title tr tt u ul wbr
"""
_GAP, _NAME, _INSIDE = r"[ \t\r\n]", "[A-Za-z][A-Za-z0-9:_-]*", r"[^<>\x1f]*"
_IN_WINDOWS = {n: ord(bytes([n]).decode("cp1252", "ignore") or chr(n)) for n in range(128, 160)}


def _any_case(names: str) -> str:
    return "|".join("".join(f"[{c}{c.upper()}]" for c in name) for name in names.split())


_HIDDEN = _any_case("style script")
TAG = (
    rf"<(?:{_HIDDEN}){_INSIDE}>[^<\x1f]*</(?:{_HIDDEN})>"
    rf"|<!--(?:[^<>\x1f]|[^<>\x1f-]>)*-->|<[!?][A-Za-z\[]{_INSIDE}>"
    rf"|<(?:/{_NAME}|{_NAME}{_GAP}*/|{_any_case(_ELEMENTS)}){_GAP}*>"
    rf"|<{_NAME}(?:{_GAP}+{_NAME}){{1,4}}=[^<>=\x1f ]{_INSIDE}>"
)
_NUMBERED = "&#[0-9]{1,7};|&#[xX][0-9a-fA-F]{1,6};"
ENTITY = f"&[A-Za-z][A-Za-z0-9]{{1,31}};|{_NUMBERED}"


def as_read(piece: str) -> str:
    """What a tag or an entity is to a reader."""
    if piece[0] == "<" or piece[1] != "#":
        return " " if piece[0] == "<" else html5.get(piece[1:], piece)
    point = int(piece[3:-1], 16) if piece[2] in "xX" else int(piece[2:-1])
    is_character = 32 <= point <= 0x10FFFF and not 0xD800 <= point <= 0xDFFF
    return chr(_IN_WINDOWS.get(point, point)) if is_character else " "


def as_read_var(pieces: Var) -> Var:
    """The same for each of `pieces`, of which any other stays as it is."""
    named = {f"&{name}": text for name, text in html5.items() if name.endswith(";")}
    read = where(~op.RegexFullMatch(pieces, pattern=TAG), replaced(pieces, named), " ")
    is_numbered = op.RegexFullMatch(pieces, pattern=_NUMBERED)

    def numbered() -> Var:
        found = _characters(_code_points(pieces[is_numbered]))
        return op.ScatterElements(read, positions(is_numbered), found)

    return if_any(is_numbered, numbered, read)


def _code_points(entities: Var) -> Var:
    spelt = "0123456789abcdefABCDEF"
    digits = lookup(characters(entities), list(spelt), [int(digit, 16) for digit in spelt], -1)
    bases = op.RegexFullMatch(entities, pattern="&#[xX].*").astype(int) * 6 + 10
    places = op.CumSum((digits >= 0).astype(int), 1, exclusive=1, reverse=1)
    points = (digits.maximum(0) * op.Pow(bases.reshape(-1, 1), places)).sum(1)
    is_character = (points >= 32) & (points <= 0x10FFFF) & ((points < 0xD800) | (points > 0xDFFF))
    in_windows = lookup(points, list(_IN_WINDOWS), list(_IN_WINDOWS.values()), 0)
    return where(is_character, points.maximum(in_windows), 32)


def _characters(points: Var) -> Var:
    """ONNX has no `chr`, so each is put together from its UTF-8 bytes."""
    sizes = (points.reshape(-1, 1) >= np.array([0, 0x80, 0x800, 0x10000])).astype(int).sum(1)
    leading = points // const([0, 1, 64, 64**2, 64**3]).take(sizes)
    leading += const([0, 0, 0xC0, 0xE0, 0xF0]).take(sizes)
    following = points.reshape(-1, 1) // np.array([64**2, 64, 1]) % 64 + 0x80
    following = where(sizes.reshape(-1, 1) > np.array([3, 2, 1]), following, -1)
    octets = concat([leading.reshape(-1, 1), following], axis=1)
    return join(lookup(octets, range(256), [bytes([octet]) for octet in range(256)], ""))
