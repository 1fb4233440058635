"""Imported by a worker at its start, so that loading libraries is in no classifier's runtime."""

import scipy.optimize  # noqa: F401
import sklearn.cluster
import sklearn.ensemble
import sklearn.linear_model
import sklearn.neighbors
import sklearn.neural_network
import sklearn.svm
import sklearn.tree  # noqa: F401
