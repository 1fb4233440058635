"""Gradient boosting for small tables, with symmetric trees as in CatBoost (Prokhorenkova, 2018).

All the nodes of a level ask one question, and one tree a round serves every class. Each tree
chooses among a random draw of questions, with some noise. All that holds it back from fitting
chance. The inner folds' models grow in step with the real one, and say when to stop.

Arrays are models by leaves by sums by rows. The sums are each class's residuals, then the doubt.
"""

from dataclasses import dataclass

import numpy as np

from engine.classifiers.class_scores import (
    as_probabilities,
    class_indicators,
    class_shares,
    own_shares,
    starting_scores,
)
from engine.classifiers.entry import FitTask, SettingValues
from engine.classifiers.inner_folds import InnerFolds, SelfTesting
from engine.classifiers.training import rarity
from engine.common.arrays import Array
from engine.model.conversion import Compiled
from engine.model.parts import Predictor, in_blocks
from engine.model.predictors import Constant, Trees

ROUNDS_WITHOUT_STOPPING = 50
_MOST_CUTS = 127  # Of a column.
_FEWEST_DRAWN, _MOST_DRAWN = 64, 256
_PENALTY = 1.0
_NOISE = 1.0  # About what a question gains by chance.
_PATIENCE = 12
_LEAST_GAIN = 2e-4  # Of log loss.
_FEWEST_ROUNDS = 20
_FOR_ALL_ROWS = 1.15  # More rows bear more rounds than the inner folds' do.


@dataclass(frozen=True, eq=False)
class _Grown:
    """The trees of the model on all rows. A leaf's number has a bit for each level's answer."""

    columns: Array  # Trees by levels.
    thresholds: Array
    values: Array  # Trees by leaves by classes.
    base: Array

    def leaves(self, X: Array) -> Array:
        answers = np.ascontiguousarray(X.T)[self.columns] > self.thresholds[..., None]
        leaves = np.zeros((len(answers), len(X)), np.uint8)
        for level in range(answers.shape[1]):
            leaves += leaves + answers[:, level]
        return leaves + self.values.shape[1] * np.arange(len(leaves))[:, None]

    def predict_proba(self, X: Array) -> Array:
        values = self.values.reshape(-1, len(self.base))

        def of_block(block: Array) -> Array:
            sums = values.take(self.leaves(block), axis=0).sum(axis=0, dtype=float)
            return as_probabilities((sums + self.base).T)

        return in_blocks(of_block, X, self.columns.size * len(self.base))

    def as_trees(self, X: Array) -> Trees:
        """Write each tree out for each class, its nodes level by level."""
        count, leaves, classes = self.values.shape
        own = np.arange(2 * leaves - 1)
        is_leaf = own >= leaves - 1
        level = np.minimum(np.log2(own + 1).astype(int), self.columns.shape[1] - 1)
        rows = [np.bincount(self.leaves(X).ravel(), minlength=count * leaves).reshape(count, -1)]
        while rows[0].shape[1] > 1:
            rows.insert(0, rows[0][:, ::2] + rows[0][:, 1::2])
        values = np.zeros((count, classes, len(own)), np.float32)
        values[..., is_leaf] = self.values.transpose(0, 2, 1)
        roots = np.arange(count * classes) * len(own)
        children = np.where(is_leaf[:, None], own[:, None], 2 * own[:, None] + [1, 2])

        def for_each_class(by_node: Array, kind: type) -> Array:
            return np.repeat(by_node, classes, axis=0).ravel().astype(kind)

        return Trees(
            roots=roots,
            features=for_each_class(np.where(is_leaf, 0, self.columns[:, level]), np.int32),
            thresholds=for_each_class(np.where(is_leaf, 0, self.thresholds[:, level]), np.float32),
            children=(roots[:, None, None] + children).reshape(-1, 2).astype(np.int32),
            rows=for_each_class(np.hstack(rows), np.int32),
            values=values.reshape(-1, 1),
            base=np.r_[0, self.base] if classes == 1 else self.base,
        )


def fit_symmetric(task: FitTask, values: SettingValues, smallest: int) -> Predictor:
    """`smallest` is the fewest rows that a question may leave on one side."""
    columns, thresholds = _questions(task.X, smallest)
    if not len(columns):
        return Constant(task.sample.class_shares)
    inner = task.inner if values["stop_early"] else InnerFolds()
    rounds = values["rounds"]
    if values["stop_early"] and not inner:
        rounds = min(rounds, ROUNDS_WITHOUT_STOPPING)
    depth = int(values["leaves"]).bit_length() - 1
    random = np.random.default_rng(task.seed)
    row_weights = inner.row_weights(task.sample)[:, None]
    indicators = class_indicators(task.y_true, task.shape.classes)
    base = starting_scores(indicators, row_weights[:, 0])
    scores = np.repeat(base[..., None], len(task.X), axis=2)
    by_column = np.ascontiguousarray(task.X.T)
    # A column with many cuts is drawn more often than one with few, but not in proportion.
    waits = np.sqrt(np.bincount(columns))[columns]
    n_drawn = min(len(columns), int(np.clip(task.shape.columns, _FEWEST_DRAWN, _MOST_DRAWN)))
    stopping = _Stopping(task, base) if inner else None
    asked: list[Array] = []
    leaf_values = []
    while len(asked) < rounds and not (stopping and stopping.is_over):
        drawn = np.argpartition(random.standard_exponential(len(waits)) * waits, n_drawn - 1)
        drawn = drawn[:n_drawn]
        answers = (by_column[columns[drawn]] > thresholds[drawn, None]).astype(np.float32)
        shares = class_shares(scores)
        doubts = shares * (1 - shares) * row_weights
        residuals = (indicators - shares) * row_weights
        sums = np.concatenate([residuals, doubts.mean(axis=1, keepdims=True)], axis=1)
        chosen = _choose(sums, answers, depth, random)
        leaves = (2 ** np.arange(depth, dtype=np.float32)[::-1] @ answers[chosen]).astype(np.intp)
        cells = leaves[:, None] + 2**depth * np.arange(base.size).reshape(*base.shape, 1)
        gains, costs = (
            np.bincount(cells.ravel(), each.ravel(), base.size << depth)
            for each in (residuals, doubts)
        )
        steps = (values["rate"] * gains / (costs + _PENALTY)).astype(np.float32)
        scores += steps.take(cells)
        asked.append(drawn[chosen[-1]])
        leaf_values.append(steps.reshape(*base.shape, -1)[-1].T)
        if stopping:
            stopping.add(columns[drawn[chosen]], thresholds[drawn[chosen]], steps)
    kept = stopping.rounds if stopping else rounds
    questions = np.array(asked[:kept])
    grown = _Grown(
        columns[questions],
        thresholds[questions],
        np.array(leaf_values[:kept]),
        base[-1].astype(float),
    )
    predictor = Compiled(grown.predict_proba, lambda: grown.as_trees(task.X))
    return SelfTesting(predictor, stopping.probabilities) if stopping else predictor


