"""Output that does no harm: files are written whole or not at all, and text stays text."""

import errno
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from textop.errors import TextopError

# Control codes other than tabs and line ends, overrides of text direction, and lone surrogates.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff](?<!\r(?=\n))"
)

_MARKS = {".onnx": b"textop", ".html": b"<!doctype html>"}  # near the start of textop's own files
_FIXES = {
    errno.ENOSPC: "Free some space, or write to another disk.",
    errno.ENOENT: "Create the folder first.",
}


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` if the block ends without error."""
    with _drafting(path) as (draft, target):
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)


def check_writable(path: str | os.PathLike[str], suffix: str) -> None:
    """Raise now what saving a model or a report would raise after long work."""
    with suppress(OSError):
        if Path(path).suffix.lower() != suffix and Path(path).is_file():
            with Path(path).open("rb") as existing:
                head = existing.read(64)
            if head and _MARKS[suffix] not in head:
                raise TextopError(
                    f"{path} is another kind of file, perhaps an input. Use a name that ends "
                    f"in {suffix}."
                )
    with _drafting(path):
        pass


@contextmanager
def _drafting(path: str | os.PathLike[str]) -> Iterator[tuple[Path, Path]]:
    target = Path(os.path.realpath(path))
    # The suffix stays because some writers choose a format by it.
    draft = target.with_name(f".textop-{secrets.token_hex(6)}{Path(path).suffix}")
    try:
        if target.exists() and not target.is_file():
            raise TextopError(f"Can't write {path}: it is a folder or a device. Name a file.")
        draft.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, draft)
        yield draft, target
    except OSError as error:
        raise cant_write(path, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def cant_write(place: object, error: OSError) -> TextopError:
    cause = os.strerror(error.errno) if error.errno else str(error)
    fix = _FIXES.get(error.errno or 0, "Choose another place.")
    return TextopError(f"Can't write {place}: {cause}. {fix}")


def refuse_overwrite(output: str | os.PathLike[str] | None, *inputs: object) -> None:
    """Raise if writing `output` would change an input. Inputs that are not paths are ignored."""
    if output is None:
        return
    target = Path(os.path.realpath(output))
    for given in inputs:
        if not isinstance(given, str | os.PathLike):
            continue
        with suppress(OSError):
            if target.samefile("/dev/stdin" if given == "-" else given):
                raise TextopError(f"{output} is also an input. Choose another name for the output.")
        if target.suffix == ".parquet" and Path(os.path.realpath(given)) in target.parents:
            raise TextopError(
                f"{output} would become part of the input folder {given}. Write it elsewhere."
            )


def printable(text: str) -> str:
    r"""`text` with whatever a terminal would obey spelt out, as in `\x1b`."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
