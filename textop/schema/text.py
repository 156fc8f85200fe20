"""The `text` block of a field."""

from typing import Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from textop.schema.options import Options

MAX_TERMS = 10_000_000


class Pattern(Options):
    """A tokenizer whose words are the matches of a regular expression."""

    pattern: str = Field(min_length=1, max_length=10_000)
    """RE2 syntax; the leftmost, longest match wins."""


class FeatureSpec(Options):
    """One block of columns. The other keys are the settings of its kind."""

    model_config = ConfigDict(extra="allow")

    kind: str
    """A registered feature kind; `textop plugins` lists them."""
    label: str | None = None
    """Replaces the kind in column names, so that one kind can be used twice."""


class TextOptions(Options):
    """How a text field becomes words, terms and columns."""

    tokenizer: str | Pattern = "words"
    """A registered tokenizer, or a pattern."""
    lowercase: bool = True
    """Fold letter case."""
    punctuation: Literal["strip", "separate", "split", "keep"] = "strip"
    """What happens to punctuation at a word's edges; with split, inside it too."""
    markup: Literal["strip", "keep"] = "strip"
    """With strip, an HTML tag is a word break, and an entity is its character."""
    strip_accents: bool = False
    """Read `café` as `cafe`."""
    stop_words: str | list[str] = "english"
    """A registered list's name, "none", or a list of words."""
    stem: str | None = None
    """A Snowball language."""
    max_ngram_size: int = Field(2, ge=1, le=5, alias="maxNGramSize")
    """Terms are 1 to this many words."""
    min_document_frequency: float | None = Field(None, ge=0)
    """Least share of rows that hold a term, 0 to 1."""
    min_document_count: int | None = Field(None, ge=0)
    """Least number of rows that hold a term; 2 if neither minimum is given."""
    max_document_frequency: float = Field(1.0, gt=0, le=1)
    """Greatest share of rows that hold a term."""
    max_vocab_size: int | None = Field(1000, ge=1, le=MAX_TERMS)
    """Terms kept for each n-gram size; null keeps all."""
    vocabulary: list[str] | None = Field(None, min_length=1, max_length=MAX_TERMS)
    """A fixed list of terms, in place of learning them."""
    features: list[FeatureSpec] = Field(
        default_factory=lambda: [FeatureSpec(kind="counts")], min_length=1
    )
    """The blocks of columns to produce."""

    @field_validator("min_document_frequency")
    @classmethod
    def _is_a_share(cls, share: float | None) -> float | None:
        if share is not None and share > 1:
            raise ValueError(
                f"{share:g} is not a share of rows between 0 and 1. "
                "For a number of rows, use minDocumentCount."
            )
        return share

    @model_validator(mode="after")
    def _limits_leave_room(self) -> Self:
        if (self.min_document_frequency or 0) > self.max_document_frequency:
            raise ValueError("minDocumentFrequency is above maxDocumentFrequency. Lower it.")
        return self
