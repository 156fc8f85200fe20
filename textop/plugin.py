"""Every name that a plugin may use. docs/plugins.md builds one."""

from textop import graph
from textop.errors import DataError, SchemaError, note
from textop.features import (
    Block,
    Encoding,
    FitContext,
    FittedField,
    Matrix,
    MatrixVar,
    OpType,
    Reader,
    Step,
)
from textop.graph import SparseVar, Var, op
from textop.hooks import hookimpl
from textop.linalg import randomized_svd, threaded_product
from textop.learners import Examples, Learner, Predictor
from textop.progress import task
from textop.schema import Field, Options, TextOptions
from textop.text import (
    FeatureKind,
    PatternTokenizer,
    Text,
    TextVar,
    Tokenizer,
    TrainingText,
    Vocabulary,
    Words,
    WordsVar,
)

__all__ = [
    "Block",
    "DataError",
    "Encoding",
    "Examples",
    "FeatureKind",
    "Field",
    "FitContext",
    "FittedField",
    "Learner",
    "Matrix",
    "MatrixVar",
    "OpType",
    "Options",
    "PatternTokenizer",
    "Predictor",
    "Reader",
    "SchemaError",
    "SparseVar",
    "Step",
    "Text",
    "TextOptions",
    "TextVar",
    "Tokenizer",
    "TrainingText",
    "Var",
    "Vocabulary",
    "Words",
    "WordsVar",
    "graph",
    "hookimpl",
    "note",
    "op",
    "randomized_svd",
    "task",
    "threaded_product",
]
