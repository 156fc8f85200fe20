"""The plugin hooks, and what has been registered through them."""

from textop.registry.catalogs import Registry, registry_with

__all__ = ["Registry", "registry_with"]
