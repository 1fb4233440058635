"""Shapley values, from a classifier's probabilities along paths through the columns.

A path leads from a background row to the case, changing one column at each step. A column's Shapley
value is its mean step over all orders of the columns. Either a few orders are chosen so that every
set of columns is passed, which gives it exactly, or orders are drawn at random.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.common.arrays import Array
from engine.model.encoding import Encoding, Features
from engine.model.model import FittedEstimator
from engine.model.parts import Expanded, Predictor, calibrated, log_scores
from engine.model.predictors import Linear, NaiveBayes, Network, Trees
from engine.model.terms import Chosen, Ramps

_BLOCK_CELLS = 2_000_000
_MOST_EXACT_COLUMNS = 7
_TREES_PER_PATH = 12


@dataclass(frozen=True, eq=False)
class Permutations:
    starts: Array  # Each path's background row.
    orders: Array  # Paths by steps: the column that changes.
    # If exact: what the chance at each point of one row's paths counts for each column.
    weights: Array | None = None

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def steps(self) -> Array:
        """Paths by columns: the step at which it changes."""
        return np.argsort(self.orders, axis=1)

    def values(self, probabilities: Array) -> Array:
        """Return Shapley values, cases by columns, from probabilities by point, path and case."""
        if self.weights is not None:
            points, per_start, _ = self.weights.shape
            means = probabilities.reshape(points, -1, per_start, probabilities.shape[2]).mean(
                1, dtype=float
            )
            return np.tensordot(means - means[0, 0], self.weights, ((0, 1), (0, 1)))
        changes = np.diff(probabilities, axis=0)[self.steps.T, np.arange(len(self))]
        return changes.mean(axis=1, dtype=float).T


def plan_permutations(
    columns: int, starts: int, most_sampled: int, most_exact: int
) -> Permutations:
    """Choose the paths. Every background row starts equally many, so that the values add up."""
    if columns <= _MOST_EXACT_COLUMNS:
        orders = np.array(_covering_orders(columns))
        if starts * len(orders) <= most_exact:
            every = np.repeat(np.arange(starts), len(orders))
            return Permutations(every, np.tile(orders, (starts, 1)), _exact_weights(orders))
    each = max(1, most_sampled // starts // 2 * 2)
    drawn = np.random.default_rng(0).random((starts * each // 2, columns)).argsort(axis=1)
    # Each order is followed by its reverse, whose errors are the opposite.
    orders = np.stack([drawn, drawn[:, ::-1]], axis=1).reshape(-1, columns)
    return Permutations(np.repeat(np.arange(starts), each), orders)


def _covering_orders(columns: int) -> list[list[int]]:
    """Return the fewest orders that pass every set: de Bruijn's symmetric chains, extended."""
    chains: list[list[frozenset[int]]] = [[frozenset()]]
    for column in range(columns):
        longer = [[*chain, chain[-1] | {column}] for chain in chains]
        shorter = [[each | {column} for each in chain[:-1]] for chain in chains if len(chain) > 1]
        chains = longer + shorter
    return [
        sorted(range(columns), key=lambda column: sum(column not in each for each in chain))
        for chain in chains
    ]


def _exact_weights(orders: Array) -> Array:
    count, columns = orders.shape
    weights = np.zeros((columns + 1, count, columns))
    seen = set()
    for path, order in enumerate(orders):
        for size in range(columns + 1):
            members = frozenset(order[:size].tolist())
            if members in seen:
                continue
            seen.add(members)
            if size:
                weights[size, path, order[:size]] = 1 / (size * math.comb(columns, size))
            if size < columns:
                weights[size, path, order[size:]] = -1 / (columns * math.comb(columns - 1, size))
    return weights


