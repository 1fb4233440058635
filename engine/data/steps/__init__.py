"""Steps: what the user does to a table before it is judged. No step learns from other rows.

Each step is one class in its own file. `base.py` has the interface, and `catalogue.py` the list.
"""
