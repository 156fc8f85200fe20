"""From a table and a goal to a validated model."""

from textop.training.comparison import compare
from textop.training.evaluation import evaluate
from textop.training.predictions import Predictions
from textop.training.training import train

__all__ = ["Predictions", "compare", "evaluate", "train"]
