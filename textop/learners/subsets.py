"""A learner that sees only some of the blocks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from textop.features import Block, MatrixVar
from textop.graph import Var
from textop.learners.examples import Examples
from textop.learners.interface import Learner, Predictor
from textop.learners.tuning import SettingsPath


def on_blocks(chosen: slice, path: SettingsPath) -> SettingsPath:
    def along(examples: Examples) -> Iterator[tuple[Learner, Predictor]]:
        for learner, fitted in path(replace(examples, blocks=examples.blocks[chosen])):
            yield _Subset(chosen, fitted.tuned() or learner), _SubsetFit(chosen, fitted)

    return along


@dataclass(frozen=True)
class _Subset(Learner):
    chosen: slice
    learner: Learner

    def fit(self, examples: Examples) -> Predictor:
        some = replace(examples, blocks=examples.blocks[self.chosen])
        return _SubsetFit(self.chosen, self.learner.fit(some))


@dataclass(frozen=True)
class _SubsetFit(Predictor):
    chosen: slice
    inner: Predictor

    def predict(self, blocks: Sequence[Block]) -> np.ndarray:
        return self.inner.predict(blocks[self.chosen])

    def export(self, blocks: Sequence[MatrixVar]) -> Var:
        return self.inner.export(blocks[self.chosen])
