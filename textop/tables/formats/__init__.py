"""A source for each place where a table may be kept."""
