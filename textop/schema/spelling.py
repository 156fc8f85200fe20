"""One spelling for each value and name, whether it comes from a schema, a file or memory."""

import datetime
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

from textop.errors import SchemaError

_SPREADSHEET_ERRORS = """
    #n/a #div/0! #value! #ref! #name? #num! #null! #spill! #calc! #error! err:502 err:504
    #nv #wert! #bezug! #zahl! #valeur! #nom? #nombre! #n/d #¡valor! #¡div/0! #¡ref!
"""
MISSING_WORDS = {
    *("", "-", "--", "–", "—", ".", "?", "na", "n/a", "n.a.", "<na>", "nan", "nat", "none", "null"),
    *("\\n", "unknown", "missing", "not available", *_SPREADSHEET_ERRORS.split()),
}
"""In lower case. In a text they stay words."""

_WHOLE_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]*))\.0+")


def spell(value: object) -> str:
    """A value of any type as text."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return f"{value:f}" if isinstance(value, Decimal) else str(value)


def spell_category(value: object) -> str:
    """A category's usual spelling: trimmed, "1" for 1.0 and "true" for TRUE."""
    text = unicodedata.normalize("NFC", spell(value).strip())
    if text.lower() in ("true", "false"):
        return text.lower()
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


def as_names(given: str | Iterable[str] | None) -> list[str]:
    """An option that takes one field, several or none."""
    return [] if given is None else [given] if isinstance(given, str) else list(given)


def comparable(name: str) -> str:
    """A field's name without the case and spacing that a header may differ in."""
    if not isinstance(name, str):
        raise SchemaError(f"A field is named by a string, not by this {type(name).__name__}.")
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