def _questions(X: Array, smallest: int) -> tuple[Array, Array]:
    """Return the columns and thresholds to choose from: midway between values, at quantiles."""
    columns, thresholds = [], []
    wanted = np.arange(1, _MOST_CUTS + 1) * len(X) // (_MOST_CUTS + 1)
    for column, values in enumerate(np.sort(X.T, axis=1)):
        places = np.flatnonzero(values[1:] > values[:-1])
        places = places[(places >= smallest - 1) & (places < len(X) - smallest)]
        if len(places) > _MOST_CUTS:
            places = np.unique(places[np.minimum(np.searchsorted(places, wanted), len(places) - 1)])
        low, high = values[places], values[places + 1]
        middle = (low + high) / 2
        thresholds.append(np.where(middle < high, middle, low))
        columns.append(np.full(len(places), column))
    return np.concatenate(columns), np.concatenate(thresholds)


def _choose(sums: Array, answers: Array, depth: int, random: np.random.Generator) -> Array:
    """Return each model's question at each level, as positions among the answers."""
    models, kinds, rows = sums.shape
    every = np.arange(models)
    noise = _NOISE * random.standard_normal((depth, 1, len(answers)), np.float32)
    by_leaf = sums[:, None]
    totals = by_leaf.sum(axis=-1, keepdims=True)
    above = (sums.reshape(-1, rows) @ answers.T).reshape(models, 1, kinds, -1)
    chosen = np.empty((models, depth), np.intp)
    for level in range(depth):
        sides = np.concatenate([totals - above, above], axis=1)
        gains = (sides[:, :, :-1] ** 2).sum(axis=2) / (np.abs(sides[:, :, -1]) + _PENALTY)
        best = chosen[:, level] = (gains.sum(axis=1) + noise[level]).argmax(axis=1)
        if level == depth - 1:
            break
        totals = sides[every, :, :, best][..., None]
        upper = by_leaf * answers[best][:, None, None]
        both = (upper.reshape(-1, rows) @ answers.T).reshape(above.shape)
        above = np.concatenate([above - both, both], axis=1)
        if level < depth - 2:
            by_leaf = np.concatenate([by_leaf - upper, upper], axis=1)
    return chosen


class _Stopping:
    """Follows the tested rows' log loss, each row under the model of its own fold."""

    def __init__(self, task: FitTask, base: Array) -> None:
        inner = task.inner
        sample = task.sample.take(inner.tested)
        self._by_column = [
            np.ascontiguousarray(task.X_tested[inner.fold_of == fold].T)
            for fold in range(len(inner))
        ]
        self._firsts = np.arange(base.size).reshape(base.shape)[inner.fold_of].T
        self._scores = self._best_scores = base[inner.fold_of].T
        self._indicators = class_indicators(sample.y_true, task.shape.classes)
        self._weights = (sample.weighed(np.ones(len(sample))) / sample.total).astype(np.float32)
        self._least_gain = _LEAST_GAIN * rarity(task.sample.class_totals)
        self._least_loss, self._best, self._count = np.inf, 0, 0

    def add(self, columns: Array, thresholds: Array, steps: Array) -> None:
        depth = columns.shape[1]
        every = zip(self._by_column, columns, thresholds, strict=False)
        answers = np.hstack([X[own] > cuts[:, None] for X, own, cuts in every])
        leaves = (2 ** np.arange(depth, dtype=np.float32)[::-1] @ answers).astype(np.intp)
        self._scores = self._scores + steps.take((self._firsts << depth) + leaves)
        self._count += 1
        own = own_shares(class_shares(self._scores), self._indicators)
        loss = float(-np.log(own + 1e-7) @ self._weights)
        if loss < self._least_loss - self._least_gain:
            self._least_loss, self._best, self._best_scores = loss, self._count, self._scores

    @property
    def is_over(self) -> bool:
        return self._count >= max(self._best + _PATIENCE, _FEWEST_ROUNDS)

    @property
    def rounds(self) -> int:
        return max(round(self._best * _FOR_ALL_ROWS), _FEWEST_ROUNDS)

    def probabilities(self) -> Array:
        return as_probabilities(self._best_scores)
