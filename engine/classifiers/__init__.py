"""The catalogue, our own estimators, and the preparation of columns."""
