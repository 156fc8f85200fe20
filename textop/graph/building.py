"""From recorded nodes to ONNX graphs: whole models, branches, loops and inlined models."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import DTypeLike

from textop.errors import ExportError, SchemaError
from textop.graph.variables import Tape, Var, const, element_type, node, nodes, tape

if TYPE_CHECKING:
    import onnx

OPSETS = {"": 20, "ai.onnx.ml": 3, "com.microsoft": 1}
IR_VERSION = 9

Shape = Sequence[int | str | None]
"""An output's dimensions. Its first one counts rows or entries, so it may be 0."""


def build_model(
    inputs: Mapping[str, DTypeLike],
    compute: Callable[[dict[str, Var]], Mapping[str, tuple[Var, Shape]]],
) -> onnx.ModelProto:
    """A model with one vector for each of `inputs`, and the outputs that `compute` returns."""
    from onnx import helper

    if reserved := [name for name in inputs if name.startswith("textop_")]:
        raise SchemaError(
            f'{reserved[0]}: names that start with "textop_" are reserved. Rename it.'
        )
    columns = {name: Var(name, np.dtype(dtype)) for name, dtype in inputs.items()}
    with recording(Tape()) as recorded:
        outputs = unless_empty(next(iter(columns.values())).length(), lambda: compute(columns))
    recorded.nodes[-1].output[:] = list(outputs)
    graph = _graph(
        recorded,
        [_declare(column, ["N"]) for column in columns.values()],
        [_declare(Var(name, value.dtype), shape) for name, (value, shape) in outputs.items()],
    )
    opsets = [helper.make_opsetid(domain, version) for domain, version in OPSETS.items()]
    return helper.make_model(
        graph, opset_imports=opsets, ir_version=IR_VERSION, producer_name="textop"
    )


def unless_empty(
    height: Var, compute: Callable[[], Mapping[str, tuple[Var, Shape]]]
) -> dict[str, tuple[Var, Shape]]:
    """`compute`'s outputs, which it isn't asked for when there are no rows: many operators fail."""
    outputs: dict[str, tuple[Var, Shape]] = {}

    def some_rows() -> list[Var]:
        outputs.update(compute())
        return [value for value, _ in outputs.values()]

    def no_rows() -> list[Var]:
        empty = (np.zeros((0, *shape[1:]), v.dtype) for v, shape in outputs.values())  # type: ignore[type-var]
        return [node("Identity", array) for array in empty]

    results = iter(branch(height.astype(bool), some_rows, no_rows))
    return {name: (next(results), shape) for name, (_, shape) in outputs.items()}


@contextmanager
def recording(onto: Tape) -> Iterator[Tape]:
    previous = tape.set(onto)
    try:
        yield onto
    finally:
        tape.reset(previous)


def branch(
    condition: Var, then: Callable[[], Sequence[Var]], otherwise: Callable[[], Sequence[Var]]
) -> list[Var]:
    """Run only one of two computations. What either records can't be used outside it."""
    then_graph, results = _subgraph(then)
    else_graph, _ = _subgraph(otherwise)
    dtypes = [result.dtype for result in results]
    return nodes("If", condition, dtypes=dtypes, then_branch=then_graph, else_branch=else_graph)


def repeat_while(
    condition: Callable[..., Var], step: Callable[..., Sequence[Var]], *state: Var
) -> list[Var]:
    """`while condition(*state): state = step(*state)`."""

    def body(_number: Var, _going: Var, *current: Var) -> list[Var]:
        following = step(*current)
        return [condition(*following).reshape(), *following]

    dtypes = [value.dtype for value in state]
    graph, _ = _subgraph(body, [np.int64, bool, *dtypes], scalars=2)  # its turn and its condition
    return nodes("Loop", None, condition(*state).reshape(), *state, dtypes=dtypes, body=graph)


def stack_each(compute: Callable[..., Var], *matrices: Var) -> Var:
    """`np.stack(list(map(compute, *matrices)))`, for matrices of at least one row."""
    graph, (result,) = _subgraph(lambda *rows: [compute(*rows)], [m.dtype for m in matrices])
    scanning = {"body": graph, "num_scan_inputs": len(matrices)}
    return node("Scan", *matrices, dtype=result.dtype, **scanning)


