"""Reads new data by what a model knows of each column."""
