"""Putting a model to use: the ranked list, what acting is worth, changes, and a separate test."""
