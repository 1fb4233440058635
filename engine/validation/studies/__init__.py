"""Studies, which refit a classifier on request: curves and permutation importance."""
