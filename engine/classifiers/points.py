"""The points score: a few conditions, each worth a small whole number of points.

Conditions are added and exchanged one at a time by the score test of a logistic regression. They
are fitted partly to the chances of a smooth model, which are steadier than the outcomes, so that
luck in a few rows moves no cut-off.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.classifiers.entry import FitTask, SettingValues
from engine.classifiers.inner_sample import draw_inner_sample
from engine.classifiers.logistic import fit_additive
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.privacy import fewest_rows
from engine.model.encoding import CategoryEncoder, NumberEncoder
from engine.model.parts import Expanded
from engine.model.predictors import Linear
from engine.model.terms import PointTotal

_SHARES = np.r_[0.03, 0.06, np.arange(0.1, 0.95, 0.1), 0.94, 0.97]  # Where cut-offs are tried.
_ROUND = (10, 5, 2, 1)
_MOST_ROWS = 10_000
_MOST_CELLS = 20_000_000
_RIDGE = 0.5
_FEW_CASES = 120  # The fewer the rows of the rarer class, the more the smooth model counts.
_LEAST_GAIN = 0.2  # In deviance.
_PASSES = 3


def round_cuts(values: Array, shares: Array) -> Iterator[float]:
    """Yield the roundest number near each of these quantiles. A cut is the least value above."""
    ordered = np.sort(values)
    reach = np.minimum(0.04, np.minimum(shares, 1 - shares) / 3)
    places = (np.array([shares - reach, shares + reach]) * (len(ordered) - 1)).astype(int)
    distinct = np.unique(ordered)
    for least, most in ordered[places].T.tolist():
        at = np.searchsorted(distinct, least)
        if at > 0:
            yield _roundest(distinct[at - 1], most)
        if (least == most or at == 0) and at + 1 < len(distinct):
            yield _roundest(least, max(most, distinct[at + 1]))


def _roundest(above: float, most: float) -> float:
    """Return the roundest number that is above the one, and at most the other."""
    slack = 1e-5 * (most - above)  # The values have been through single precision.
    above, most = above + slack, most + slack
    if above < 0 <= most:
        return 0.0
    power = math.floor(math.log10(max(abs(above), abs(most))))
    for unit in (size * 10.0**each for each in range(power, power - 14, -1) for size in _ROUND):
        if (found := math.floor(most / unit) * unit) > above:
            return float(f"{found:.14g}")
    return most


def _candidates(task: FitTask, X: Array) -> PointTotal:
    """Return every condition that could be on a card: no date and no free text."""
    encoding, preprocessor = task.encoding, task.encoding.preprocessor
    found: list[tuple[int, float, float]] = []
    shares = _SHARES if X.size * len(_SHARES) < _MOST_CELLS else _SHARES[3:-3:3]
    for term, owner in enumerate(task.owners):
        if not isinstance(encoding.encoders[owner], NumberEncoder | CategoryEncoder):
            continue
        if term >= len(preprocessor.numbers):
            found.append((term, 0.5, 0.5))
        elif np.isfinite(scale := preprocessor.scales[term]):
            centre = preprocessor.centres[term]
            # A blank stands at 0, and has no say in where the cut-offs are.
            filled = X[X[:, term] != 0, term].astype(float)
            places = 5 - math.floor(math.log10(scale))
            values = (filled * scale + centre).round(places)
            cuts = sorted(set(round_cuts(values, shares))) if len(values) else []
            found += [(term, (cut - centre) / scale, cut) for cut in cuts]
    columns, thresholds, cuts = np.array(found).reshape(-1, 3).T
    every = PointTotal(columns.astype(int), thresholds.astype(np.float32), cuts, 0 * cuts)
    above = every.are_met(X).sum(axis=0)
    return every.only(np.minimum(above, len(X) - above) >= fewest_rows(len(X)))


class _Fit(NamedTuple):
    coefficients: Array  # The intercept first.
    chances: Array
    deviance: float


@dataclass(frozen=True, eq=False)
class _Task:
    """A logistic regression whose outcomes may lie between 0 and 1."""

    outcomes: Array
    weights: Array

    def fit(self, X: Array, ridge: float = _RIDGE) -> _Fit:
        X = np.column_stack([np.ones(len(X)), X])
        penalty = np.r_[1e-6, np.full(X.shape[1] - 1, ridge)]
        mean = np.average(self.outcomes, weights=self.weights).clip(1e-6, 1 - 1e-6)
        now = self._at(X, np.r_[np.log(mean / (1 - mean)), 0 * penalty[1:]], penalty)
        for _ in range(25):
            gradient = self.weights * (self.outcomes - now.chances) @ X - penalty * now.coefficients
            curvature = (X.T * (self.weights * now.chances * (1 - now.chances))) @ X
            step = np.linalg.solve(curvature + np.diag(penalty), gradient)
            if gradient @ step < 1e-3:
                break
            tried = (self._at(X, now.coefficients + step / 2**half, penalty) for half in range(20))
            now = next((each for each in tried if each.deviance < now.deviance), now)
        return now

    def _at(self, X: Array, coefficients: Array, penalty: Array) -> _Fit:
        scores = (X @ coefficients).clip(-30, 30)
        odds = np.exp(scores)
        deviance = 2 * self.weights @ (np.log1p(odds) - self.outcomes * scores)
        return _Fit(coefficients, odds / (1 + odds), float(deviance + penalty @ coefficients**2))

    def gains(self, met: Array, chosen: list[int], fit: _Fit) -> Array:
        """Return the score statistic of each condition, given those that are chosen."""
        spread = (self.weights * fit.chances * (1 - fit.chances)).astype(np.float32)
        errors = (self.weights * (self.outcomes - fit.chances)).astype(np.float32)
        X = np.column_stack([np.ones(len(met), np.float32), met[:, chosen]])
        sums = (np.vstack([errors, X.T * spread]) @ met).astype(float)
        curvature = (X.T * spread) @ X + np.diag([1e-6] + [_RIDGE] * len(chosen))
        left = sums[1] - (sums[1:] * np.linalg.solve(curvature, sums[1:])).sum(axis=0)
        gains: Array = sums[0] ** 2 / (np.maximum(left, 0) + _RIDGE)
        gains[chosen] = 0
        return gains


def _choose(task: _Task, met: Array, most: int) -> list[int]:
    def best_addition(chosen: list[int], fit: _Fit) -> tuple[list[int], _Fit]:
        likeliest = np.argsort(-task.gains(met, chosen, fit), kind="stable")[:2].tolist()
        fits = {each: task.fit(met[:, [*chosen, each]]) for each in likeliest}
        best = min(fits, key=lambda each: fits[each].deviance)
        return [*chosen, best], fits[best]

    chosen: list[int] = []
    fit = task.fit(met[:, chosen])
    for _ in range(_PASSES):
        while len(chosen) < min(most, met.shape[1] - 1):
            longer, better = best_addition(chosen, fit)
            if fit.deviance - better.deviance < _LEAST_GAIN or longer[-1] in chosen:
                break
            chosen, fit = longer, better
        before = chosen
        for each in before:
            others = [other for other in chosen if other != each]
            exchanged, better = best_addition(others, task.fit(met[:, others]))
            if better.deviance < fit.deviance - 0.01 and exchanged[-1] not in others:
                chosen, fit = exchanged, better
        if chosen == before:
            break
    return chosen


def _whole_points(task: _Task, met: Array, most: int) -> Array:
    """Round the weights on the scale that loses least, one by one, as the rest make up for it."""
    fit = task.fit(met)
    weights, spread = fit.coefficients[1:], task.weights * fit.chances * (1 - fit.chances)
    centred = met - np.average(met, axis=0, weights=spread)
    curvature = (centred.T * spread) @ centred + _RIDGE * np.eye(len(weights))

    def loss(points: Array) -> float:
        along = points @ curvature @ weights
        return float(-(max(along, 0) ** 2) / max(points @ curvature @ points, 1e-12))

    steps = [*np.eye(len(weights)), *-np.eye(len(weights))]
    found = []
    for top in np.arange(1, most + 0.5, 0.125):
        points = (weights * top / np.abs(weights).max()).round()
        near = [points, *(points + step for step in steps)]
        found += [each for each in near if np.abs(each).max() <= most]
    best = min(found, key=loss).astype(int)
    return best // max(np.gcd.reduce(best), 1)


def fit_points(task: FitTask, values: SettingValues) -> Expanded:
    if task.shape.classes > 2:
        raise InputError("A points score is for two classes. Merge some, or take the short model.")
    most = min(_MOST_ROWS, max(1000, _MOST_CELLS // (len(_SHARES) * task.X.shape[1])))
    rows, factors = draw_inner_sample(task.sample, most, task.seed)
    X, sample = task.X[rows], task.sample.take(rows)
    seen = _Task(sample.y_true.astype(float), sample.weighed(np.ones(len(rows))))
    candidates = _candidates(task, X)
    met = candidates.are_met(X).astype(np.float32)
    card = candidates.only(np.zeros(0, int))
    if met.shape[1] and _stands_out(seen, met):
        drawn = replace(task, X=X, sample=sample, shape=replace(task.shape, rows=len(rows)))
        smooth = fit_additive(drawn, {"knots": 5, "regularisation": 0}).predict_proba(X)[:, 1]
        share = 0.3 + 0.65 / (1 + sample.effective_class_sizes.min() / _FEW_CASES)
        steadier = replace(seen, outcomes=share * smooth + (1 - share) * seen.outcomes)
        if chosen := sorted(_choose(steadier, met, values["conditions"])):
            points = _whole_points(steadier, met[:, chosen], values["points"])
            card = replace(candidates.only(np.array(chosen)), points=points).only(points != 0)
            seen = steadier
    intercept, slope = seen.fit(card.transform(X)).coefficients
    intercept += 0 if factors is None else np.log(factors[1] / factors[0])
    return Expanded(card, Linear(np.array([[0, slope]]), np.array([0, intercept])))


def _stands_out(task: _Task, met: Array) -> bool:
    """Among far more conditions than rows, the best must be beyond luck, by Bonferroni's rule."""
    from scipy.special import chdtri

    if met.shape[1] < 20 * len(met):
        return True
    return bool(task.gains(met, [], task.fit(met[:, :0])).max() > chdtri(1, 0.05 / met.shape[1]))
