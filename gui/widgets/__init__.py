"""Small parts that panels, tabs and dialogs share."""
