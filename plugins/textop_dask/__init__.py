"""textop on Dask: `fit`, `score` and `transform` for its DataFrames, and `--scheduler`."""

from contextlib import AbstractContextManager
from importlib import import_module
from typing import TYPE_CHECKING, Any

from textop.plugin import Mapper, hookimpl, needing_extra

if TYPE_CHECKING:
    from textop_dask.frames import fit, score, transform

__all__ = ["fit", "score", "transform"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'textop_dask' has no attribute {name!r}")
    return getattr(_module("frames"), name)


def connect(address: str) -> AbstractContextManager[Mapper]:
    """The workers of a Dask scheduler."""
    return _module("cluster").connect(address)


@hookimpl
def textop_schedulers() -> dict[str, Any]:
    return {"tcp": connect, "tls": connect}


def _module(name: str) -> Any:
    """Every fit loads this package, so Dask is imported only once it is used."""
    with needing_extra("dask", "Running on Dask"):
        return import_module(f"textop_dask.{name}")
