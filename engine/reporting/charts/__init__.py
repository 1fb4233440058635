"""Turns a run's numbers into the values of charts, which engine/plotting draws."""
