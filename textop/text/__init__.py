"""The TEXT opType and its kinds of features. Only `textop.plugin` imports it."""
