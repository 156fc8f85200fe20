"""A model's graph cut in two, so that a row's text is read once however many settings are tried."""

from collections.abc import Callable, Collection, Sequence

import numpy as np
import onnx
import pyarrow as pa
from onnx import helper

from textop.graph.building import names_read, needed_for
from textop.graph.sessions import as_feeds
from textop.model import Model


class Stages:
    """What no lever can change comes first, and the rest second. Both are the file's own nodes."""

    def __init__(self, model: Model, levers: Collection[str], output: str) -> None:
        whole = onnx.load_from_string(model.content)
        # A file's last node chooses between the graph for some rows and the one for none.
        body = helper.get_node_attr_value(whole.graph.node[-1], "then_branch")
        result = body.output[model.output_names.index(output)].name

        def stage(
            steps: Sequence[onnx.NodeProto],
            inputs: Sequence[onnx.ValueInfoProto],
            outputs: Sequence[str],
        ) -> Model:
            steps, read = needed_for(steps, outputs)
            constants = [constant for constant in body.initializer if constant.name in read]
            untyped = [helper.make_empty_tensor_value_info(name) for name in outputs]
            graph = helper.make_graph(steps, "stage", inputs, untyped, constants)
            versions = {"opset_imports": whole.opset_import, "ir_version": whole.ir_version}
            return Model(helper.make_model(graph, **versions).SerializeToString(), model.metadata)

        moved, later = set(levers), []
        for step in needed_for(body.node, [result])[0]:
            is_height = step.op_type == "Shape" and step.input[0] in levers
            if result in step.output or (not is_height and moved.intersection(names_read(step))):
                moved.update(step.output)
                later.append(step)
        read = {name for step in later for name in names_read(step)}
        handed = [n for step in body.node for n in step.output if n in read and n not in moved]
        self._first = stage(body.node, whole.graph.input, handed) if handed else None
        inputs = [value for value in whole.graph.input if value.name in read]
        for value in self._first.session.get_outputs() if self._first else []:
            kind = onnx.TensorProto.DataType.Value(value.type[len("tensor(") : -1].upper())
            inputs.append(helper.make_tensor_value_info(value.name, kind, None))
        self._second = stage(later, inputs, [result])
        self._inputs = [value.name for value in inputs]

    def holding(self, rows: pa.Table) -> Callable[[pa.Table], np.ndarray]:
        """The output for these rows, as a function of their lever columns."""
        known = as_feeds(rows)
        if self._first:
            handed = self._first.output_names
            known |= dict(zip(handed, self._first.run_graph(handed, known), strict=True))

        def run(levers: pa.Table) -> np.ndarray:
            given = known | as_feeds(levers)
            feeds = {name: given[name] for name in self._inputs}
            return self._second.run_graph(self._second.output_names, feeds)[0]

        return run
