"""What our own estimators share of scikit-learn's contract."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from engine.common.arrays import Array


class Estimator(ClassifierMixin, BaseEstimator):
    """A subclass gives `_fit` and `_probabilities`. Labels always follow the probabilities."""

    def fit(self, X: Any, y: Any) -> "Estimator":
        X, y = validate_data(self, X, y, **self._checks())
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("The training rows hold only one class.")
        self._fit(X, codes)
        return self

    def predict_proba(self, X: Any) -> Array:
        check_is_fitted(self)
        return self._probabilities(validate_data(self, X, reset=False, **self._checks()))

    def predict(self, X: Any) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _checks(self) -> dict[str, Any]:
        blanks_allowed = self.__sklearn_tags__().input_tags.allow_nan
        return {
            "dtype": (np.float64, np.float32),
            "ensure_all_finite": "allow-nan" if blanks_allowed else True,
        }

    def _fit(self, X: Array, codes: Array) -> None:
        raise NotImplementedError

    def _probabilities(self, X: Array) -> Array:
        raise NotImplementedError


def relevance(X: Array, codes: Array) -> Array:
    """For each column, the share of its variance that lies between the classes."""
    members = np.eye(codes.max() + 1, dtype=X.dtype)[codes]
    centred = X - X.mean(axis=0)
    between = ((members.T @ centred) ** 2 / np.maximum(members.sum(axis=0), 1)[:, None]).sum(axis=0)
    return between / np.maximum(np.einsum("ij,ij->j", centred, centred), 1e-12)
