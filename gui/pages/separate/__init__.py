"""The Test page: a model on rows from another place or time."""