def inline(model: onnx.ModelProto, *inputs: Var) -> list[Var]:
    """Splice in another model, converted to textop's opset, and give its outputs."""
    from onnx import compose, helper, numpy_helper

    recorded = tape.get()
    graph = compose.add_prefix_graph(_converted(model).graph, f"textop_{next(recorded.numbers)}_")
    given = {weights.name: const(numpy_helper.to_array(weights)) for weights in graph.initializer}
    wanted = [declared.name for declared in graph.input if declared.name not in given]
    for name, value in [*given.items(), *zip(wanted, inputs, strict=True)]:
        recorded.nodes.append(helper.make_node("Identity", [value.name], [name]))
    recorded.nodes.extend(graph.node)
    return [
        Var(output.name, helper.tensor_dtype_to_np_dtype(output.type.tensor_type.elem_type))
        for output in graph.output
    ]


def _converted(model: onnx.ModelProto) -> onnx.ModelProto:
    from onnx import version_converter

    versions = {opset.domain.removeprefix("ai.onnx"): opset.version for opset in model.opset_import}
    domains = {step.domain for step in model.graph.node}
    if unknown := domains - {*OPSETS, "ai.onnx"}:
        raise ExportError(f"The model to inline needs operators from {sorted(unknown)}.")
    if "ai.onnx.ml" in domains and versions[".ml"] > OPSETS["ai.onnx.ml"]:
        raise ExportError(
            f"The model to inline has ai.onnx.ml {versions['.ml']}, which can't be converted. "
            f"Export it for version {OPSETS['ai.onnx.ml']}."
        )
    if not domains & {"", "ai.onnx"} or versions[""] == OPSETS[""]:
        return model
    try:
        return version_converter.convert_version(model, OPSETS[""])
    except (RuntimeError, version_converter.ConvertError) as error:
        raise ExportError(
            f"The model to inline has opset {versions['']}, which doesn't convert to "
            f"{OPSETS['']}: {str(error).rpartition('failed: ')[2]}. Export it for that one."
        ) from None


def _subgraph(
    compute: Callable[..., Sequence[Var]], dtypes: Sequence[DTypeLike] = (), scalars: int = 0
) -> tuple[onnx.GraphProto, list[Var]]:
    with recording(Tape(tape.get().numbers, home=tape.get().home)) as recorded:
        recorded.home = recorded.home or recorded
        arguments = [recorded.variable(dtype) for dtype in dtypes]
        results = list(compute(*arguments))
        # Each result of a subgraph must be made by a node of its own.
        made = {name for step in recorded.nodes for name in step.output}
        for at, result in enumerate(results):
            if result.name not in made:
                results[at] = node("Identity", result)
            made.discard(result.name)
    inputs = [_declare(value, [] if at < scalars else None) for at, value in enumerate(arguments)]
    return _graph(recorded, inputs, [_declare(value, None) for value in results]), results


def _graph(
    recorded: Tape, inputs: list[onnx.ValueInfoProto], outputs: list[onnx.ValueInfoProto]
) -> onnx.GraphProto:
    """The graph of just those nodes and constants that the outputs need."""
    from onnx import helper

    kept, needed = needed_for(recorded.nodes, [output.name for output in outputs])
    constants = [constant for constant in recorded.constants if constant.name in needed]
    return helper.make_graph(kept, "textop", inputs, outputs, constants)


def needed_for(
    steps: Sequence[onnx.NodeProto], outputs: Iterable[str]
) -> tuple[list[onnx.NodeProto], set[str]]:
    """The nodes that these outputs need, in order, and the names of the values that they need."""
    needed, kept = set(outputs), []
    for step in reversed(steps):
        if needed.intersection(step.output):
            kept.append(step)
            needed.update(names_read(step))
    return kept[::-1], needed


def names_read(step: onnx.NodeProto) -> Iterable[str]:
    yield from step.input
    for attribute in step.attribute:
        for inner in attribute.g.node:
            yield from names_read(inner)


def _declare(value: Var, shape: Shape | None) -> onnx.ValueInfoProto:
    from onnx import helper

    return helper.make_tensor_value_info(value.name, element_type(value.dtype), shape)
