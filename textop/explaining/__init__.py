"""Why a row got its prediction, found by scoring it again with something left out.

That needs only the model file, so it works for every learner.
"""

from textop.explaining.rescoring import can_explain
from textop.explaining.rows import Effect, explain, explain_rows, important_columns
from textop.explaining.terms import strongest_terms

__all__ = [
    "Effect",
    "can_explain",
    "explain",
    "explain_rows",
    "important_columns",
    "strongest_terms",
]
