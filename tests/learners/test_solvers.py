"""textop's own solvers find what scikit-learn's do. benchmarks/ times them."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier

from textop.learners.design import Design
from textop.learners.linear import Linear
from textop.learners.neural import Network
from textop.learners.ridge import STRENGTHS, fit_ridge
from textop.plugin import Block, Encoding, Examples, Step


class Terms(Step):
    names = transform = export = None


def examples(rows, classes, seed=0):
    """Generated rows of about ten terms each."""
    terms = sparse.random_array((rows, 300), density=0.03, rng=seed, dtype=np.float32).sign()
    signal = terms @ np.random.default_rng(9).normal(size=(300, max(classes, 1)))
    noisy = signal + np.random.default_rng(seed).normal(size=signal.shape)
    goal = noisy.argmax(axis=1) if classes else (noisy[:, 0] - noisy.mean()) / noisy.std()
    block = Block(Encoding("text", "terms", Terms()), sparse.csr_array(terms))
    return Examples([block], goal, classes, np.arange(rows))


@pytest.mark.parametrize("rows", [200, 1500])
def test_ridge(rows):
    known = examples(rows, 0)
    design, splits = Design(known.blocks), known.splits()
    matrix, ours = design.matrix.toarray(), fit_ridge(design, known.goal, splits, 1e-4)

    def error(strength):
        fits = ((Ridge(strength).fit(matrix[~s], known.goal[~s]), s) for s in splits.T)
        return sum(np.square(fit.predict(matrix[s]) - known.goal[s]).sum() for fit, s in fits)

    best = min(STRENGTHS[24:38], key=error)
    expected = Ridge(best).fit(matrix, known.goal).predict(matrix)
    assert ours.projection.apply(known.blocks)[:, 0] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("classes", [2, 5])
def test_logistic_regression(classes):
    known = examples(1500, classes)
    matrix = Design(known.blocks).matrix
    expected = LogisticRegression(C=3, tol=1e-8, max_iter=1000).fit(matrix, known.goal)
    ours = Linear(1 / 3).fit(known).predict(known.blocks)
    assert abs(ours - expected.predict_proba(matrix)).mean() < 0.01


def test_the_network_is_as_good_on_new_rows():
    known, new = examples(2000, 4), examples(1000, 4, seed=1)
    theirs = MLPClassifier(96, early_stopping=True, random_state=0)
    expected = theirs.fit(known.blocks[0].values, known.goal).predict_proba(new.blocks[0].values)
    ours = Network(10).fit(known).predict(new.blocks)
    right = [np.mean(chances.argmax(axis=1) == new.goal) for chances in (ours, expected)]
    assert right[0] > right[1] - 0.03


def test_many_classes_in_few_rows_are_not_too_sure():
    known, new = examples(300, 60), examples(300, 60, seed=1)
    matrix = Design(known.blocks).matrix
    scaled = new.blocks[0].values * matrix.data[0]
    expected = LogisticRegression(C=81, max_iter=1000).fit(matrix, known.goal).predict_proba(scaled)
    ours = Linear(1 / 81).fit(known).predict(new.blocks)
    assert ours.max(axis=1).mean() == pytest.approx(expected.max(axis=1).mean(), abs=0.05)
