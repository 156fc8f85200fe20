"""The learners that users name, as arrangements of the parts in this folder."""

from functools import partial

from textop.learners.average import Average
from textop.learners.examples import Examples
from textop.learners.interface import Learner
from textop.learners.neural import networks
from textop.learners.relevance import is_wide
from textop.learners.stacking import Stacked, Stacking
from textop.learners.subsets import on_blocks
from textop.learners.svm import margins
from textop.learners.trees import BoostedTrees, OneTree, RandomTrees
from textop.learners.tuning import SettingsPath, Tuned, each

_FEW_CLASSES = 10  # boosting grows a tree for each class
_FEW_ROWS = 1500
_BOOSTING = each(map(BoostedTrees, (60, 150, 400, 1000)))
_TELLING_MARGINS = partial(margins, power=0.5)


def tree(examples: Examples) -> Learner:
    least = 2 * max(examples.class_count, 2)
    sizes = each(OneTree(min(least * 3**step, 2000)) for step in range(6))
    return Tuned([sizes], Stacking(500, with_predictions=False))


def forest(examples: Examples) -> Learner:
    return Tuned([each(map(RandomTrees, (16, 4, 1)))], Stacking(50))


def boosting(examples: Examples) -> Learner:
    return Tuned([_BOOSTING], Stacking(50))


def neural(examples: Examples) -> Learner:
    return Tuned([networks])


def svm(examples: Examples) -> Learner:
    return Tuned([margins, _TELLING_MARGINS])


def auto(examples: Examples) -> Learner:
    extra_trees = RandomTrees(5 if examples.class_count else 3, extreme=True)
    has_text, rows = any(map(is_wide, examples.blocks)), len(examples)
    # Few rows can't show which learner is best, and a linear one then mostly is.
    linear = 0.15 + 0.8 * 100 / (100 + rows) if rows < _FEW_ROWS or not has_text else 0
    if examples.class_count <= 2:
        # Trees predict in steps. A smooth learner on the blocks themselves errs in other rows.
        smooth = [on_blocks(slice(1, None), networks)] * has_text
        return Tuned(
            [_BOOSTING, each([extra_trees]), *smooth], Stacking(100), linear, rescales=True
        )
    paths: list[SettingsPath] = [networks, _TELLING_MARGINS]
    if examples.class_count <= _FEW_CLASSES:
        paths.append(each([Stacked(Stacking(30), Average([BoostedTrees(100), extra_trees]))]))
    elif _has_numbers(examples):
        paths.append(each([Stacked(Stacking(100, with_predictions=False), extra_trees)]))
    return Tuned(paths, linear_share=linear / 2)


def _has_numbers(examples: Examples) -> bool:
    """Whether some field gives dense columns alone, which trees use better than the rest do."""
    with_sparse = {block.encoding.field for block in examples.blocks if block.is_sparse}
    return any(block.encoding.field not in with_sparse for block in examples.blocks)