class PathEvaluator:
    """Asks the predictor at every point, which serves for any. Subclasses have quicker ways.

    Its columns are only those that the predictor reads, numbered from 0.
    """

    def __init__(
        self, member: FittedEstimator, encoding: Encoding, classes: int, background: Array
    ) -> None:
        self.member = member
        self.classes = classes
        self._preprocessor = encoding.preprocessor
        self.terms, self.predictor = unwrapped(member.predictor)
        owners = encoding.owners[encoding.preprocessor.sources(member.form)]
        for terms in self.terms:
            derived = owners[terms.columns]
            owners = np.r_[owners, derived] if isinstance(terms, Ramps) else derived
        read = owners
        if isinstance(self.predictor, Trees) and not self.predictor.is_leaf.all():
            read = owners[self.predictor.features[~self.predictor.is_leaf]]
        self.columns = np.unique(read)
        # Of each of the predictor's inputs. It does not matter whose an unread one is.
        self.owners = np.searchsorted(self.columns, owners) % len(self.columns)
        self.background = self.prepared(background)

    def prepared(self, raw: Array) -> Array:
        X = Features(self._preprocessor, raw).matrix(self.member.form)
        for terms in self.terms:
            X = terms.transform(X)
        return X

    @cached_property
    def paths(self) -> Permutations:
        predictor = self.predictor
        is_one_tree = isinstance(predictor, Trees) and len(predictor.roots) == 1
        is_quick = is_one_tree or isinstance(predictor, Network)
        sampled = min(256, 3000 // len(self.columns)) if is_quick else 32
        return plan_permutations(
            len(self.columns), len(self.background), sampled, max(320, 3 * sampled)
        )

    @property
    def cases_at_once(self) -> int:
        return max(1, _BLOCK_CELLS // (len(self.paths) * (len(self.columns) + 1) * self.classes))

    def values(self, raw: Array, code: int) -> Array:
        """Return Shapley values for one class, as cases by this evaluator's columns."""
        step = self.cases_at_once
        blocks = (self.prepared(raw[at : at + step]) for at in range(0, len(raw), step))
        return np.vstack([self.paths.values(self.predict_proba(X, code)) for X in blocks])

    def predict_proba(self, X: Array, code: int) -> Array:
        """Return points by paths by cases. A step that changes nothing is not evaluated."""
        paths = self.paths
        points = np.arange(len(self.columns) + 1)
        result = np.empty((len(points), len(paths), len(X)))
        firsts = self._probability(self.background, code)
        cases, inputs = np.arange(len(X)), self.owners
        for path, start in enumerate(paths.starts):
            other, steps = self.background[start], paths.steps[path, inputs]
            is_new = np.zeros((len(points), len(X)), bool)
            case, place = np.nonzero(other != X)
            is_new[steps[place] + 1, case] = True
            point, case = np.nonzero(is_new)
            found = np.full(is_new.shape, firsts[start])
            size = max(1, _BLOCK_CELLS // X.shape[1])
            for at in range(0, len(point), size):
                part = slice(at, at + size)
                mixed = np.where(steps < point[part, None], X[case[part]], other)
                found[point[part], case[part]] = self._probability(mixed, code, path)
            result[:, path] = found[np.maximum.accumulate(is_new * points[:, None]), cases]
        return result

    @cached_property
    def _forest_parts(self) -> list[tuple[Trees, Array]]:
        """Deal out a large forest, since sampled paths lose little by each asking a part of it.

        With each part is what it falls short of the whole by, on each background row.
        """
        forest = self.predictor
        if not isinstance(forest, Trees) or forest.base is not None:
            return []
        count = len(forest.roots) // _TREES_PER_PATH
        if count < 2 or self.paths.weights is not None:
            return []
        whole = forest.predict_proba(self.background)
        parts = (replace(forest, roots=forest.roots[at::count]) for at in range(count))
        return [(part, whole - part.predict_proba(self.background)) for part in parts]

    def _probability(self, X: Array, code: int, path: int | None = None) -> Array:
        probabilities = np.zeros((len(X), self.classes))
        if path is None or not self._forest_parts:
            probabilities[:, self.member.learned] = self.predictor.predict_proba(X)
        else:
            part, shortfalls = self._forest_parts[path % len(self._forest_parts)]
            own = part.predict_proba(X) + shortfalls[self.paths.starts[path]]
            probabilities[:, self.member.learned] = np.clip(own, 0, 1)
        if self.member.calibration is not None:
            probabilities = calibrated(log_scores(probabilities), self.member.calibration)
        return probabilities[:, code]


class ScorePathEvaluator(PathEvaluator):
    """Serves a predictor whose scores are sums, so that each step is one addition.

    With two classes there is one score, the second's lead.
    """

    def changes(self, X: Array) -> tuple[Array, Array]:
        """Return the starts (scores by paths) and changes (scores by steps by paths by cases)."""
        raise NotImplementedError

    def predict_proba(self, X: Array, code: int) -> Array:
        firsts, changes = self.changes(X)
        scores = np.empty((len(changes), len(self.columns) + 1, *changes.shape[2:]), np.float32)
        scores[:, 0] = firsts[:, :, None]
        for step in range(len(self.columns)):
            np.add(scores[:, step], changes[:, step], out=scores[:, step + 1])
        calibration = self.member.calibration
        if self.classes == 2 and calibration is None:
            return 0.5 + 0.5 * np.tanh(scores[0] * (0.5 if code else -0.5))
        if self.classes == 2:
            scores = np.concatenate([np.zeros_like(scores), scores])
        probabilities = _softmax(scores)
        if calibration is not None:
            offsets = calibration[1:].reshape(-1, 1, 1, 1)
            probabilities = _softmax(calibration[0] * log_scores(probabilities) + offsets)
        return probabilities[code]


class AdditivePathEvaluator(ScorePathEvaluator):
    """Serves logistic regression and the additive model: each column has its part of a score."""

    @cached_property
    def paths(self) -> Permutations:
        sampled = min(512, 40_000 // (len(self.columns) * (self.classes - 1)))
        return plan_permutations(
            len(self.columns), len(self.background), sampled, 2 * sampled + 200
        )

    def _leads(self, values: Array) -> Array:
        return values[..., 1:] - values[..., :1] if self.classes == 2 else values

    def _terms(self, X: Array) -> tuple[Array, Array]:
        """Return the classes' intercepts, and what is added to them: rows by inputs by classes."""
        assert isinstance(self.predictor, Linear)
        return self.predictor.intercepts, X[:, :, None] * self.predictor.weights

    def _parts(self, X: Array) -> Array:
        """Return each column's part of the scores, as scores by columns by rows."""
        order = np.argsort(self.owners, kind="stable")
        firsts = np.searchsorted(self.owners[order], np.arange(len(self.columns)))
        terms = self._leads(self._terms(X)[1]).T[:, order]
        return np.add.reduceat(terms, firsts, axis=1).astype(np.float32)

    @cached_property
    def _at_starts(self) -> tuple[Array, Array]:
        """The scores, and the part of them that each step takes away."""
        parts, paths = self._parts(self.background), self.paths
        intercepts = self._leads(self._terms(self.background[:1])[0])
        scores = parts.sum(axis=1, dtype=float) + intercepts[:, None]
        return scores[:, paths.starts], parts[:, paths.orders.T, paths.starts, None]

    def changes(self, X: Array) -> tuple[Array, Array]:
        firsts, taken = self._at_starts
        changes = self._parts(X).take(self.paths.orders.T, axis=1)
        changes -= taken
        return firsts, changes


class BayesPathEvaluator(AdditivePathEvaluator):
    def _terms(self, X: Array) -> tuple[Array, Array]:
        bayes = self.predictor
        assert isinstance(bayes, NaiveBayes)
        count = bayes.means.shape[1]
        terms = np.zeros((*X.shape, self.classes))
        squares = (X[:, :count, None] - bayes.means.T) ** 2 / bayes.variances.T
        terms[:, :count] = np.nan_to_num(-(squares + np.log(bayes.variances.T)) / 2)
        for place, shares in enumerate(bayes.log_shares, count):
            terms[:, place] = shares[np.minimum(X[:, place].astype(np.intp), len(shares) - 1)]
        return bayes.log_priors, terms


def unwrapped(predictor: Predictor) -> tuple[list[Chosen | Ramps], Predictor]:
    """Split a predictor into the leading terms that each come from one column, and the rest."""
    found: list[Chosen | Ramps] = []
    while isinstance(predictor, Expanded) and isinstance(predictor.terms, Chosen | Ramps):
        found.append(predictor.terms)
        predictor = predictor.predictor
    return found, predictor


def _softmax(scores: Array) -> Array:
    shares = np.exp(scores - scores.max(axis=0))
    shares /= shares.sum(axis=0)
    return shares
