"""Arrow strings seen as NumPy arrays of bytes or code points, and back, without Python strings."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.common.threads import POOL

# Arrow takes longer to infer a Python value's type than to compute on a small array.
EMPTY, NULL = (pa.scalar(value, pa.large_string()) for value in ("", None))


def strings(values: object) -> pa.Array:
    return pa.array(values, pa.large_string())


def buffers(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The UTF-8 bytes of a large_string array, and the offsets of its strings in them."""
    if not len(texts):
        return np.zeros(0, np.uint8), np.zeros(1, np.int64)
    _, offsets, data = texts.buffers()
    offsets = np.frombuffer(offsets, np.int64, len(texts) + 1, 8 * texts.offset)
    return np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]], offsets - offsets[0]


def from_buffers(data: np.ndarray, offsets: np.ndarray) -> pa.Array:
    offsets = np.ascontiguousarray(offsets, np.int64)
    return pa.LargeStringArray.from_buffers(
        len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data)
    )


class CodePoints(NamedTuple):
    """The characters of some strings, end to end."""

    points: np.ndarray
    offsets: np.ndarray
    """Where each string starts, and the last one ends."""

    @classmethod
    def of(cls, texts: pa.Array) -> "CodePoints":
        data, offsets = buffers(texts)
        if data.max(initial=0) < 0x80:
            return cls(data, offsets)
        points = np.frombuffer(str(data.data, "utf-8").encode("utf-32-le"), np.uint32)
        return cls(points, offsets_of(pc.utf8_length(texts).to_numpy()))

    def distinct(self) -> tuple[list[str], np.ndarray]:
        """The distinct characters in order, and each point's place among them."""
        is_present = np.zeros(int(self.points.max(initial=0)) + 1, bool)
        is_present[self.points] = True
        present = np.flatnonzero(is_present)
        places = np.empty(len(is_present), np.int32)
        places[present] = np.arange(len(present))
        return list(map(chr, present.tolist())), places.take(self.points)


def substrings(texts: pa.Array, starts: np.ndarray, ends: np.ndarray) -> pa.Array:
    """Ordered, disjoint spans of the texts' characters, counted end to end."""
    data, _ = buffers(texts)
    cuts = np.append(np.column_stack([starts, ends]), ends[-1:] if len(ends) else 0)
    if data.max(initial=0) >= 0x80:
        cuts = np.append(np.flatnonzero(data & 0xC0 != 0x80), len(data)).take(cuts)
    return pc.take(from_buffers(data, cuts), np.arange(0, 2 * len(starts), 2), memory_pool=POOL)


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def positions_in(values: pa.Array, known: pa.Array) -> np.ndarray:
    """Each value's position among the known ones, or `len(known)`."""
    last = pa.scalar(len(known), pa.int32())
    return np.asarray(pc.coalesce(pc.index_in(values, value_set=known), last))
