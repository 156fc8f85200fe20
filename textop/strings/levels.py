"""The distinct values of a category or a class, however each is typed."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.graph import Var, if_any, lookup, op, positions, where
from textop.graph.strings import at_most, character_class, join, matches, translate
from textop.schema.spelling import MISSING_WORDS, spell_category
from textop.strings import unicode
from textop.strings.folding import Folding

UNKNOWN = -1
MAX_LENGTH = 256  # a longer value matches only as it is written, which bounds the graph's padding

_MAY_BE_VALUES = ("none", "na", "-", "unknown")  # as in "no damage", "North America" or "minus"
_NUMBER, _GROUPED = r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)", r"[+-]?[1-9][0-9]{0,2}(?:,[0-9]{3})+"
_SIGNIFICANT = r"-|(?:[1-9][0-9]*)?\.[0-9]*[1-9]|[1-9][0-9]*"
_SPACE = character_class(unicode.WHITESPACE)


@dataclass(frozen=True)
class Levels:
    """A value is found by its spelling, else by its folded spelling, else as a number.

    >>> levels = Levels.learn({"North Yard": 5, "north  yard.": 1, "007": 2})
    >>> levels.names, [levels.find(value) for value in ("NORTH YARD", "7.0", "Dock")]
    (['007', 'North Yard'], [1, 0, -1])
    """

    names: list[str]
    """Each level's commonest spelling; "" for missing."""
    spellings: dict[str, int]

    @classmethod
    def learn(cls, counts: Mapping[str, int], listed: Sequence[str] = ()) -> Levels:
        """The listed values as they are, and then the others of the counted ones, sorted."""
        given = cls(list(listed), {name: at for at, name in enumerate(listed)})
        usual = {spelling: spell_category(spelling) for spelling in counts}
        totals = Counter[str]()
        for spelling, count in counts.items():
            totals[usual[spelling]] += count
        shown, by_key = {}, dict[str, str]()
        for value in sorted(totals, key=lambda value: (-totals[value], value)):
            if listed and (at := given.find(value)) != UNKNOWN:
                shown[value] = listed[at]
            elif is_missing(value) and _folded(value) not in _MAY_BE_VALUES:
                shown[value] = ""
            else:
                shown[value] = by_key.setdefault(_folded(value), value)
        names = list(dict.fromkeys([*listed, *sorted(shown.values())]))
        places = {name: at for at, name in enumerate(names)}
        return cls(names, {s: places[shown[usual[s]]] for s in sorted(counts)} | places)

    @classmethod
    def of_labels(cls, counts: Mapping[str, int], listed: Sequence[str] = ()) -> Levels:
        """A word such as "none" is the absence of a label, unless it is listed."""
        return cls.learn({label: n for label, n in counts.items() if not is_missing(label)}, listed)

    def find(self, value: str) -> int:
        if value in self.spellings or len(value) > MAX_LENGTH:
            return self.spellings.get(value, UNKNOWN)
        return next((t[key] for rule, t in self._tables if (key := rule.key(value)) in t), UNKNOWN)

    def codes(self, column: pa.ChunkedArray) -> np.ndarray:
        """Each row's level, or UNKNOWN."""
        distinct = pc.unique(column)
        found = [self.find(value or "") for value in distinct.to_pylist()]
        return np.array(found, np.int32)[np.asarray(pc.index_in(column, distinct))]

    def export(self, column: Var) -> Var:
        codes = lookup(column, list(self.spellings), list(self.spellings.values()), UNKNOWN)
        is_missed = codes < 0

        def respelt() -> Var:
            # An overlong value stands in as a character that no value is matched by.
            values, found = at_most(column[is_missed], MAX_LENGTH, "\uffff"), None
            folded = _folded_var(values, (key for _, table in self._tables for key in table))
            for rule, table in self._tables:
                own = lookup(rule.export(values, folded), list(table), [*table.values()], UNKNOWN)
                found = own if found is None else where(found >= 0, found, own)
            return op.ScatterElements(codes, positions(is_missed), found)

        return if_any(is_missed, respelt, codes)

    @cached_property
    def _tables(self) -> list[tuple[_Rule, dict[str, int]]]:
        """For each rule, the keys that lead to exactly one level."""
        tables = {}
        for rule in (_TRIMMED, _FOLDED, _AS_NUMBER):
            levels = defaultdict(set)
            for spelling, at in self.spellings.items():
                levels[rule.key(spelling)].add(at)
            tables[rule] = {key: min(own) for key, own in levels.items() if len(own) == 1}
            tables[rule].pop("" if rule is _AS_NUMBER else "\uffff", None)
            if rule is _FOLDED and all(len(own) == 1 for own in levels.values()):
                del tables[_TRIMMED]  # which only tells apart values that fold alike
        # pandas reads "NA" as missing, and a person types it for missing.
        for at in [at for at, name in enumerate(self.names) if is_missing(name)][:1]:
            tables[_FOLDED] = dict.fromkeys(_missing_keys(), at) | tables[_FOLDED]
        return [(rule, table) for rule, table in tables.items() if table or rule is _FOLDED]


