"""A model as users hold it: it scores, transforms and explains tables."""

from textop.model.model import Model, load, package

__all__ = ["Model", "load", "package"]
