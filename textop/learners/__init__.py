"""From blocks of features to predictions."""

from textop.learners.examples import Examples
from textop.learners.interface import Learner, Predictor

__all__ = ["Examples", "Learner", "Predictor"]
