"""From predictions to decisions: set on held-out rows, and made inside the graph."""
