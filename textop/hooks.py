"""The hooks that a plugin may implement. Each returns a mapping from names to what it adds."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from textop.features import OpType
    from textop.learners import Learner
    from textop.scheduling import Connect
    from textop.schema import TextOptions
    from textop.text import FeatureKind, Tokenizer

hookspec = pluggy.HookspecMarker("textop")
hookimpl = pluggy.HookimplMarker("textop")


@hookspec
def textop_op_types() -> Mapping[str, OpType]:
    """Values for a field's `opType`."""
    raise NotImplementedError


@hookspec
def textop_tokenizers() -> Mapping[str, Callable[[TextOptions], Tokenizer]]:
    """Values for `tokenizer`: functions that make one from the field's text block."""
    raise NotImplementedError


@hookspec
def textop_stop_lists() -> Mapping[str, Callable[[], Iterable[str]]]:
    """Values for `stopWords`: functions that load the words."""
    raise NotImplementedError


@hookspec
def textop_feature_kinds() -> Mapping[str, type[FeatureKind]]:
    """Values for a feature's `kind`."""
    raise NotImplementedError


@hookspec
def textop_learners() -> Mapping[str, Learner]:
    """Values for `--learner`."""
    raise NotImplementedError


@hookspec
def textop_schedulers() -> Mapping[str, Connect]:
    """Schemes for the address of `--scheduler`: functions that connect to one."""
    raise NotImplementedError
