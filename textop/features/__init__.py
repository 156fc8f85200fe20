"""From fields to blocks of features, whatever their opTypes."""

from textop.features.blocks import Block, dense, side_by_side
from textop.features.optype import ChunkedContext, FitContext, FittedField, OpType
from textop.features.steps import Encoding, Matrix, MatrixVar, Reader, Step
from textop.features.transform import Transform, columns_to_fit, input_fields

__all__ = [
    "Block",
    "ChunkedContext",
    "Encoding",
    "FitContext",
    "FittedField",
    "Matrix",
    "MatrixVar",
    "OpType",
    "Reader",
    "Step",
    "Transform",
    "columns_to_fit",
    "dense",
    "input_fields",
    "side_by_side",
]
