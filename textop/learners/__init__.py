"""From blocks of features to predictions."""

from textop.learners.average import Average, learner_named
from textop.learners.examples import Examples
from textop.learners.interface import Learner, Predictor

__all__ = ["Average", "Examples", "Learner", "Predictor", "learner_named"]
