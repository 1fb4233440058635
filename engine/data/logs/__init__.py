"""Logs: tables with many rows for each case, and what is made of them up to a cut-off."""
