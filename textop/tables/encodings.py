"""Text files in any encoding, as UTF-8."""

import codecs
import re
import shutil

from textop.errors import DataError
from textop.tables.files import File

_NAMES = {
    "cp1252": "Windows-1252",
    "cp1251": "Windows-1251",
    "cp932": "Shift JIS",
    "gb18030": "GB 18030",
    "utf_16": "UTF-16",
    "utf_16_le": "UTF-16",
    "utf_16_be": "UTF-16",
    "utf_32": "UTF-32",
}
_OTHER_SCRIPTS = [
    "cp1251",
    "cp932",
    "gb18030",
    "euc_kr",
    "big5",
    "cp1253",
    "cp1255",
    "cp1256",
]
_BYTE_ORDER_MARKS = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf_32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf_16",
}
_BLOCK = 2**20
# What Windows-1252 and Shift JIS make of other code pages: runs of accents, or only narrow kana.
_NONSENSE = re.compile(r"[À-ÿ]{5}|\A[\x00-\x7f]*+[\uff61-\uff9f][\x00-\x7f\uff61-\uff9f]*+\Z")


def as_utf8(file: File, encoding: str | None) -> tuple[File, str]:
    """The file or a recoded copy of it, and the name of the encoding that it had."""
    marked = (name for marks, name in _BYTE_ORDER_MARKS.items() if file.head(4).startswith(marks))
    encoding = encoding or next(marked, None)
    if encoding is None:
        sample = _first_foreign_block(file)
        if sample is None:
            return file, "UTF-8"
        encoding = _guess(sample, file.name)
    copy, name = File.temporary(file.name), _NAMES.get(encoding, encoding)
    try:
        with (
            file.path.open(encoding=encoding, newline="") as original,
            copy.path.open("w", encoding="utf-8", newline="") as recoded,
        ):
            shutil.copyfileobj(original, recoded)
    except LookupError:
        raise DataError(f'There is no encoding "{encoding}". Try utf-8 or cp1252.') from None
    except UnicodeError:
        raise DataError(
            f"{file.name} is not text in {name}. If it is a table, set --encoding."
        ) from None
    return copy, name


def _first_foreign_block(file: File) -> bytes | None:
    """Bytes that are not UTF-8. They may come after any number of plain lines."""
    if b"\0" in file.head(16):
        return file.head(_BLOCK)
    decoder = codecs.getincrementaldecoder("utf-8")()
    lines, has_utf8 = 1, False
    with file.path.open("rb") as stream:
        try:
            while block := stream.read(_BLOCK):
                has_utf8 |= not decoder.decode(block).isascii()
                lines += block.count(b"\n")
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            if has_utf8 or _is_mostly_utf8(error.object):
                lines += error.object.count(b"\n", 0, error.start)
                raise DataError(
                    f"{file.name} is in UTF-8, but line {lines:,} is not. "
                    "Correct that line, or set --encoding."
                ) from None
            return error.object + stream.readline(_BLOCK)
    return None


def _is_mostly_utf8(sample: bytes) -> bool:
    foreign = re.sub(r"[\x00-\x7f]+", "", sample.decode(errors="replace"))
    return 2 * foreign.count("\ufffd") <= len(foreign)


def _has_foreign_words(sample: bytes) -> bool:
    """Outside ASCII, Western text has a letter here and there, not runs of them."""
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", sample)]
    return 3 * sum(run for run in runs if run > 3) > sum(runs)


def _guess(sample: bytes, name: str) -> str:
    """Given a free choice, the detector takes Western text for Czech, Russian or Japanese."""
    if b"\0" in sample[:16]:
        candidates = ["utf_16_le", "utf_16_be"]
    elif _has_foreign_words(sample):
        candidates = ["cp1252", *_OTHER_SCRIPTS]
    else:
        return "cp1252"

    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=candidates, threshold=1).best()
    if best is None or _NONSENSE.search(str(best)):
        raise DataError(
            f"{name} is not text in a known encoding. If it is a table, set --encoding, "
            "or save it as CSV in UTF-8."
        )
    return best.encoding
