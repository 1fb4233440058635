"""The Explainer: a model, with what it takes to speak of it in the user's columns.

A model keeps no training rows, so its background rows are made up from each column's summary.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column
from engine.data.schema import ColumnSchema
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
from engine.model.parts import Encoder
from engine.model.predictors import Linear, NaiveBayes, Trees
from engine.model.summaries import QUANTILES, ColumnSummary

_BACKGROUND_ROWS = 32
_LARGE_BACKGROUND_ROWS = 128
_CANDIDATES = 32
_MOST_ROUNDS = 60
_NEAR_ENOUGH = 2e-4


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

    def _make_background(self, count: int) -> Array:
        average = self.training_summary.average
        return _background_rows(self.model, self.columns, self.summaries, average, count)

    @cached_property
    def background(self) -> Array:
        """The raw inputs of the background rows that a case is set against."""
        return self._make_background(_BACKGROUND_ROWS)

    @cached_property
    def large_background(self) -> Array:
        """More such rows, for partial dependence, which is cheaper to work out."""
        return self._make_background(_LARGE_BACKGROUND_ROWS)

    @cached_property
    def base(self) -> Array:
        """The average chance of each class."""
        return self.predict_proba(self.background).mean(axis=0)

    @cached_property
    def evaluators(self) -> list[PathEvaluator]:
        """One for each member, which takes any correction to a prevalence as its own.

        For a blend that is only near the truth, and `shapley` shares out what is left.
        """
        classes, members = len(self.model.classes), self.model.members
        if (calibration := self.model.calibration) is not None:
            members = tuple(each.calibrated(calibration) for each in members)
        if factors := self.model.class_factors:
            members = tuple(each.calibrated(np.r_[1, np.log(factors)]) for each in members)
        return [
            _evaluator_for(member, classes)(member, self.model.encoding, classes, self.background)
            for member in members
        ]

    def prepare(self) -> None:
        """Do now what the first question would otherwise wait for."""
        if self.is_quick:
            self.shapley(self.background[:1])

    @property
    def is_exact(self) -> bool:
        return all(evaluator.paths.weights is not None for evaluator in self.evaluators)

    @property
    def is_quick(self) -> bool:
        """Whether its reasons need no calls of a predictor."""
        return all(isinstance(evaluator, ScorePathEvaluator) for evaluator in self.evaluators)

    def raw(self, inputs: Sequence[Column]) -> Array:
        return self.model.encoding.transform(inputs, np.arange(len(inputs[0].values))).raw

    def predict_proba(self, raw: Array) -> Array:
        return self.model.of_features(Features(self.model.encoding.preprocessor, raw))

    def shapley(self, raw: Array, code: int | None = None) -> Shapley:
        """Explain this class; else the positive one; else, of many, each case's likeliest."""
        probabilities = self.predict_proba(raw)
        code = self.model.positive if code is None else code
        codes = probabilities.argmax(axis=1) if code is None else np.full(len(raw), code)
        values = np.zeros((len(raw), len(self.columns)))
        for each in np.unique(codes).tolist():
            cases = np.flatnonzero(codes == each)
            for evaluator, share in zip(self.evaluators, self.model.member_shares, strict=True):
                own = evaluator.values(raw[cases], each)
                values[np.ix_(cases, evaluator.columns)] += share * own
        values[np.abs(values) < 1e-12] = 0
        own, bases = probabilities[np.arange(len(raw)), codes], self.base[codes]
        # Paths are in single precision. What that loses is shared out by size.
        sizes = np.abs(values)
        lost = own - bases - values.sum(axis=1)
        values += sizes * (lost / np.maximum(sizes.sum(axis=1), 1e-300))[:, None]
        return Shapley(codes, own, bases, values)


def _evaluator_for(member: FittedEstimator, classes: int) -> type[PathEvaluator]:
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


def inputs_for(schema: ColumnSchema, encoder: Encoder, values: Array) -> Array:
    """Return a row of raw inputs for each of these numbers, days or codes. NaN is a blank."""
    if schema.kind == "category":
        values = np.nan_to_num(values, nan=-1).astype(np.int32)
    column = Column(schema.name, schema.kind, values)
    return np.atleast_2d(encoder.transform(column, np.arange(len(values)))).T


def _background_rows(
    model: Model,
    columns: Sequence[ColumnSchema],
    summaries: Sequence[ColumnSummary],
    average: Array | None,
    count: int,
) -> Array:
    """Make up raw inputs. Each column runs evenly through its spread, in an order of its own."""
    random = np.random.default_rng(0)
    every = zip(columns, model.encoding.encoders, summaries, strict=True)
    raw = np.hstack([_spread(*each, count)[random.permutation(count)] for each in every])
    return raw if average is None else _with_average(model, raw, average, random)


def _spread(schema: ColumnSchema, encoder: Encoder, summary: ColumnSummary, count: int) -> Array:
    filled = count - round(count * summary.blank)
    along = (np.arange(filled) + 0.5) / max(filled, 1)
    places = (along * QUANTILES).astype(int)
    if schema.kind == "text":
        raw = np.zeros((count, len(encoder.are_categories)))
        raw[:, -1] = np.nan  # A blank text has no length.
        for place, quantiles in enumerate(summary.inputs):
            raw[:filled, place] = np.random.default_rng(place).permutation(quantiles[places])
        return raw
    values = np.full(count, np.nan)
    if len(summary.shares):
        values[:filled] = np.searchsorted(np.cumsum(summary.shares), along)
    elif len(summary.quantiles):
        values[:filled] = summary.quantiles[places]
    return inputs_for(schema, encoder, values)


def _with_average(model: Model, raw: Array, average: Array, random: np.random.Generator) -> Array:
    """Swap cells within columns until the rows' mean chance is that of the training rows.

    Columns that go together in real rows do not in shuffled ones, and that shifts the mean.
    """
    owners, preprocessor = model.encoding.owners, model.encoding.preprocessor
    probabilities = model.of_features(Features(preprocessor, raw))
    for _ in range(_MOST_ROUNDS * max(1, len(raw) // 64)):
        gap = probabilities.mean(axis=0) - average
        if np.abs(gap).max() < _NEAR_ENOUGH:
            break
        pairs = random.integers(len(raw), size=(_CANDIDATES, 2))
        # From one column to half of them, since in a wide table one alone does little.
        shares = random.uniform(0, 0.5, (_CANDIDATES, 1, 1))
        is_swapped = (random.random((_CANDIDATES, 1, owners[-1] + 1)) < shares)[..., owners]
        swapped = np.where(is_swapped, raw[pairs[:, ::-1]], raw[pairs])
        after = model.of_features(Features(preprocessor, swapped.reshape(-1, raw.shape[1])))
        after = after.reshape(_CANDIDATES, 2, -1)
        gaps = gap + (after - probabilities[pairs]).sum(axis=1) / len(raw)
        best = int((gaps**2).sum(axis=1).argmin())
        if gaps[best] @ gaps[best] < gap @ gap:
            raw[pairs[best]] = swapped[best]
            probabilities[pairs[best]] = after[best]
    return raw
