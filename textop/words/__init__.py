"""From strings to words and terms, in the kernel and in the graph."""
