"""The chance that one fitted classifier gives at each point of a walk."""

from functools import cached_property

import numpy as np

from engine.common.arrays import Array
from engine.inspection.permutations import Permutations, plan_permutations
from engine.model.encoding import Encoding, Features
from engine.model.model import FittedEstimator
from engine.model.parts import Expanded, Predictor, calibrated, log_scores
from engine.model.predictors.bayes import NaiveBayes
from engine.model.predictors.linear import Linear, Network
from engine.model.predictors.trees import Trees
from engine.model.terms import Chosen, Ramps

_BLOCK_CELLS = 2_000_000


class PathEvaluator:
    """Asks the predictor at every point, which serves for any. Subclasses have quicker ways.

    Its columns are only those that the predictor reads, numbered from 0.
    """

    def __init__(
        self, member: FittedEstimator, encoding: Encoding, classes: int, background: Array
    ) -> None:
        self.member = member
        self.classes = classes
        self._preparation = encoding.preprocessor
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
        X = Features(self._preparation, raw).matrix(self.member.form)
        for terms in self.terms:
            X = terms.transform(X)
        return X

    @cached_property
    def walks(self) -> Permutations:
        predictor = self.predictor
        is_one_tree = isinstance(predictor, Trees) and len(predictor.roots) == 1
        is_quick = is_one_tree or isinstance(predictor, Network)
        sampled = min(256, 3000 // len(self.columns)) if is_quick else 32
        return plan_permutations(
            len(self.columns), len(self.background), sampled, max(320, 3 * sampled)
        )

    @property
    def cases_at_once(self) -> int:
        return max(1, _BLOCK_CELLS // (len(self.walks) * (len(self.columns) + 1) * self.classes))

    def values(self, raw: Array, code: int) -> Array:
        """Shapley values for the chance of one class: cases by this walker's columns."""
        step = self.cases_at_once
        blocks = (self.prepared(raw[at : at + step]) for at in range(0, len(raw), step))
        return np.vstack([self.walks.values(self.predict_proba(X, code)) for X in blocks])

    def predict_proba(self, X: Array, code: int) -> Array:
        """Points by walks by cases. A step that changes nothing is not asked about."""
        walks = self.walks
        points = np.arange(len(self.columns) + 1)
        result = np.empty((len(points), len(walks), len(X)))
        firsts = self._chance(self.background, code)
        cases, inputs = np.arange(len(X)), self.owners
        for walk, start in enumerate(walks.starts):
            other, steps = self.background[start], walks.steps[walk, inputs]
            is_new = np.zeros((len(points), len(X)), bool)
            case, place = np.nonzero(other != X)
            is_new[steps[place] + 1, case] = True
            point, case = np.nonzero(is_new)
            found = np.full(is_new.shape, firsts[start])
            size = max(1, _BLOCK_CELLS // X.shape[1])
            for at in range(0, len(point), size):
                part = slice(at, at + size)
                mixed = np.where(steps < point[part, None], X[case[part]], other)
                found[point[part], case[part]] = self._chance(mixed, code)
            result[:, walk] = found[np.maximum.accumulate(is_new * points[:, None]), cases]
        return result

    def _chance(self, X: Array, code: int) -> Array:
        chances = np.zeros((len(X), self.classes))
        chances[:, self.member.learned] = self.predictor.predict_proba(X)
        if self.member.calibration is not None:
            chances = calibrated(log_scores(chances), self.member.calibration)
        return chances[:, code]


class ScorePathEvaluator(PathEvaluator):
    """For a predictor whose chances come from scores that add up, so each step is one addition.

    With two classes there is one score, the second's lead.
    """

    def changes(self, X: Array) -> tuple[Array, Array]:
        """Scores by walks, at the start; and scores by steps by walks by cases, the changes."""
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
        chances = _softmax(scores)
        if calibration is not None:
            offsets = calibration[1:].reshape(-1, 1, 1, 1)
            chances = _softmax(calibration[0] * log_scores(chances) + offsets)
        return chances[code]


class AdditivePathEvaluator(ScorePathEvaluator):
    """Logistic regression and the additive model, where each column has its own part of a score."""

    @cached_property
    def walks(self) -> Permutations:
        sampled = min(512, 40_000 // (len(self.columns) * (self.classes - 1)))
        return plan_permutations(
            len(self.columns), len(self.background), sampled, 2 * sampled + 200
        )

    def _leads(self, values: Array) -> Array:
        return values[..., 1:] - values[..., :1] if self.classes == 2 else values

    def _terms(self, X: Array) -> tuple[Array, Array]:
        """The classes' intercepts; and rows by inputs by classes, what is added to them."""
        assert isinstance(self.predictor, Linear)
        return self.predictor.intercepts, X[:, :, None] * self.predictor.weights

    def _parts(self, X: Array) -> Array:
        """Scores by columns by rows."""
        order = np.argsort(self.owners, kind="stable")
        firsts = np.searchsorted(self.owners[order], np.arange(len(self.columns)))
        terms = self._leads(self._terms(X)[1]).T[:, order]
        return np.add.reduceat(terms, firsts, axis=1).astype(np.float32)

    @cached_property
    def _at_starts(self) -> tuple[Array, Array]:
        """The scores, and the part of them that each step takes away."""
        parts, walks = self._parts(self.background), self.walks
        intercepts = self._leads(self._terms(self.background[:1])[0])
        scores = parts.sum(axis=1, dtype=float) + intercepts[:, None]
        return scores[:, walks.starts], parts[:, walks.orders.T, walks.starts, None]

    def changes(self, X: Array) -> tuple[Array, Array]:
        firsts, taken = self._at_starts
        changes = self._parts(X).take(self.walks.orders.T, axis=1)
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
    """The terms in front of a predictor that each come from one column, and what is behind them."""
    found: list[Chosen | Ramps] = []
    while isinstance(predictor, Expanded) and isinstance(predictor.terms, Chosen | Ramps):
        found.append(predictor.terms)
        predictor = predictor.predictor
    return found, predictor


def _softmax(scores: Array) -> Array:
    shares = np.exp(scores - scores.max(axis=0))
    shares /= shares.sum(axis=0)
    return shares
