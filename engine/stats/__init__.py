"""Scores, curves, intervals and splits, as functions of a Sample and plain arrays."""
