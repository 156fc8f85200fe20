"""The check behind textop's promise: the graph computes the features that the kernel does."""

import numpy as np
import pyarrow as pa
from scipy import sparse

from textop.errors import ExportError
from textop.features.blocks import Block, as_sparse_var, from_entries
from textop.features.steps import Matrix
from textop.features.transform import Transform
from textop.graph import SparseVar, Var, build_model
from textop.graph.building import Shape
from textop.graph.sessions import as_feeds, batches, open_session

_TOLERANCE = 2e-5  # of the row's largest value: float32 rounding, summed over a long row


def sample_rows(table: pa.Table, count: int = 200) -> pa.Table:
    """Rows from all through the table, and one in which everything is missing."""
    chosen = np.unique(np.linspace(0, len(table) - 1, min(count, len(table))).astype(int))
    return table.take(pa.array([*chosen.tolist(), None], pa.int64()))


def sparse_outputs(block: SparseVar, prefix: str = "textop") -> dict[str, tuple[Var, Shape]]:
    return {
        f"{prefix}_rows": (block.rows, [None]),
        f"{prefix}_columns": (block.columns, [None]),
        f"{prefix}_values": (block.values.astype(np.float32), [None]),
    }


def blocks_from_graph(transform: Transform, table: pa.Table) -> list[Block]:
    """The blocks as ONNX Runtime computes them."""
    widths = [len(encoding.step.names) for encoding in transform.encodings]
    is_sparse = []

    def compute(columns: dict[str, Var]) -> dict[str, tuple[Var, Shape]]:
        outputs: dict[str, tuple[Var, Shape]] = {}
        for at, block in enumerate(transform.export(columns)):
            is_sparse.append(isinstance(block, SparseVar))
            outputs |= sparse_outputs(as_sparse_var(block, widths[at]), f"textop_block{at}")
        return outputs

    session = open_session(build_model(transform.input_dtypes, compute).SerializeToString())
    runs = [
        (len(batch), session.run(None, as_feeds(batch)))
        for batch in batches(table.select(list(transform.inputs)))
    ]
    blocks = []
    for at, (encoding, width) in enumerate(zip(transform.encodings, widths, strict=True)):
        parts = [from_entries(run[3 * at : 3 * at + 3], (rows, width)) for rows, run in runs]
        values = sparse.vstack(parts, format="csr")
        blocks.append(Block(encoding, values if is_sparse[at] else values.toarray()))
    return blocks


def verified_blocks(transform: Transform, table: pa.Table) -> list[Block]:
    """The graph's blocks, or an ExportError if they aren't the kernel's."""
    computed = blocks_from_graph(transform, table)
    for expected, got in zip(transform.transform(table), computed, strict=True):
        check_equal(expected, got.values)
    return computed


def differing_rows(expected: Matrix, got: Matrix) -> np.ndarray:
    """Rows that differ by more than float32 rounding, or at all where both hold counts."""
    expected, got = sparse.csr_array(expected), sparse.csr_array(got)
    gap = abs(expected - got).tocoo()
    largest = abs(expected).max(axis=1).toarray().ravel() if gap.nnz else np.zeros(0)
    are_counts = not (np.any(expected.data % 1) or np.any(got.data % 1))
    allowed = 0 if are_counts else _TOLERANCE * np.maximum(largest[gap.row], 1)
    return np.unique(gap.row[~(gap.data <= allowed)])


def check_equal(expected: Block, got: Matrix) -> None:
    encoding = expected.encoding
    if expected.values.shape != got.shape:
        problem = f"has the shape {got.shape} where training had {expected.values.shape}"
    elif not np.isfinite(sparse.coo_array(expected.values).data).all():
        problem = "gives NaN or infinity for some rows, perhaps those with a missing value"
    elif len(rows := differing_rows(expected.values, got)):
        problem = f"differs from training in {len(rows):,} of {got.shape[0]:,} rows checked"
    else:
        return
    raise ExportError(
        f'{encoding.field}: the ONNX graph of "{encoding.kind}" {problem}, so nothing was saved. '
        "This is a fault in that feature kind: leave it out, and report it to its author."
    )
