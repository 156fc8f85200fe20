"""Results as pandas gives them back."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pyarrow as pa

if TYPE_CHECKING:
    import pandas as pd


def as_frame(batches: Iterable[pa.Table], given: object) -> pd.DataFrame:
    """A result for each row of `given`. It keeps a DataFrame's index, so that the two align."""
    import pandas as pd

    table = pa.concat_tables(batches)
    # With a gap, pandas would round long identifiers to floats.
    gapped = {c.type for c in table.columns if c.null_count and pa.types.is_integer(c.type)}
    frame = table.to_pandas(types_mapper={kind: pd.ArrowDtype(kind) for kind in gapped}.get)
    return frame.set_axis(given.index) if isinstance(given, pd.DataFrame) else frame
