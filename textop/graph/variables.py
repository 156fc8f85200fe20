"""ONNX graphs written as array code: `weights[columns] * values` records a Gather and a Mul.

This is a thin layer on `onnx.helper`, because the general graph builders take longer to import
than a small table takes to fit.
"""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

if TYPE_CHECKING:
    import onnx

_RESULT_TYPES: dict[str, DTypeLike] = {
    **dict.fromkeys(["Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"], bool),
    **dict.fromkeys(["IsNaN", "IsInf", "RegexFullMatch"], bool),
    **dict.fromkeys(["Shape", "Size", "NonZero", "ArgMax", "ArgMin"], np.int64),
}
_LARGE_BYTES = 16_000  # from this size, equal constants are stored once
_END = np.iinfo(np.int64).max


@dataclass
class Tape:
    """The nodes recorded so far, for one graph or one branch of it."""

    numbers: Iterator[object] = field(default_factory=itertools.count)
    nodes: list[onnx.NodeProto] = field(default_factory=list)
    constants: list[onnx.TensorProto] = field(default_factory=list)
    home: Tape | None = field(default=None, repr=False, compare=False)
    """The outermost branch around it. That keeps the large constants, which all within can read."""
    large: dict[object, Var] = field(default_factory=dict)

    def variable(self, dtype: DTypeLike) -> Var:
        return Var(f"textop_{next(self.numbers)}", np.dtype(dtype))


tape: ContextVar[Tape] = ContextVar("tape")


def _binary(name: str, *, reflected: bool = False) -> Callable[[Var, Any], Var]:
    def apply(self: Var, other: Any) -> Var:
        other = const(other, self.dtype)
        return node(name, other, self) if reflected else node(name, self, other)

    return apply


@dataclass(frozen=True, eq=False)
class Var:
    """A tensor in the graph. Numbers and arrays that meet it in arithmetic take its dtype."""

    name: str
    dtype: np.dtype

    __array_ufunc__ = None  # so that `array * var` comes here, not to NumPy
    __add__, __radd__ = _binary("Add"), _binary("Add", reflected=True)
    __sub__, __rsub__ = _binary("Sub"), _binary("Sub", reflected=True)
    __mul__, __rmul__ = _binary("Mul"), _binary("Mul", reflected=True)
    __truediv__, __rtruediv__ = _binary("Div"), _binary("Div", reflected=True)
    __floordiv__, __mod__ = _binary("Div"), _binary("Mod")  # for integers that aren't negative
    __lt__, __le__ = _binary("Less"), _binary("LessOrEqual")
    __gt__, __ge__ = _binary("Greater"), _binary("GreaterOrEqual")
    __and__, __or__, equals = _binary("And"), _binary("Or"), _binary("Equal")
    maximum, minimum = _binary("Max"), _binary("Min")

    def __invert__(self) -> Var:
        return node("Not", self)

    def __neg__(self) -> Var:
        return node("Neg", self)

    def __bool__(self) -> bool:
        raise TypeError("A graph value isn't known until the graph runs. Use op.Where or branch.")

    __iter__ = None

    def __matmul__(self, weights: Any) -> Var:
        """In double precision, so that a row's rounding doesn't change with the batch's size."""
        return node("MatMul", self.astype(np.float64), const(weights).astype(np.float64))

    def __getitem__(self, index: Any) -> Var:
        """Along the first axis: a slice, a mask, or positions. `[:, index]` is the second axis."""
        axis, index = (1, index[1]) if isinstance(index, tuple) else (0, index)
        if isinstance(index, slice):
            stop = _END if index.stop is None else index.stop
            bounds = (0 if index.start is None else index.start, stop, axis, index.step or 1)
            return node("Slice", self, *(b if isinstance(b, Var) else [b] for b in bounds))
        index = const(index)
        return node("Compress" if index.dtype == bool else "Gather", self, index, axis=axis)

    def compress(self, mask: Var) -> Var:
        """`self.reshape(-1)[mask]`, without the copy that reshaping strings makes."""
        return node("Compress", self, mask)

    def take(self, positions: Var) -> Var:
        """`self[positions]` for two vectors, several times faster."""
        return node("GatherElements", self, positions)

    def astype(self, dtype: DTypeLike) -> Var:
        if self.dtype == dtype:
            return self
        return node("Cast", self, to=element_type(dtype), dtype=dtype)

    def reshape(self, *shape: int) -> Var:
        return node("Reshape", self, np.array(shape, np.int64))

    def length(self, axis: int = 0) -> Var:
        """The size of one axis, as a vector of one number."""
        return node("Shape", self, start=axis, end=axis + 1)

    def sum(self, axis: int, *, keepdims: bool = False) -> Var:
        return node("ReduceSum", self, [axis], keepdims=int(keepdims))

    def cumsum(self, *, exclusive: bool = False) -> Var:
        return node("CumSum", self, 0, exclusive=int(exclusive))


