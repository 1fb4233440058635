"""Steps: what the user does to a table before it is judged. No step learns from other rows."""
