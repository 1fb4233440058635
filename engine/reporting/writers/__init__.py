"""Writes outlines, slides and tables as PDF, Word, PowerPoint, Excel and CSV files."""
