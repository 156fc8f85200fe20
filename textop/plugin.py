"""Every name that a plugin may use. docs/plugins.md builds one."""

from textop import graph
from textop.errors import DataError, SchemaError, note, suggest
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
from textop.learners import Examples, Learner, Predictor
from textop.linalg import randomized_svd, threaded_product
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
from textop.text.kinds.tfidf import TfIdf
from textop.threads import in_threads, row_spans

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
    "TfIdf",
    "Tokenizer",
    "TrainingText",
    "Var",
    "Vocabulary",
    "Words",
    "WordsVar",
    "graph",
    "hookimpl",
    "in_threads",
    "note",
    "op",
    "randomized_svd",
    "row_spans",
    "suggest",
    "task",
    "threaded_product",
]
