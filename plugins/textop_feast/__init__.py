"""A saved transform or model as a Feast on-demand feature view."""

from textop.plugin import needing_extra

with needing_extra("feast", "A Feast feature view"):
    from textop_feast.computing import compute
    from textop_feast.views import feature_view

__all__ = ["compute", "feature_view"]
