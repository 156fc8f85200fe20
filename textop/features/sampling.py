"""A seeded sample of a table's rows that is the same however the table is cut into chunks."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from textop.features.passes import ROW, Pass
from textop.graph.sessions import string_sizes


def sample_pass(seed: int, most_rows: int, most_bytes: int) -> Pass:
    """Each row draws a ticket from its position, and the lowest tickets win."""

    def lowest(parts: Sequence[pa.Table]) -> pa.Table:
        rows = pa.concat_tables(parts)
        order = np.argsort(_tickets(rows[ROW].to_numpy(), seed))[:most_rows]
        sizes = (string_sizes(rows) + 8 * rows.num_columns).take(order)
        # The row that crosses the limit stays, or a later one could take its place in a merge.
        winners = order[np.cumsum(sizes) - sizes < most_bytes]
        return rows.take(winners[np.argsort(rows[ROW].to_numpy().take(winners))])

    return Pass(lambda chunk: lowest([chunk]), lowest)


def _tickets(positions: np.ndarray, seed: int) -> np.ndarray:
    """SplitMix64, which never gives two positions the same ticket."""
    offset = np.random.default_rng(seed).integers(2**63, dtype=np.uint64)
    mixed = (positions.astype(np.uint64) + offset) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return mixed
