"""HTML from templates, and how fitted objects show themselves in a notebook."""
