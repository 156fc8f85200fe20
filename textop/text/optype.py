"""The TEXT opType."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import pyarrow as pa

from textop.errors import SchemaError, TextopError
from textop.features import ChunkedContext, Encoding, FitContext, FittedField, OpType
from textop.features.passes import Passes
from textop.registry import Registry
from textop.schema import FeatureSpec, Field, TextOptions
from textop.tables import ValueType
from textop.text.chunked import ChunkedText
from textop.text.fitting import FeatureKind, TrainingText, reader_for
from textop.text.training_defaults import analysis_block, default_blocks
from textop.words.rules import stemmer


class TextType(OpType):
    """Free text, as the blocks of columns that its text block lists."""

    value_type = "text"

    def needs(self, field: Field, registry: Registry) -> Mapping[str, ValueType]:
        options = field.text or TextOptions()
        with _naming(field):
            reader_for(options, registry)
            if options.stem:
                stemmer(options.stem)
            kinds = [_kind(spec, registry) for spec in options.features]
        return {name: wanted for kind in kinds for name, wanted in kind.needs().items()}

    def for_training(self, field: Field, context: FitContext) -> list[Field]:
        # Where few fields are kept, plain counts are the ones that a person can read.
        is_settled = field.text or context.max_allowed_fields
        return [field] if is_settled else default_blocks(field, context)

    def fit(self, field: Field, column: pa.ChunkedArray, context: FitContext) -> FittedField:
        with _naming(field):
            default = analysis_block(context.registry) if context.is_for_analysis else TextOptions()
            text = TrainingText(column, field.text or default, context)
            encodings = [
                Encoding(field.name, spec.kind, _kind(spec, context.registry).fit(text), spec.label)
                for spec in text.options.features
            ]
            _refuse_repeated_names(encodings)
        return FittedField(encodings, text, text.reader)

    def fit_chunks(self, field: Field, context: ChunkedContext) -> Passes[FittedField]:
        with _naming(field):
            text, encodings = ChunkedText(field.name, field.text or TextOptions(), context), []
            yield from text.learn_stems()
            for spec in text.options.features:
                text.kind = spec.label or spec.kind
                step = yield from _kind(spec, context.registry).fit_chunks(text)
                encodings.append(Encoding(field.name, spec.kind, step, spec.label))
            _refuse_repeated_names(encodings)
        return FittedField(encodings, None, text.reader)


def _kind(spec: FeatureSpec, registry: Registry) -> FeatureKind:
    kind: type[FeatureKind] = registry.feature_kinds.find(spec.kind)
    return kind.parse(spec.model_extra, spec.kind)


def _refuse_repeated_names(encodings: list[Encoding]) -> None:
    for at, later in enumerate(encodings):
        for earlier in encodings[:at]:
            same_label = (earlier.label or earlier.kind) == (later.label or later.kind)
            if same_label and not set(earlier.step.names).isdisjoint(later.step.names):
                raise SchemaError(
                    f'two "{later.kind}" features give columns of the same name. '
                    'Give one a "label" of its own.'
                )


@contextmanager
def _naming(field: Field) -> Iterator[None]:
    """Start every message with the field, so that kinds need not know it."""
    try:
        yield
    except TextopError as error:
        error.args = (f"{field.name}: {error}",)
        raise