def const(value: Any, dtype: DTypeLike | None = None) -> Var:
    """A number, string or array stored in the graph. A Var is passed through."""
    from onnx import numpy_helper

    if isinstance(value, Var):
        return value
    array = np.asarray(value, dtype)
    if array.dtype.kind == "U":
        array = np.asarray(value, object)
    onto, key = tape.get(), None
    if array.nbytes >= _LARGE_BYTES and array.dtype != object:
        onto = onto.home or onto
        key = array.dtype, array.shape, hashlib.sha256(array.tobytes()).digest()
        if key in onto.large:
            return onto.large[key]
    variable = onto.variable(array.dtype)
    onto.constants.append(numpy_helper.from_array(array, variable.name))
    if key:
        onto.large[key] = variable
    return variable


def nodes(
    name: str, *inputs: Any, dtypes: Sequence[DTypeLike], domain: str = "", **attributes: Any
) -> list[Var]:
    """Record an operator that has one result for each of `dtypes`."""
    from onnx import helper

    names = ["" if value is None else const(value).name for value in inputs]
    results = [tape.get().variable(dtype) for dtype in dtypes]
    recorded = helper.make_node(name, names, [result.name for result in results], domain=domain)
    recorded.attribute.extend(_attribute(key, value) for key, value in attributes.items())
    tape.get().nodes.append(recorded)
    return results


def node(name: str, *inputs: Any, dtype: DTypeLike | None = None, **attributes: Any) -> Var:
    """Record an operator with one result, whose dtype is the first input's unless given."""
    given = [None if value is None else const(value) for value in inputs]
    if dtype is None:
        typed_by = given[1 if name == "Where" else 0]
        assert typed_by is not None
        dtype = _RESULT_TYPES.get(name, typed_by.dtype)
    return nodes(name, *given, dtypes=[dtype], **attributes)[0]


def element_type(dtype: DTypeLike) -> int:
    from onnx import helper

    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


def _attribute(key: str, value: Any) -> onnx.AttributeProto:
    from onnx import AttributeProto, helper

    if not isinstance(value, np.ndarray):
        return helper.make_attribute(key, value)
    # `make_attribute` checks each item in Python, which is slow for a large vocabulary.
    if value.dtype.kind in "iu":
        return AttributeProto(name=key, type=AttributeProto.INTS, ints=value.tolist())
    if value.dtype.kind == "f":
        return AttributeProto(name=key, type=AttributeProto.FLOATS, floats=value.tolist())
    strings = value.tolist() if isinstance(value[0], bytes) else map(str.encode, value.tolist())
    return AttributeProto(name=key, type=AttributeProto.STRINGS, strings=strings)


class _Operators:
    """Any ONNX operator by its name: `op.Softmax(scores, axis=1)`."""

    def __getattr__(self, name: str) -> Callable[..., Var]:
        if not name[0].isupper():
            raise AttributeError(name)
        return partial(node, name)


op = _Operators()
