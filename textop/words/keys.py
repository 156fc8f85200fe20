"""A hash table of integer keys that is built and read with whole-array operations.

It is several times faster than a binary search or a pandas index, and threads can share it.
"""

import numpy as np

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class KeyTable:
    """Open addressing, with linear probing. Keys are distinct int64 values, none negative."""

    def __init__(self, keys: np.ndarray) -> None:
        self.keys = keys
        self._guarded = np.append(keys, -1)  # an empty slot points here
        self._bits = max(4 * len(keys), 1).bit_length()
        self._slots = np.full(1 << self._bits, len(keys), np.int32)
        # The last key written to a slot keeps it, and the first keys are the most looked for.
        waiting, slots = np.arange(len(keys))[::-1], self._hash(keys)[::-1]
        while len(waiting):
            free = np.flatnonzero(self._slots.take(slots) == len(keys))
            self._slots[slots.take(free)] = waiting.take(free)
            lost = np.flatnonzero(self._slots.take(slots) != waiting)
            waiting, slots = waiting.take(lost), self._next(slots.take(lost))

    def find(self, wanted: np.ndarray) -> np.ndarray:
        """Each key's position among `keys`, or `len(keys)`."""
        slots = self._hash(wanted)
        found = self._slots.take(slots)
        waiting = np.flatnonzero(self._collides(found, wanted))
        slots = slots.take(waiting)
        while len(waiting):
            slots = self._next(slots)
            found[waiting] = probed = self._slots.take(slots)
            again = np.flatnonzero(self._collides(probed, wanted.take(waiting)))
            waiting, slots = waiting.take(again), slots.take(again)
        return found

    def _collides(self, found: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        return (self._guarded.take(found) != wanted) & (found != len(self.keys))

    def _hash(self, keys: np.ndarray) -> np.ndarray:
        slots = keys.view(np.uint64) * _GOLDEN_RATIO
        slots >>= np.uint64(64 - self._bits)
        return slots.view(np.int64)

    def _next(self, slots: np.ndarray) -> np.ndarray:
        return (slots + 1) & (len(self._slots) - 1)
