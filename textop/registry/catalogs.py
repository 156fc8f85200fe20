"""Everything that plugins have registered, by name."""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any

import pluggy

from textop.errors import PluginError, SchemaError, suggest
from textop.registry import hooks
from textop.schema import Field

_BUILT_IN = ("textop.optypes", "textop.text.plugin", "textop.learners.plugin")


class Catalog(dict[str, Any]):
    """The things of one sort, and the plugin that each came from."""

    def __init__(self, noun: str, hook: pluggy.HookCaller) -> None:
        self.noun = noun
        self.plugins: dict[str, str] = {}
        for implementation in hook.get_hookimpls():
            plugin = implementation.plugin_name
            for name, thing in dict(implementation.function()).items():  # type: ignore[call-overload]
                if name in self:
                    raise PluginError(
                        f'The {noun} "{name}" is registered by both {self.plugins[name]} and '
                        f"{plugin}. Rename it in one, or uninstall one."
                    )
                self[name], self.plugins[name] = thing, plugin

    def find(self, name: str, where: str = "") -> Any:
        if name not in self:
            problem = f'There is no {self.noun} "{name}". {suggest(name, self)}'
            raise SchemaError(f"{where}: {problem}" if where else problem)
        return self[name]


class Registry:
    """The built-in plugins, the installed ones, and any given here (modules or objects)."""

    def __init__(self, plugins: Iterable[object] = ()) -> None:
        manager = pluggy.PluginManager("textop")
        manager.add_hookspecs(hooks)
        try:
            for plugin in [*map(import_module, _BUILT_IN), *plugins]:
                manager.register(plugin)
            manager.load_setuptools_entrypoints("textop")
            manager.check_pending()
        except pluggy.PluginValidationError as error:
            known = ", ".join(name for name in vars(hooks) if name.startswith("textop_"))
            raise PluginError(f"{error}. The hooks are {known}.") from None
        except ImportError as error:
            raise PluginError(
                f"A plugin can't be loaded: {error}. Reinstall or remove it."
            ) from None
        self.op_types = Catalog("opType", manager.hook.textop_op_types)
        self.tokenizers = Catalog("tokenizer", manager.hook.textop_tokenizers)
        self.stop_lists = Catalog("stop list", manager.hook.textop_stop_lists)
        self.feature_kinds = Catalog("feature kind", manager.hook.textop_feature_kinds)
        self.learners = Catalog("learner", manager.hook.textop_learners)
        self.schedulers = Catalog("scheduler scheme", manager.hook.textop_schedulers)

    @property
    def catalogs(self) -> list[Catalog]:
        return [self.op_types, self.tokenizers, self.stop_lists, self.feature_kinds, self.learners]

    def op_type(self, field: Field) -> Any:
        return self.op_types.find(field.op_type, field.name)

    def identifiers(self, fields: Iterable[Field]) -> list[str]:
        """The fields that name a row."""
        return [field.name for field in fields if self.op_type(field).role == "identifier"]


def registry_with(plugins: Iterable[object] | None = None) -> Registry:
    """The registry for a call's `plugins=` argument."""
    return Registry(plugins) if plugins else _installed()


@cache
def _installed() -> Registry:
    return Registry()
