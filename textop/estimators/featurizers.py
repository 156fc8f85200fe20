"""textop's transforms as scikit-learn transformers."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, estimator_html_repr
from sklearn.utils._set_output import _get_output_config
from sklearn.utils.validation import check_is_fitted

from textop.datasets.selection import FieldLimit
from textop.errors import DataError
from textop.estimators.conversion import Convertible
from textop.features import Block, Matrix, side_by_side
from textop.features.verification import sample_rows
from textop.model import Model
from textop.registry import registry_with
from textop.schema import SchemaLike
from textop.tables import STRING_TYPES, TableLike, convert, open_aligned
from textop.transforms.exporting import export_transform
from textop.transforms.fitting import fit_features


class _Featurizer(Convertible, TransformerMixin, BaseEstimator):
    plugins: Iterable[object] | None
    seed: int

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Matrix:
        return self._joined(self._fit(X))

    def transform(self, X: Any) -> Matrix:
        """SciPy CSR when every block is sparse, else a NumPy array; float32 either way."""
        check_is_fitted(self)
        source = open_aligned(self._as_table(X))
        rows = source.read(self.transform_.inputs, self.transform_.notations)
        return self._joined(self.transform_.transform(rows))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.transform_.names, object)

    def to_model(self, *, sparse: bool = False) -> Model:
        """The ONNX form of this transform, checked against it on sample rows."""
        check_is_fitted(self)
        registry = registry_with(self.plugins)
        sample = self._sample or _stand_in_rows(self.transform_)
        return export_transform(self.transform_, registry, sample, rows=self.n_rows_, sparse=sparse)

    def save(self, path: str | os.PathLike[str], *, sparse: bool = False) -> None:
        """Write one ONNX file. With `sparse` it gives rows, columns and values, not a matrix."""
        self.to_model(sparse=sparse).save(path)

    def _repr_html_(self) -> str:
        from textop.rendering.notebook import transform_html

        if not hasattr(self, "transform_"):
            return str(estimator_html_repr(self))
        return transform_html(type(self).__name__, self.transform_, self.n_rows_)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        """A notebook asks this first, and scikit-learn's would answer with its own diagram."""
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def _fit(self, X: Any) -> list[Block]:
        table, registry = self._as_table(X), registry_with(self.plugins)
        self.transform_, blocks, rows = fit_features(
            table, self._schema(X), registry, self.seed, **self._selection()
        )
        self.n_rows_ = len(rows)
        self._sample = sample_rows(rows.select(list(self.transform_.inputs)))
        return blocks

    def _selection(self) -> dict[str, Any]:
        return {}

    def _joined(self, blocks: list[Block]) -> Matrix:
        wants_frame = _get_output_config("transform", self)["dense"] != "default"
        return side_by_side(blocks, as_sparse=False if wants_frame else None)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds no training row."""
        state = super().__getstate__()
        return {**state, "_sample": None} if "_sample" in state else state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.allow_nan = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _as_table(self, X: Any) -> TableLike:
        raise NotImplementedError

    def _schema(self, X: Any) -> SchemaLike | None:
        raise NotImplementedError


class Featurizer(_Featurizer):
    """Features for a whole table: pandas, Polars, Arrow or a file. With no schema, one is detected.

    >>> table = {"notes": ["oil leak", "hose leak"], "hours": [1.5, 4]}
    >>> schema = [{"fieldName": "notes", "opType": "TEXT"},
    ...           {"fieldName": "hours", "opType": "CONTINUOUS"}]
    >>> Featurizer(schema).fit(table).get_feature_names_out().tolist()
    ['notes__counts__leak', 'hours']
    """

    def __init__(
        self,
        schema: SchemaLike | None = None,
        *,
        goal: str | None = None,
        max_allowed_fields: int | None = None,
        redundancy_filter: bool = False,
        seed: int = 0,
        plugins: Iterable[object] | None = None,
    ) -> None:
        self.schema = schema
        self.goal = goal
        self.max_allowed_fields = max_allowed_fields
        self.redundancy_filter = redundancy_filter
        self.seed = seed
        self.plugins = plugins

    def _fit(self, X: Any) -> list[Block]:
        source = open_aligned(X)
        blocks = super()._fit(source)
        self.feature_names_in_ = np.array(source.columns, object)
        self.n_features_in_ = len(source.columns)
        return blocks

    def _as_table(self, X: Any) -> TableLike:
        return X

    def _schema(self, X: Any) -> SchemaLike | None:
        return self.schema

    def _selection(self) -> dict[str, Any]:
        limit = FieldLimit.of(self.max_allowed_fields, self.redundancy_filter)
        return {"goal": self.goal, "limit": limit}


class TextFeaturizer(_Featurizer):
    """Features for one column of text: a list, a Series or a one-column table.

    The parameters are the keys of a schema's text block, in snake_case.

    >>> vectorizer = TextFeaturizer()
    >>> vectorizer.fit_transform(["Oil leak.", "oil LEAK, oil"]).toarray().tolist()
    [[1.0, 1.0, 1.0], [2.0, 1.0, 1.0]]
    >>> vectorizer.get_feature_names_out().tolist()
    ['counts__oil', 'counts__leak', 'counts__oil leak']
    """

    def __init__(
        self,
        *,
        tokenizer: str | dict[str, str] = "words",
        lowercase: bool = True,
        punctuation: str = "strip",
        markup: str = "strip",
        strip_accents: bool = False,
        stop_words: str | Iterable[str] | None = "english",
        stem: str | None = None,
        max_ngram_size: int = 2,
        min_document_frequency: float | None = None,
        min_document_count: int | None = None,
        max_document_frequency: float = 1.0,
        max_vocab_size: int | None = 1000,
        vocabulary: Sequence[str] | None = None,
        features: Sequence[dict[str, Any]] | None = None,
        seed: int = 0,
        plugins: Iterable[object] | None = None,
    ) -> None:
        self.tokenizer = tokenizer
        self.lowercase = lowercase
        self.punctuation = punctuation
        self.markup = markup
        self.strip_accents = strip_accents
        self.stop_words = stop_words
        self.stem = stem
        self.max_ngram_size = max_ngram_size
        self.min_document_frequency = min_document_frequency
        self.min_document_count = min_document_count
        self.max_document_frequency = max_document_frequency
        self.max_vocab_size = max_vocab_size
        self.vocabulary = vocabulary
        self.features = features
        self.seed = seed
        self.plugins = plugins

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        start = len(f"{self.field_}__") if hasattr(self, "field_") else 0
        return np.array([name[start:] for name in super().get_feature_names_out()], object)

    def _fit(self, X: Any) -> list[Block]:
        # The saved graph's input is named after the column, where that has a name.
        names = getattr(X, "column_names", None) or getattr(X, "columns", [getattr(X, "name", "")])
        name = next(iter(names), None)
        self.field_ = name.strip() if isinstance(name, str) and name.strip() else "text"
        return super()._fit(X)

    def _as_table(self, X: Any) -> TableLike:
        if isinstance(X, str | bytes):
            raise DataError("Expected a column of texts, not one string. Put it in a list.")
        return {self.field_: convert(X, "text", self.field_)}

    def _schema(self, X: Any) -> SchemaLike:
        text = {
            key: value.tolist() if isinstance(value, np.ndarray | np.generic) else value
            for key, value in self.get_params(deep=False).items()
            if key not in ("seed", "plugins")
        }
        text["stop_words"] = "none" if self.stop_words is None else text["stop_words"]
        if isinstance(self.stop_words, set | frozenset):
            text["stop_words"] = sorted(self.stop_words)
        if self.features is None:
            del text["features"]
        return [{"fieldName": self.field_, "opType": "TEXT", "text": text}]


def _stand_in_rows(transform: Any) -> pa.Table:
    """For a transform that was unpickled: rows made of its own feature names."""
    columns = {}
    for field, value_type in transform.inputs.items():
        names = [n for e in transform.encodings if e.field == field for n in e.step.names[:200]]
        texts = [" ".join(names[at::20]) for at in range(20)]
        cells = texts if value_type in STRING_TYPES else [0, 1] * 10
        columns[field] = convert(cells, value_type, field)
    return pa.table(columns)
