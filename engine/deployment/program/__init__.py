"""A model's work on one case, as a few operations that Excel, SQL and JavaScript all have."""
