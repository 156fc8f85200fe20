"""What textop raises and says when something is the user's to fix."""

import difflib
import numbers
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class TextopError(ValueError):
    """A mistake in the input. The message names the cause and the fix."""


class SchemaError(TextopError):
    """A schema or a setting is wrong."""


class DataError(TextopError):
    """A table can't be read, or doesn't fit its schema or the task."""

    def __init__(self, message: str, *, field: str | None = None, row: int | None = None) -> None:
        super().__init__(message)
        self.field = field
        self.row = row  # Counted from 1, as in the message.


class ModelFileError(TextopError):
    """A file isn't a model that this version of textop can run."""


class PluginError(TextopError):
    """A plugin is broken, or clashes with another."""


class ExportError(TextopError):
    """The ONNX graph doesn't compute what was fitted, so it is not saved."""


class MissingExtraError(TextopError, ImportError):
    """An optional package is not installed."""


class TextopWarning(UserWarning):
    """The work went on, but not quite as asked."""


def note(message: str) -> None:
    """Tell the user something: a warning in Python, a line on the command line."""
    warnings.warn(message, TextopWarning, stacklevel=2)


@contextmanager
def needing_extra(extra: str, purpose: str) -> Iterator[None]:
    """Around the imports of optional packages: say how to install one that is missing."""
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(
            f'{purpose} needs the extra "{extra}" ({error}). Run: pip install "textop[{extra}]"'
        ) from None


def check_whole(name: str, value: object, least: int, most: float = float("inf")) -> int:
    """A keyword's value, which must be a whole number in a range."""
    if isinstance(value, numbers.Integral) and least <= int(value) <= most:
        return int(value)
    allowed = f"of at least {least:,}" if most == float("inf") else f"from {least:,} to {most:,}"
    raise SchemaError(f"{name} must be a whole number {allowed}, not {value!r}.")


def suggest(name: str, known: Iterable[str]) -> str:
    """The sentence that follows "unknown name": the nearest known name, or else the choices."""
    by_case = {choice.lower(): choice for choice in known}
    if nearest := difflib.get_close_matches(name[:100].lower(), by_case, n=1):
        return f'Did you mean "{by_case[nearest[0]]}"?'
    choices = list(by_case.values())
    return f"Choose from: {', '.join(choices[:30])}{', ...' if choices[30:] else '.'}"
