"""The left column: dataset, classifiers, cross-validation, checks and Run."""
