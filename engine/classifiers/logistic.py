"""Logistic regression."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from engine.classifiers.entry import Task, Values
from engine.model.conversion import from_logistic
from engine.model.predictors.linear import Constant, Linear


def fit_baseline(task: Task, values: Values) -> Constant:
    return Constant(np.bincount(task.truth) / task.shape.rows)


def fit_logistic(task: Task, values: Values) -> Linear:
    estimator = LogisticRegression(C=1 / values["regularisation"], tol=3e-4, max_iter=300)
    return from_logistic(estimator.fit(task.X, task.truth))
