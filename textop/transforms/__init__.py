"""`fit`: from a table to a file that gives features."""

from textop.transforms.fitting import fit

__all__ = ["fit"]
