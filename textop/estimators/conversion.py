"""A featurizer as one step of a pipeline that skl2onnx converts."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from textop.errors import ExportError
from textop.features import Transform
from textop.features.blocks import side_by_side_var
from textop.graph import OPSETS, Var, op
from textop.graph.building import Shape, recording, unless_empty
from textop.graph.variables import Tape


class Convertible:
    """The methods that skl2onnx looks for, so that nothing need be imported to register them."""

    transform_: Transform
    to_model: Callable[[], Any]

    def onnx_parser(self) -> Callable[..., list[Any]]:
        from skl2onnx.common.data_types import FloatTensorType

        def declare(scope: Any, inputs: Any) -> list[Any]:
            features = FloatTensorType([None, len(self.transform_.names)])
            return [scope.declare_local_variable("variable", features)]

        return declare

    def onnx_shape_calculator(self) -> Callable[[Any], None]:
        return lambda operator: None  # the parser has declared the shape

    def onnx_converter(self) -> Callable[[Any, Any, Any], None]:
        self.to_model()  # raises unless the graph equals the kernel
        return self._convert

    def _convert(self, scope: Any, operator: Any, container: Any) -> None:
        if container.target_opset < OPSETS[""]:
            raise ExportError(f"textop's features need a target_opset of {OPSETS['']} or more.")
        prefix = scope.get_unique_operator_name("textop")
        with recording(Tape(f"{prefix}_{at}" for at in itertools.count())) as recorded:
            _features(self.transform_, self._columns(operator.inputs))
        recorded.nodes[-1].output[:] = [operator.outputs[0].onnx_name]
        for at, node in enumerate(recorded.nodes):
            node.name = f"{prefix}_node_{at}"
        container.nodes.extend(recorded.nodes)
        container.initializers.extend(recorded.constants)
        container.node_domain_version_pair_sets.update(OPSETS.items())

    def _columns(self, given: Sequence[Any]) -> dict[str, Var]:
        """skl2onnx gives a tensor for each named column, or one that holds them all."""
        from skl2onnx.common.data_types import guess_numpy_type

        tensors = {v.raw_name: Var(v.onnx_name, _dtype(guess_numpy_type(v.type))) for v in given}
        names = list(getattr(self, "feature_names_in_", self.transform_.inputs))
        if len(given) == 1:
            (tensor,) = tensors.values()
            matrix = tensor.reshape(-1, len(names))
            tensors = {name: matrix[:, at] for at, name in enumerate(names)}
        dtypes = self.transform_.input_dtypes
        return {name: _column(tensors.get(name), name, dtype) for name, dtype in dtypes.items()}


def _features(transform: Transform, columns: dict[str, Var]) -> None:
    widths = [len(encoding.step.names) for encoding in transform.encodings]

    def compute() -> dict[str, tuple[Var, Shape]]:
        features = side_by_side_var(transform.export(columns), widths, as_sparse=False)
        assert isinstance(features, Var)
        return {"features": (features, [None, sum(widths)])}

    # skl2onnx orders nodes by their own inputs, not their branches', so this one reads them all.
    unless_empty(op.Max(*(column.length() for column in columns.values())), compute)


def _column(tensor: Var | None, name: str, dtype: type) -> Var:
    if tensor is None:
        raise ExportError(f"{name}: the pipeline has no input of that name. Add it to the sample.")
    is_string = tensor.dtype == object
    if is_string != (dtype is object) and not (dtype is object and tensor.dtype.kind == "i"):
        wanted = "StringTensorType" if dtype is object else "DoubleTensorType"
        raise ExportError(f"{name}: declare this input as {wanted}.")
    return tensor.reshape(-1).astype(dtype)


def _dtype(declared: type) -> np.dtype:
    return np.dtype(object if np.dtype(declared).kind in "US" else declared)
