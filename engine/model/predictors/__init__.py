"""What fitting ends in: a few small predictors that need only NumPy."""
