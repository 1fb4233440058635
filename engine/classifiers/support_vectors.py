"""A support vector machine with real probabilities."""

import numpy as np
from sklearn.svm import SVC

from engine.classifiers.base import Estimator
from engine.classifiers.calibration import calibrated, learn_calibration
from engine.common.arrays import Array

_PARTS = 3


class SupportVectors(Estimator):
    """scikit-learn's SVC, calibrated on margins of rows held out from it.

    Unlike CalibratedClassifierCV, it copes with a class of one or two rows.
    """

    def __init__(self, cost: float = 1.0, kernel: str = "rbf", random_state: int | None = None):
        self.cost = cost
        self.kernel = kernel
        self.random_state = random_state

    def _fit(self, X: Array, codes: Array) -> None:
        self.machine_ = self._machine().fit(X, codes)
        shuffled = np.random.default_rng(self.random_state).permutation(len(codes))
        part = np.empty(len(codes), int)
        part[shuffled[np.argsort(codes[shuffled], kind="stable")]] = np.arange(len(codes)) % _PARTS
        alone = np.bincount(codes)[codes] == 1  # Such a row can never be held out.
        margins = np.zeros((len(codes), len(self.classes_)))
        if alone.any():
            margins[alone] = _margins(self.machine_, X[alone])
        for held in ((part == index) & ~alone for index in range(_PARTS)):
            if held.any():
                margins[held] = _margins(self._machine().fit(X[~held], codes[~held]), X[held])
        self.calibration_ = learn_calibration(margins, codes)

    def _machine(self) -> SVC:
        return SVC(C=self.cost, kernel=self.kernel)

    def _probabilities(self, X: Array) -> Array:
        return calibrated(_margins(self.machine_, X), self.calibration_)


def _margins(machine: SVC, X: Array) -> Array:
    margins = machine.decision_function(X)
    return np.c_[-margins, margins] if margins.ndim == 1 else margins
