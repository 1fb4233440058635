"""The Explainer: a model, with what it takes to speak of it in the user's columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column
from engine.data.schema import ColumnSchema
from engine.inspection.background import made_up_rows
from engine.inspection.boosted import MOST_LEAVES, BoostedPathEvaluator, most_leaves
from engine.inspection.path_evaluators import (
    AdditivePathEvaluator,
    BayesPathEvaluator,
    PathEvaluator,
    ScorePathEvaluator,
    unwrapped,
)
from engine.inspection.training_summary import TrainingSummary
from engine.model.encoding import Features
from engine.model.model import FittedEstimator, Model
from engine.model.predictors.bayes import NaiveBayes
from engine.model.predictors.linear import Linear
from engine.model.predictors.trees import Trees
from engine.model.summaries import ColumnSummary

_BACKGROUND_ROWS = 32
_CROWD_ROWS = 128


@dataclass(frozen=True, eq=False)
class Shapley:
    """For each case: base + its contributions = its probability."""

    codes: Array  # The class whose chance is explained.
    probabilities: Array
    bases: Array
    contributions: Array  # Cases by columns.

    @classmethod
    def joined(cls, parts: Sequence["Shapley"]) -> "Shapley":
        fields = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, fields))


@dataclass(frozen=True, eq=False)
class Explainer:
    model: Model
    columns: tuple[ColumnSchema, ...]
    training_summary: TrainingSummary

    @property
    def summaries(self) -> tuple[ColumnSummary, ...]:
        return self.training_summary.summaries

    def _made_up(self, count: int) -> Array:
        average = self.training_summary.average
        return made_up_rows(self.model, self.columns, self.summaries, average, count)

    @cached_property
    def background(self) -> Array:
        """The raw inputs of the made-up rows that a case is set against."""
        return self._made_up(_BACKGROUND_ROWS)

    @cached_property
    def crowd(self) -> Array:
        """More such rows, for curves, which are cheaper."""
        return self._made_up(_CROWD_ROWS)

    @cached_property
    def base(self) -> Array:
        """The average chance of each class."""
        return self.predict_proba(self.background).mean(axis=0)

    @cached_property
    def walkers(self) -> list[PathEvaluator]:
        classes = len(self.model.classes)
        return [
            _walker_for(member, classes)(member, self.model.encoding, classes, self.background)
            for member in self.model.members
        ]

    def prepare(self) -> None:
        """Do now what the first question would otherwise wait for."""
        if self.is_quick:
            self.shapley(self.background[:1])

    @property
    def is_exact(self) -> bool:
        return all(walker.walks.weights is not None for walker in self.walkers)

    @property
    def is_quick(self) -> bool:
        """Whether its reasons need no calls of a predictor."""
        return all(isinstance(walker, ScorePathEvaluator) for walker in self.walkers)

    def raw(self, inputs: Sequence[Column]) -> Array:
        return self.model.encoding.transform(inputs, np.arange(len(inputs[0].values))).raw

    def predict_proba(self, raw: Array) -> Array:
        return self.model.of_features(Features(self.model.encoding.preprocessor, raw))

    def shapley(self, raw: Array, code: int | None = None) -> Shapley:
        """Of this class; else the positive one; else, of many, each case's likeliest."""
        chances = self.predict_proba(raw)
        code = self.model.positive if code is None else code
        codes = chances.argmax(axis=1) if code is None else np.full(len(raw), code)
        values = np.zeros((len(raw), len(self.columns)))
        for each in np.unique(codes).tolist():
            cases = np.flatnonzero(codes == each)
            for walker in self.walkers:
                values[np.ix_(cases, walker.columns)] += walker.values(raw[cases], each)
        values /= len(self.walkers)
        values[np.abs(values) < 1e-12] = 0
        own, bases = chances[np.arange(len(raw)), codes], self.base[codes]
        # Walks are in single precision. What that loses is shared out by size.
        sizes = np.abs(values)
        lost = own - bases - values.sum(axis=1)
        values += sizes * (lost / np.maximum(sizes.sum(axis=1), 1e-300))[:, None]
        return Shapley(codes, own, bases, values)


def _walker_for(member: FittedEstimator, classes: int) -> type[PathEvaluator]:
    predictor = unwrapped(member.predictor)[1]
    if len(member.learned) < classes:
        return PathEvaluator
    if isinstance(predictor, Linear):
        return AdditivePathEvaluator
    if isinstance(predictor, NaiveBayes):
        return BayesPathEvaluator
    if isinstance(predictor, Trees) and predictor.base is not None:
        return BoostedPathEvaluator if most_leaves(predictor) <= MOST_LEAVES else PathEvaluator
    return PathEvaluator
