"""Dialogs, and the questions that come with opening, saving and exporting."""
