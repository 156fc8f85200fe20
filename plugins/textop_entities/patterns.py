"""Things known by their shape: money, quantities, dates, part numbers, e-mail addresses, URLs."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from textop.plugin import PatternTokenizer, Text, TextVar, Var, graph, op

_GAP = "[ \u00a0\u202f]?"
_NUMBER = r"\d+(?:[.,]\d+)*"
_SIGN = "[$£€¥₹₩₽]"
_CODE = "(?:USD|EUR|GBP|AUD|CAD|NZD|CHF|JPY|CNY|INR)"
_UNIT = (
    "[mck]?m[23]?|[mk]?g|m?l|ft|yds?|oz|lbs?|gal|psi|[km]?pa|bar|nm|[km]?v|[km]w|kwh|mah?|[kmg]?hz"
    "|rpm|mph|kph|km/h|hp|cc|[kmgt]b|ms|secs?|mins?|hrs?|kms|sqm|sq[. ]{0,2}(?:ft|m)|percent"
    "|(?:square |cubic )?(?:(?:milli|centi|kilo)?met(?:re|er)s?|feet|foot|inch(?:es)?|yards?)"
    "|lit(?:re|er)s?|(?:mile|gram|kilo|kilogram|pound|ounce|ton|tonne|gallon|volt|amp|watt|degree"
    "|second|minute|hour|day|week|month|year)s?"
)
# "May" needs its capital, since "2 may be broken" holds no date.
_MONTH = (
    "(?:May|MAY|(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?))"
)
_DAY, _YEAR = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:19|20)\d\d"
_NTH = rf"{_DAY}(?i:st|nd|rd|th)?"

BUILT_IN = {
    "email": r"\w[\w.%+-]{0,63}@[A-Za-z\d-]+(?:\.[A-Za-z\d-]+)*\.[A-Za-z]{2,}",
    "url": r"\b(?i:https?://|ftp://|www\.)[\w~/?#@!$&*+,;=%.:-]*[\w/]",
    "money": (
        rf"(?:{_SIGN}|\b{_CODE}){_GAP}{_NUMBER}(?:[kKmM]\b)?"
        rf"|\b{_NUMBER}{_GAP}(?:{_SIGN}|{_CODE}\b|(?i:dollar|euro|cent)s?\b)"
    ),
    "date": (
        rf"\b(?:{_YEAR}[-/.]{_DAY}[-/.]{_DAY}(?:T\d\d)?|{_DAY}[-/.]{_DAY}[-/.]{_YEAR}"
        rf"|{_DAY}[-/]{_DAY}[-/]\d\d|{_NTH}(?: of |[ -])?{_MONTH}(?:,? {_YEAR}|-?(?:{_YEAR}|\d\d))?"
        rf"|{_MONTH}\.? (?:{_NTH}(?:,? {_YEAR})?|{_YEAR}))\b"
    ),
    "quantity": rf"\b{_NUMBER}(?:{_GAP}(?:%|°[CF]?|[mc]?m[²³])|(?:{_GAP}|-)(?i:{_UNIT})\b|[AW]\b)",
    "partNumber": (
        r"\b(?:[A-Z]+-?\d\d|[A-Z]+\d[A-Z-]+\d|\d+[A-Z]+\d*-?\d\d|\d+-[A-Z]+\d)[A-Z\d]*(?:-[A-Z\d]+)*\b"
    ),
}
"""Where two of them match the very same text, the earlier one wins."""


@dataclass(frozen=True)
class PatternFinder:
    """Patterns that share one pass over the text as written, so that matches never overlap."""

    patterns: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.patterns)

    def find(self, text: Text) -> tuple[np.ndarray, np.ndarray]:
        """The row and the pattern of each match."""
        matches = self._tokenizer.split(text.strings)
        which = np.full(len(matches.names), len(self) - 1)
        for at in reversed(range(len(self) - 1)):
            is_it = pc.match_substring_regex(matches.names, f"^(?:{self.patterns[at]})$")
            which[np.asarray(is_it)] = at
        return matches.rows, which.take(matches.ids)

    def export(self, text: TextVar) -> tuple[Var, Var]:
        padded, rows = self._tokenizer.export(text.strings)
        is_match = ~padded.equals("").reshape(-1)
        matches = padded.compress(is_match)
        which = graph.full(matches.length(), len(self) - 1, np.int64)
        for at in reversed(range(len(self) - 1)):
            which = graph.where(~op.RegexFullMatch(matches, pattern=self.patterns[at]), which, at)
        return rows[is_match], which

    @property
    def _tokenizer(self) -> PatternTokenizer:
        return PatternTokenizer("|".join(self.patterns))
