"""A Model: the whole way from a table to probabilities, in plain arrays."""
