"""NumPy-like helpers that take several ONNX operators to say."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from textop.graph.building import branch
from textop.graph.variables import Var, const, node, nodes, op

_ATTRIBUTE_TYPES = {"O": "string", "U": "string", "i": "int64", "f": "float"}


def zeros(shape: Var, dtype: DTypeLike = np.float64) -> Var:
    return full(shape, 0, dtype)


def full(shape: Var, value: float, dtype: DTypeLike = np.float64) -> Var:
    from onnx import numpy_helper

    filler = numpy_helper.from_array(np.array([value], dtype))
    return op.ConstantOfShape(shape, value=filler, dtype=dtype)


def arange(count: Var) -> Var:
    return op.Range(0, count, 1)


def concat(parts: Sequence[Any], axis: int = 0) -> Var:
    return const(parts[0]) if len(parts) == 1 else op.Concat(*parts, axis=axis)


def where(condition: Var, then: Var, otherwise: Any) -> Var:
    return op.Where(condition, then, const(otherwise, then.dtype))


def positions(mask: Var) -> Var:
    """`np.flatnonzero` of a vector."""
    return arange(mask.length())[mask]


def add_up(values: Var, groups: Var, count: Var) -> Var:
    """The sum of the values in each of `count` groups, added in the order given."""
    return op.ScatterElements(zeros(count, values.dtype), groups, values, reduction="add")


def tally(groups: Var, count: Var) -> Var:
    """`np.bincount(groups, minlength=count)`."""
    return add_up(full(groups.length(), 1, np.int64), groups, count)


def sort(keys: Var) -> tuple[Var, Var]:
    """The keys in ascending order, and where each came from. Equal keys keep their order."""
    ordered, order = nodes("TopK", keys, keys.length(), dtypes=[keys.dtype, np.int64], largest=0)
    return ordered, order


def ranges(starts: Var, lengths: Var) -> tuple[Var, Var]:
    """Every index of the ranges, laid end to end, and the range that each belongs to."""
    ends, total = lengths.cumsum(), lengths.sum(0, keepdims=True)
    owners = tally(ends, total + 1).cumsum()[:-1]
    return arange(total) + (starts + lengths - ends).take(owners), owners


def lookup(keys: Var, known: Any, values: Any, default: str | float) -> Var:
    """The value paired with each key in a frozen table. Keys and values are strings or numbers."""
    known = np.asarray(known, keys.dtype)
    values = np.asarray(values, object if isinstance(default, str) else type(default))
    dtype = np.float32 if values.dtype.kind == "f" else values.dtype
    if not len(known):  # the operator refuses an empty table
        return op.Expand(const(default, dtype), op.Shape(keys))
    key_type, value_type = (_ATTRIBUTE_TYPES[array.dtype.kind] for array in (known, values))
    table = {
        f"keys_{key_type}s": known,
        f"values_{value_type}s": values,
        f"default_{value_type}": default,
    }
    return node("LabelEncoder", keys, dtype=dtype, domain="ai.onnx.ml", **table)


def if_any(mask: Var, then: Callable[[], Var], otherwise: Var) -> Var:
    """Skip a rare, costly computation unless something in the mask needs it."""
    needed = mask.astype(np.int32).sum(0).astype(bool)
    return branch(needed, lambda: [then()], lambda: [otherwise])[0]
