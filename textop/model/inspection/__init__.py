"""What a model file holds, read from the file alone."""

from textop.model.inspection.summary import inspect

__all__ = ["inspect"]
