"""Formulas as a spreadsheet has them: text to a tree, and the tree to a column."""
