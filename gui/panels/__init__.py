"""The left column: dataset, classifiers, cross-validation and Run."""
