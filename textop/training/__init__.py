"""From a table and a goal to a validated model."""

from textop.training.evaluation import evaluate
from textop.training.metrics import Predictions
from textop.training.training import train

__all__ = ["Predictions", "evaluate", "train"]