def value_counts(column: pa.ChunkedArray) -> Counter[str]:
    """With "" for missing."""
    values, counts = column.fill_null("").value_counts().flatten()
    return Counter(dict(zip(values.to_pylist(), counts.to_pylist(), strict=True)))


def is_missing(value: str) -> bool:
    return _folded(value) in _missing_keys()


@cache
def _missing_keys() -> dict[str, None]:
    return dict.fromkeys(sorted(map(_folded, MISSING_WORDS)))


@cache
def _folds() -> dict[int, str]:
    """As for words; but STRASSE is Straße, and spaces and invisible characters don't count."""
    table = Folding().table() | {"µ": "μ", "ſ": "s"}
    blanks = unicode.members([*unicode.WHITESPACE, *unicode.VANISHING, *unicode.BREAKING])
    table |= {"ß": "ss", "ẞ": "ss", "ı": "i"} | dict.fromkeys(blanks, "")
    return str.maketrans(table)


def _folded(value: str) -> str:
    return value.translate(_folds()).rstrip(".")


def _folded_var(values: Var, keys: Iterable[str]) -> Var:
    """A character that folds to one outside the keys can match nothing, so it is left alone."""
    alphabet = {*"+-.,0123456789", *"".join(keys)}
    table = {chr(old): new for old, new in _folds().items() if alphabet.issuperset(new)}
    return join(matches(translate(values, table), r"(?s).*[^.]"))


def _as_number(value: str) -> str:
    """The digits that count, after a #; or "" if it is no number."""
    if not re.fullmatch(_NUMBER, value := _folded(value)) and not re.fullmatch(_GROUPED, value):
        return ""
    plain = value.replace(",", "" if re.fullmatch(_GROUPED, value) else ".")
    return "#" + "".join(re.findall(_SIGNIFICANT, plain))


def _as_number_var(_: Var, folded: Var) -> Var:
    is_grouped = op.RegexFullMatch(folded, pattern=_GROUPED)
    plain = where(is_grouped, translate(folded, {",": ""}), translate(folded, {",": "."}))
    digits = op.StringConcat("#", join(matches(plain, _SIGNIFICANT)))
    return where(is_grouped | op.RegexFullMatch(folded, pattern=_NUMBER), digits, "")


class _Rule(NamedTuple):
    key: Callable[[str], str]
    export: Callable[[Var, Var], Var]
    """From the values, and from the same folded."""


_TRIMMED = _Rule(str.strip, lambda s, _: join(matches(s, f"(?s)[^{_SPACE}](?:.*[^{_SPACE}])?")))
_FOLDED = _Rule(_folded, lambda _, folded: folded)
_AS_NUMBER = _Rule(_as_number, _as_number_var)
