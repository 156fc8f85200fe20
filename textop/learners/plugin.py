"""The built-in learners."""

from textop.learners.examples import Examples
from textop.learners.interface import Learner, Predictor
from textop.learners.linear import Linear
from textop.registry.hooks import hookimpl

_RECIPES = {
    "auto": "An average of the learners that suit the goal, weighed by validation.",
    "tree": "One decision tree on the numbers, the categories and the most telling terms.",
    "forest": "A random forest on the numbers, the categories and summaries of the terms.",
    "boosting": "Gradient-boosted trees on the numbers, the categories and summaries of the terms.",
    "neural": "A neural network with one hidden layer, trained while validation improves.",
    "svm": "A linear support vector machine, with its cost chosen by validation.",
}


class _Recipe(Learner):
    """Stands for a function in `recipes`, which imports scikit-learn, until it is fitted."""

    def __init__(self, name: str) -> None:
        self.name, self.__doc__ = name, _RECIPES[name]

    def fit(self, examples: Examples) -> Predictor:
        from textop.learners import recipes

        learner: Learner = getattr(recipes, self.name)(examples)
        return learner.fit(examples)


@hookimpl
def textop_learners() -> dict[str, Learner]:
    return {"linear": Linear()} | {name: _Recipe(name) for name in _RECIPES}
