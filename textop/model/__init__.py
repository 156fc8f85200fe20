"""The model file: making it, opening it and running it."""

from textop.model.files import load, package
from textop.model.metadata import Metadata
from textop.model.model import Model

__all__ = ["Metadata", "Model", "load", "package"]
