"""Finds the table in a sheet: its header, and the rows that are data."""
