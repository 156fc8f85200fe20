"""Every name that a plugin may use. docs/plugins.md builds one."""

from textop import graph
from textop.common.progress import task
from textop.common.threads import in_threads, row_slices
from textop.errors import DataError, ModelFileError, SchemaError, needing_extra, note, suggest
from textop.features import (
    Block,
    Encoding,
    FitContext,
    FittedField,
    OpType,
    Reader,
    Step,
    dense,
)
from textop.features.passes import Pass
from textop.graph import SparseVar, Var, op
from textop.learners import Examples, Learner, Predictor
from textop.model.feature_files import feature_table
from textop.numerics.linalg import randomized_svd, threaded_product
from textop.registry.hooks import hookimpl
from textop.registry.scheduling import Mapper
from textop.schema import Field, Options, TextOptions
from textop.schema.spelling import comparable
from textop.tables import Notations, Source, ValueType, as_frame
from textop.tables.margins import numbers_in
from textop.text.fitting import FeatureKind, TrainingText
from textop.text.kinds.tfidf import TfIdf
from textop.transforms.chunked import fit_chunks, summarize
from textop.words.reading import Text, TextVar
from textop.words.tokenizers import PatternTokenizer, Tokenizer
from textop.words.vocabulary import Vocabulary
from textop.words.words import Words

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
    "Mapper",
    "ModelFileError",
    "Notations",
    "OpType",
    "Options",
    "Pass",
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
    "Words",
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
    "numbers_in",
    "op",
    "randomized_svd",
    "row_slices",
    "suggest",
    "summarize",
    "task",
    "threaded_product",
]
