"""Cells of any type or spelling, as the type that a field needs."""
