"""Draws chart values on matplotlib Figures."""
