"""Why a row got its prediction, found by scoring it again with something left out.

That needs only the model file, so it works for every learner.
"""

from textop.model.explaining.rows import Effect, explain, explain_rows, important_columns

__all__ = ["Effect", "explain", "explain_rows", "important_columns"]
