"""A form for each kind of step."""
