"""Writing ONNX graphs as array code, and running them."""

from textop.graph.arrays import (
    add_up,
    arange,
    concat,
    full,
    if_any,
    lookup,
    positions,
    ranges,
    sort,
    tally,
    where,
    zeros,
)
from textop.graph.building import OPSETS, branch, build_model, inline, repeat_while
from textop.graph.sparse import Entries, SparseVar
from textop.graph.variables import Var, const, nodes, op

__all__ = [
    "OPSETS",
    "Entries",
    "SparseVar",
    "Var",
    "add_up",
    "arange",
    "branch",
    "build_model",
    "concat",
    "const",
    "full",
    "if_any",
    "inline",
    "lookup",
    "nodes",
    "op",
    "positions",
    "ranges",
    "repeat_while",
    "sort",
    "tally",
    "where",
    "zeros",
]
