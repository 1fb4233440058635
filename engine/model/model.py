"""The Model, which folds, studies, saved files and new data all use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.dataset import Column, Dataset
from engine.data.schema import ColumnSchema
from engine.model.encoding import Encoding, Features
from engine.model.parts import Predictor, calibrated, log_scores
from engine.model.preprocessor import MatrixFormat
from engine.model.recipe import Recipe
from engine.stats.calibration import with_prior

if TYPE_CHECKING:
    from engine.model.apply_recipe import PreparedRows

_BLOCK_CELLS = 5_000_000


@dataclass(frozen=True, eq=False)
class FittedEstimator:
    """One fitted classifier."""

    form: MatrixFormat
    predictor: Predictor
    learned: Array  # The classes that its training rows held.
    calibration: Array | None = None
    weight: float = 1.0  # In a blend, against the other members'.

    def predict_proba(self, features: Features, classes: int) -> Array:
        """Return a column for every class, with zero for one that the training rows lacked."""
        result = np.zeros((len(features), classes))
        result[:, self.learned] = self.predictor.predict_proba(features.matrix(self.form))
        if not np.isfinite(result).all():
            raise InputError("Its arithmetic broke down on these rows. Try more regularisation.")
        if self.calibration is not None:
            result = calibrated(log_scores(result), self.calibration)
        return result / result.sum(axis=1, keepdims=True)

    def calibrated(self, calibration: Array) -> "FittedEstimator":
        """Return it with this calibration applied after any that it has."""
        return replace(self, calibration=_after(self.calibration, calibration))


def _after(first: Array | None, second: Array) -> Array:
    """Return the one calibration that does what these do in turn."""
    return second if first is None else second[0] * first + np.r_[0, second[1:]]


@dataclass(frozen=True, eq=False)
class Model:
    classes: tuple[str, ...]
    encoding: Encoding
    members: tuple[FittedEstimator, ...]  # One or, in a blend, several.
    positive: int | None = None
    threshold: float | None = None  # None takes the likeliest class.
    # A fold's model is given columns that are already made, and has neither of these.
    recipe: Recipe | None = None
    inputs: tuple[ColumnSchema, ...] = ()
    # How many times as common each class is in real use as it was in training, if that is known.
    class_factors: tuple[float, ...] = ()
    calibration: Array | None = None  # Of a blend's mean, if that has been recalibrated.

    @property
    def member_shares(self) -> Array:
        weights = np.array([member.weight for member in self.members])
        return weights / weights.sum()

    def calibrated(self, calibration: Array) -> "Model":
        """Return it with this calibration applied after any that it has."""
        if len(self.members) == 1:
            return replace(self, members=(self.members[0].calibrated(calibration),))
        return replace(self, calibration=_after(self.calibration, calibration))

    def read(
        self,
        dataset: Dataset,
        renamed: Mapping[str, str],
        tables: Mapping[str, Dataset],
        as_of: str = "",
    ) -> "PreparedRows":
        """Make its input columns from a raw table, by its own steps."""
        from engine.model.raw_tables import prepare_rows  # Which loads Arrow.

        assert self.recipe is not None
        return prepare_rows(self.recipe, self.inputs, dataset, renamed, tables, as_of)

    def predict_proba(self, columns: Sequence[Column], rows: Array) -> Array:
        """Return each class's probability for these rows of its input columns."""
        step = max(1, _BLOCK_CELLS // (len(self.encoding.owners) + len(self.classes)))
        blocks = (rows[start : start + step] for start in range(0, len(rows), step))
        each = [self.of_features(self.encoding.transform(columns, block)) for block in blocks]
        return np.vstack([np.zeros((0, len(self.classes))), *each])

    def of_features(self, features: Features) -> Array:
        each = [member.predict_proba(features, len(self.classes)) for member in self.members]
        mean: Array = np.tensordot(self.member_shares, each, 1)
        if self.calibration is not None:
            mean = calibrated(log_scores(mean), self.calibration)
        return with_prior(mean, np.array(self.class_factors)) if self.class_factors else mean

    def predict(self, probabilities: Array) -> Array:
        """Return the class of each row."""
        if self.threshold is None or self.positive is None:
            return probabilities.argmax(axis=1)
        is_positive = probabilities[:, self.positive] >= self.threshold
        return np.where(is_positive, self.positive, 1 - self.positive)

    def plain(self) -> "Model":
        """Return the model with nothing of scikit-learn left in it."""
        members = (replace(each, predictor=each.predictor.plain()) for each in self.members)
        return replace(self, members=tuple(members))
