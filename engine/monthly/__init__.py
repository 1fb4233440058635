"""Repeats a project on newer files, and tells whether its model should be kept or renewed."""
