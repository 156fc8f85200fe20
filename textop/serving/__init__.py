"""A model file as an HTTP service."""

from textop.errors import needing_extra

with needing_extra("serve", "Serving"):
    from textop.serving.app import create_app
    from textop.serving.server import serve

__all__ = ["create_app", "serve"]
