"""The built-in feature kinds."""
