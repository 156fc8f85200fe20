"""Lighthouse variables: a quantity that few rows have, estimated from the text for all."""

from typing import Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, field_validator, model_validator

from textop.plugin import DataError, Step, TrainingText, note, numbers_in
from textop_svd.components import Components
from textop_svd.lsa import LsaOptions
from textop_svd.projection import Projection

_LEAST_KNOWN = 3
_PENALTIES = np.geomspace(1e-6, 1e3, 37)  # as multiples of the scores' mean squared singular value


class Lighthouse(LsaOptions):
    """A mostly missing number, regressed on LSA components where it is known."""

    components: Components = 200
    field: str | None = Field(None, min_length=1)
    """The column that holds the number in some rows."""
    pattern: str | None = Field(None, min_length=1, max_length=10_000)
    """An RE2 pattern whose first group is the number, in the texts that state it."""

    @field_validator("pattern")
    @classmethod
    def _has_a_group(cls, pattern: str | None) -> str | None:
        if pattern is not None:
            try:
                _first_groups(pa.array([""]), pattern)
            except pa.ArrowInvalid as error:
                raise ValueError(
                    f"{error}. Write it in RE2 syntax, with the number in parentheses, "
                    r'as in "(\d+) sq ft".'
                ) from None
        return pattern

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.field is None) == (self.pattern is None):
            raise ValueError('give either a "field" or a "pattern" to take the number from.')
        return self

    def needs(self) -> dict[str, Literal["number"]]:
        return {self.field: "number"} if self.field else {}

    def fit(self, text: TrainingText) -> Step:
        if self.field:
            numbers = text.context.column(self.field, "number").to_numpy()
        else:
            numbers = _stated_numbers(text.strings, self.pattern or "")
        known = np.flatnonzero(np.isfinite(numbers))
        if len(known) < _LEAST_KNOWN:
            source = f'the field "{self.field}"' if self.field else f'the pattern "{self.pattern}"'
            raise DataError(
                f"lighthouse: {source} gives a number in {len(known)} of the {len(text):,} rows, "
                f"and at least {_LEAST_KNOWN} are needed. Check it, or remove this feature."
            )
        counts, (left, values, right) = self.space("lighthouse", text)
        slopes, intercept = _ridge(left[known].astype(float) * values, numbers[known])
        # The projection and the regression are both linear, so one weight for each type is left.
        weights = (right @ slopes)[:, None]
        top_words = counts.vocabulary.top_terms(weights)
        return Projection(counts, weights, [self.field or "value"], top_words, intercept=intercept)


def _first_groups(texts: pa.Array, pattern: str) -> pa.Array:
    """The first group of each text's first match, or null."""
    matching = pc.if_else(pc.match_substring_regex(texts, pattern), texts, None)
    return pc.replace_substring_regex(matching, rf"^(?s:.*?)(?:{pattern})(?s:.*)", r"\1")


def _stated_numbers(texts: pa.Array, pattern: str) -> np.ndarray:
    """NaN where there is none. A comma groups thousands in 1,200 and is a decimal mark in 1,5."""
    stated = _first_groups(texts, pattern)
    numbers = numbers_in(stated, decimal=".")
    if len(others := stated.filter(np.isnan(numbers)).drop_null()):
        note(
            f"lighthouse: the pattern's first group is no number in {len(others):,} of the rows, "
            f"as in {others[0].as_py()!r:.40}. Those rows count as not stating one."
        )
    return numbers


def _ridge(scores: np.ndarray, numbers: np.ndarray) -> tuple[np.ndarray, float]:
    """Slopes and intercept, under the penalty with the least leave-one-out error.

    Least squares would fit noise, since the known rows may be fewer than the components.
    """
    centre, mean = scores.mean(axis=0), numbers.mean()
    left, values, right = np.linalg.svd(scores - centre, full_matrices=False)
    squares, along = np.square(values)[:, None], left.T @ (numbers - mean)
    damped = squares + _PENALTIES * max(squares.mean(), 1e-9)
    residuals = (numbers - mean)[:, None] - left @ (along[:, None] * squares / damped)
    leverage = 1 / len(numbers) + np.square(left) @ (squares / damped)
    best = np.square(residuals / (1 - leverage)).sum(axis=0).argmin()
    slopes = right.T @ (along * values / damped[:, best])
    return slopes, float(mean - centre @ slopes)
