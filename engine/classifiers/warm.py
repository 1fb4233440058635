"""Imported by a worker at its start, so that loading libraries is in no classifier's runtime."""

import sklearn.dummy
import sklearn.ensemble
import sklearn.linear_model
import sklearn.neighbors
import sklearn.neural_network  # noqa: F401

from engine.classifiers import (  # noqa: F401
    naive_bayes,
    polynomial,
    rbf_network,
    rotation_forest,
    support_vectors,
)
