"""Puts a run's numbers into sentences and tables."""
