"""The hooks that a plugin may implement. Each returns a mapping from names to what it adds."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pluggy

hookspec = pluggy.HookspecMarker("textop")
hookimpl = pluggy.HookimplMarker("textop")


@hookspec
def textop_op_types() -> Mapping[str, Any]:
    """Values for a field's `opType`: each an `OpType`."""
    raise NotImplementedError


@hookspec
def textop_tokenizers() -> Mapping[str, Callable[..., Any]]:
    """Values for `tokenizer`: functions that make a `Tokenizer` from the field's text block."""
    raise NotImplementedError


@hookspec
def textop_stop_lists() -> Mapping[str, Callable[[], Iterable[str]]]:
    """Values for `stopWords`: functions that load the words."""
    raise NotImplementedError


@hookspec
def textop_feature_kinds() -> Mapping[str, type]:
    """Values for a feature's `kind`: each a subclass of `FeatureKind`."""
    raise NotImplementedError


@hookspec
def textop_learners() -> Mapping[str, Any]:
    """Values for `--learner`: each a `Learner`."""
    raise NotImplementedError


@hookspec
def textop_schedulers() -> Mapping[str, Callable[[str], Any]]:
    """Schemes for the address of `--scheduler`: functions that connect, and give a `Mapper`."""
    raise NotImplementedError
