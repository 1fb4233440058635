"""A model as one SELECT for SQLite."""
