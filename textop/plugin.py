"""Every name that a plugin may use. docs/plugins.md builds one."""

from textop import graph
from textop.errors import DataError, ModelFileError, SchemaError, needing_extra, note, suggest
from textop.features import (
    Block,
    ChunkedContext,
    Encoding,
    FitContext,
    FittedField,
    Matrix,
    MatrixVar,
    OpType,
    Reader,
    Step,
    dense,
)
from textop.features.passes import Pass, Passes
from textop.graph import SparseVar, Var, op
from textop.hooks import hookimpl
from textop.learners import Examples, Learner, Predictor
from textop.linalg import randomized_svd, threaded_product
from textop.model.chunked import fit_chunks, summarize
from textop.model.feature_files import feature_table
from textop.progress import task
from textop.scheduling import Connect, Mapper
from textop.schema import Field, Options, TextOptions
from textop.schema.spelling import comparable
from textop.tables import Notations, Source, ValueType, as_frame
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
from textop.text.chunked import ChunkedText
from textop.text.fitting import VocabularyKind
from textop.text.kinds.tfidf import TfIdf
from textop.threads import in_threads, row_spans

__all__ = [
    "Block",
    "ChunkedContext",
    "ChunkedText",
    "Connect",
    "DataError",
    "Encoding",
    "Examples",
    "FeatureKind",
    "Field",
    "FitContext",
    "FittedField",
    "Learner",
    "Mapper",
    "Matrix",
    "MatrixVar",
    "ModelFileError",
    "Notations",
    "OpType",
    "Options",
    "Pass",
    "Passes",
    "PatternTokenizer",
    "Predictor",
    "Reader",
    "SchemaError",
    "Source",
    "SparseVar",
    "Step",
    "Text",
    "TextOptions",
    "TextVar",
    "TfIdf",
    "Tokenizer",
    "TrainingText",
    "ValueType",
    "Var",
    "Vocabulary",
    "VocabularyKind",
    "Words",
    "WordsVar",
    "as_frame",
    "comparable",
    "dense",
    "feature_table",
    "fit_chunks",
    "graph",
    "hookimpl",
    "in_threads",
    "needing_extra",
    "note",
    "op",
    "randomized_svd",
    "row_spans",
    "suggest",
    "summarize",
    "task",
    "threaded_product",
]
