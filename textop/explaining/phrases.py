"""The search, within one text, for the words and phrases that matter.

It is a generator that asks for cuts and is sent their shifts, so that the questions of many rows
can be answered by one run of the model.
"""

from collections.abc import Generator, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from textop.explaining.passages import Cut, Passage, Span

Shifts: TypeAlias = dict[Cut, float]
PhraseSearch: TypeAlias = Generator[list[Cut], list[float], Shifts]

_ROUNDS = 3  # each can add a word to a phrase, or join two phrases
_BRIDGE = 2  # idle words that may stand inside a phrase, as in "out of order"
_IDLE = 0.25  # of a neighbour's pull
_ALIKE = 0.5  # of a neighbour's pull, the least that joins it without acting together
_NEEDED = 0.5  # of a phrase's shift, the least that is lost with either part
_SHARED = 0.25  # of a phrase's shift, the least that must need both of its parts
_KEPT = 0.8  # of a part's shift, the least that a phrase must have to take its place


class Join(NamedTuple):
    """Two neighbours, only in the places where they stand together."""

    left: Cut
    right: Cut
    whole: Cut


def search(passage: Passage, words: list[Cut], leaders: int, most_joins: int) -> PhraseSearch:
    """The shift of each word, once the `leaders` strongest have grown into phrases."""
    known: Shifts = {}

    def measure(cuts: Iterable[Cut]) -> Generator[list[Cut], list[float], None]:
        if new := [cut for cut in dict.fromkeys(cuts) if cut not in known]:
            known.update(zip(new, (yield new), strict=True))

    yield from measure(words)
    parts, tried = words, set[Join]()
    for _ in range(_ROUNDS):
        stakes = dict(_joins(passage, {part: known[part] for part in parts}, leaders))
        joins = [join for join in stakes if join not in tried]
        joins = joins[: most_joins - len(tried)]
        tried.update(joins)
        yield from measure(join.whole for join in joins)
        joins = [join for join in joins if abs(known[join.whole]) >= _KEPT * stakes[join]]
        yield from measure(cut for join in joins for cut in join)
        phrases = [join.whole for join in joins if _is_phrase(passage, join, known)]
        if not phrases:
            break
        parts = _merged(sorted(phrases, key=lambda cut: -abs(known[cut])), parts)
        yield from measure(parts)
    return {part: known[part] for part in parts}


def _joins(passage: Passage, shifts: Shifts, leaders: int) -> Iterator[tuple[Join, float]]:
    """Each leader with its usual neighbour on either side, if that pulls the same way.

    With each join comes the size of the larger shift, of the two parts in all of their places.
    """
    owners = {at: (part, span) for part in shifts for span in part for at in range(*span)}

    def neighbour(span: Span, step: int, pull: float) -> tuple[Cut, Span] | None:
        at = span[1] - 1 if step > 0 else span[0]
        for _ in range(_BRIDGE + 1):
            if not passage.runs_on(min(at, at + step)):
                break
            at += step
            if at in owners and abs(ratio := _pull(owners[at][0], shifts) / pull) >= _IDLE:
                return owners[at] if ratio > 0 else None
        return None

    for part in sorted(filter(shifts.get, shifts), key=lambda cut: -abs(shifts[cut]))[:leaders]:
        for step in (1, -1):
            # A cut is as long as its word is frequent, so it is known by its first place.
            beside: dict[Span, list[list[Span]]] = {}
            for own in part:
                if (other := neighbour(own, step, _pull(part, shifts))) and other[0] is not part:
                    beside.setdefault(other[0][0], []).append(sorted([own, other[1]]))
            if beside:
                usual, places = max(beside.items(), key=lambda item: len(item[1]))
                left, right = zip(*places, strict=True)
                stake = max(abs(shifts[part]), abs(shifts[owners[usual[0]][0]]))
                yield Join(left, right, tuple((a[0], b[1]) for a, b in places)), stake


def _is_phrase(passage: Passage, join: Join, shifts: Shifts) -> bool:
    """Whether the parts act together, or one carries on what the other began."""
    left, right = (shifts[cut] / shifts[join.whole] for cut in join[:2])
    if min(left, right) <= 0:
        return False
    if left + right - 1 >= _SHARED and min(left, right) >= _NEEDED:
        return True  # what is lost with either of them is lost only once
    # Pulling alike is enough where weights add up within one expression: a model knows a long
    # phrase by overlapping n-grams, and a word of a script without spaces by its characters.
    lengthens = max(map(_length, join[:2])) > 1
    touch = passage.ends[join.left[0][1] - 1] == passage.starts[join.right[0][0]]
    weaker, stronger = sorted(abs(_pull(cut, shifts)) for cut in join[:2])
    return (lengthens or touch) and weaker >= _ALIKE * stronger


def _pull(cut: Cut, shifts: Shifts) -> float:
    """The shift for each token, so that a phrase doesn't dwarf its next word as it grows."""
    return shifts[cut] / _length(cut)


def _length(cut: Cut) -> int:
    return cut[0][1] - cut[0][0]


def _merged(phrases: list[Cut], parts: list[Cut]) -> list[Cut]:
    """The phrases that don't overlap an earlier one, and what they leave of the parts."""
    chosen, taken = [], set[int]()
    for phrase in phrases:
        tokens = {at for span in phrase for at in range(*span)}
        if taken.isdisjoint(tokens):
            chosen.append(phrase)
            taken |= tokens
    rest = (tuple(span for span in part if span[0] not in taken) for part in parts)
    return [*chosen, *filter(None, rest)]
