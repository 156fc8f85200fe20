"""The built-in learners."""

from textop.hooks import hookimpl
from textop.learners.interface import Learner
from textop.learners.linear import Linear
from textop.learners.trees import Boosting


@hookimpl
def textop_learners() -> dict[str, Learner]:
    return {"auto": Linear(), "linear": Linear(), "boosting": Boosting()}
