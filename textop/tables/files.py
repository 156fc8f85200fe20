"""The bytes of a table file, in a form that can be read more than once."""

import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Self

import pyarrow as pa

from textop.errors import DataError, TextopError
from textop.outputs import printable

_COMPRESSED = (".gz", ".bz2", ".zst")


class File:
    """A file on disk, and the name that the user knows it by."""

    def __init__(self, path: Path, name: str) -> None:
        self.path = path
        self.name = name

    @classmethod
    def locate(cls, given: str) -> Self:
        """The file itself, or a temporary copy of a pipe or of a compressed file's contents."""
        path = Path(given)
        if given == "-":
            return cls.copy_of(sys.stdin.buffer, "standard input")
        if path.suffix.lower() in _COMPRESSED:
            with pa.input_stream(path) as contents:
                return cls.copy_of(contents, str(path.with_suffix("")))
        if path.is_file():
            return cls(path.absolute(), given)
        with path.open("rb") as pipe:
            return cls.copy_of(pipe, given)

    @classmethod
    def copy_of(cls, stream: IO[bytes], name: str) -> Self:
        file = cls.temporary(name)
        with file.path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        return file

    @classmethod
    def temporary(cls, name: str) -> Self:
        """An empty file that lasts as long as this object."""
        descriptor, path = tempfile.mkstemp(prefix="textop-")
        os.close(descriptor)
        file = cls(Path(path), name)
        weakref.finalize(file, file.path.unlink, missing_ok=True)
        return file

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def head(self, size: int) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(size)


@contextmanager
def reading(name: str, *damage: type[BaseException]) -> Iterator[None]:
    """Report the system's errors, and those by which a library means `damage`, as DataError."""
    caught: tuple[type[BaseException], ...] = (OSError, *damage)
    try:
        yield
    except TextopError:
        raise
    except caught as error:
        if number := getattr(error, "errno", None):
            raise DataError(f"Can't read {name}: {os.strerror(number)}.") from None
        cause = printable(str(error)[:200].strip().rstrip("."))
        raise DataError(f"Can't read {name}: {cause}. Save or export it again.") from None
