"""The bytes of a table file, in a form that can be read more than once."""

import codecs
import io
import os
import shutil
import sys
import tempfile
import weakref
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Self

import pyarrow as pa

from textop.common.outputs import printable
from textop.errors import DataError, TextopError

_CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}


class File:
    """A file on disk, and the name that the user knows it by."""

    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path, name
        self.suffix = Path(name).suffix.lower()

    @classmethod
    def locate(cls, given: str) -> Self:
        """The file or folder itself, or a temporary copy of a pipe or of an archive's contents."""
        path, suffix = Path(given), Path(given).suffix.lower()
        if given == "-":
            return cls._copy_of(sys.stdin.buffer, "standard input")
        if suffix in _CODECS:
            with pa.input_stream(path, _CODECS[suffix]) as contents:
                return cls._copy_of(contents, str(path.with_suffix("")))
        if suffix == ".zip":
            with reading(given, Exception), zipfile.ZipFile(path) as archive:
                names = [n for n in archive.namelist() if n[-1] != "/" and Path(n).name[0] != "."]
                if len(names) != 1:
                    raise DataError(f"{given} holds {len(names)} files. Unpack it, and name one.")
                return cls._copy_of(archive.open(names[0]), printable(f"{given}/{names[0]}"))
        if path.is_file() or path.is_dir():
            return cls(path.absolute(), given)
        with path.open("rb") as pipe:
            return cls._copy_of(pipe, given)

    @classmethod
    def _copy_of(cls, stream: IO[bytes], name: str) -> Self:
        """It lasts as long as the object does."""
        descriptor, path = tempfile.mkstemp(prefix="textop-")
        file = cls(Path(path), name)
        weakref.finalize(file, file.path.unlink, missing_ok=True)
        with os.fdopen(descriptor, "wb") as copy:
            shutil.copyfileobj(stream, copy)
        return file

    def head(self, size: int) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(size)

    def encoding(self) -> str:
        """chardet looks only at the start of what it is given, so plain ASCII is passed over."""
        import chardet

        with self.path.open("rb") as stream:
            blocks = () if b"\0" in self.head(16) else iter(partial(stream.read, 2**18), b"")
            block = next((block for block in blocks if not block.isascii()), b"")
            first = len(block) - len(block.lstrip(bytes(range(128))))
            sample = block[first - first % 1024 :] + stream.read(200_000)
        return chardet.detect(sample, prefer_superset=True)["encoding"] or "utf-8"

    @contextmanager
    def in_utf8(self, encoding: str) -> Iterator[IO[bytes]]:
        """The contents, past any byte-order mark."""
        try:
            with reading(self.name), pa.OSFile(os.fsencode(self.path)) as raw:
                recoded = pa.transcoding_input_stream(raw, encoding, "utf-8")
                stream = io.BufferedReader(recoded)
                stream.read(3 * stream.peek(3).startswith(codecs.BOM_UTF8))
                yield stream
        except UnicodeError:
            problem = f"is not all text in {encoding}. If it is a table, set --encoding."
            raise DataError(f"{self.name} {problem}") from None

    @contextmanager
    def text(self, encoding: str) -> Iterator[IO[str]]:
        with self.in_utf8(encoding) as stream:
            yield io.TextIOWrapper(stream, "utf-8", newline="")


def encoding_name(encoding: str) -> str:
    return encoding.upper().removesuffix("-SIG") if encoding[:3].lower() == "utf" else encoding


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
