"""Looks for what would make the scores lie."""
