"""Rules for characters and spellings, each as a kernel and as a graph."""
