"""textop."""
