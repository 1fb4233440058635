"""The list of steps, and a form for each kind."""
