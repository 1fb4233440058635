"""The catalogue of classifiers, and how each is fitted."""
