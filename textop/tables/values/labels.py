"""Cells that hold several labels: a list, or a string with a separator between them."""

from collections.abc import Set
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.tables.values.arrays import as_text
from textop.tables.values.categories import to_levels
from textop.tables.values.cells import STRING, Column, Notation, anywhere, blank_out, matches

LIST_MARK = "\x1f"
"""Ends each item of a list, whatever the field's separator. No label has it."""
_ITEM = r"""\s*(?:'([^']*)'|"([^"]*)")\s*,?"""


def join_lists(column: Any) -> Any:
    """A column with each list as one string."""
    if isinstance(column, pa.Array | pa.ChunkedArray):
        column = column.to_pylist() if pa.types.is_nested(column.type) else column
    if isinstance(column, pa.Array | pa.ChunkedArray | str) or len(np.shape(column[:0])) > 1:
        return column
    cells = column.to_list() if hasattr(column, "to_list") else column
    return [
        "".join(f"{as_text(item, at) or ''}{LIST_MARK}" for item in cell) or LIST_MARK
        if isinstance(cell, list | tuple | Set | np.ndarray)
        else cell
        for at, cell in enumerate(cells)
    ]


def to_labels(column: Column, notation: Notation) -> Column:
    """A list that was saved as text, such as ['a', 'b'], is a list again."""
    strings = to_levels(column, notation)
    if anywhere(is_list := matches(strings, rf"\[(?:{_ITEM})*\]")):
        items = pc.utf8_slice_codeunits(strings, 1, -1)
        items = pc.replace_substring_regex(items, rf"{_ITEM}|^$", rf"\1\2{LIST_MARK}")
        strings = pc.if_else(is_list, items, strings)
    return blank_out(strings, pc.equal(strings, ""))


def split_labels(column: Column, separator: str) -> tuple[pa.ChunkedArray, np.ndarray]:
    """Each label as it is written, and its row."""
    lists = pc.split_pattern(pc.replace_substring(column, LIST_MARK, separator), separator)
    rows = np.repeat(np.arange(len(column)), pc.list_value_length(lists).fill_null(0))
    labels = pc.list_flatten(lists)
    is_filled = np.asarray(pc.not_equal(labels, ""), bool)
    chunks = getattr(labels := labels.filter(is_filled), "chunks", [labels])
    return pa.chunked_array(chunks, STRING), rows[is_filled]
