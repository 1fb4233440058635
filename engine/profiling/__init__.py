"""Describes a dataset: its columns, their distributions and the summary table."""
