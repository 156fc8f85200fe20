"""Pages for people: the report, and how fitted objects show themselves in a notebook."""
