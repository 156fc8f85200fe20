"""Word 1-2 gram counts in Polars, with integer keys and string work on distinct pieces only."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array


def count_terms(texts: list[str]) -> csr_array:
    """The terms in at least two rows. It doesn't name or order them, which spares it some work."""
    pieces = (
        pl.LazyFrame({"text": texts})
        .select(row=pl.int_range(pl.len(), dtype=pl.UInt32), piece=pl.col("text").str.split(" "))
        .explode("piece")
        .with_columns(pl.col("piece").cast(pl.Categorical(pl.Categories.random())))
        .collect(engine="streaming")
    )
    distinct = pieces["piece"].unique()
    folded = distinct.cast(pl.String).str.to_lowercase().str.replace_all(r"^[\pP\s]+|[\pP\s]+$", "")
    ids = np.zeros(len(distinct), np.uint32)
    ids[distinct.to_physical()] = folded.rank("dense") * (folded != "")
    word, row = pl.col("word"), pl.col("row")
    words = pieces.select("row", word=pl.Series(ids).gather(pieces["piece"].to_physical()))
    words = words.lazy().filter(word > 0).with_columns(word.cast(pl.UInt64))
    pairs = words.select("row", word=word * 2**21 + word.shift(-1), same=row == row.shift(-1))
    cells = (
        pl.concat([words, pairs.filter("same").drop("same")])
        .select((word * 2**22 + row).sort().rle().struct.unnest())
        .select(count="len", word=pl.col("value") // 2**22, row=pl.col("value") % 2**22)
        .collect()
    )
    lengths = cells["word"].rle().struct.field("len").to_numpy()
    offsets = np.append(0, np.cumsum(lengths, dtype=np.int32))
    by_term = csr_array((cells["count"], cells["row"].cast(pl.Int32), offsets))
    return by_term[lengths >= 2].T.tocsr()
