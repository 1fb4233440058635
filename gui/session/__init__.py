"""The open Project, and the background tasks that change it."""
