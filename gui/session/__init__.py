"""The open work, and the background tasks that change it."""
