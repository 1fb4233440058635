"""What the top of a ranked list holds: seen in held-out rows, or expected of new ones."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Self

import numpy as np

from engine.common.arrays import Array
from engine.stats.calibration import Points, expit, fit_line, fit_logistic, spline_design
from engine.stats.intervals import Estimate, Interval
from engine.stats.sample import Sample

_POINTS = 24  # At which an interval is worked out, on each of two scales.
_STOPS = 200  # Likewise, at which a list that is ranked by value may stop.
_LEAST_BAND = 20
_LEAST_GROUPS = 5
_MOST_BANDS = 60
_CROWDED = 3  # Times as many new rows as a band's own, and as its share of the list.
_CLEAR_RISE = 2.8  # Standard errors. Cross-validated noise varies √2 times as much as they say.
_CASES_FOR_SPLINE = 200
_KNOTS = (-1.3, 0.0, 0.9, 1.8)  # As normal scores of rank, with more of them near the top.
_DRAWS = 200


@dataclass(frozen=True, eq=False)
class SmoothGains:
    """The worth of a list's top by a smooth curve of the rate, which the luck of rows barely moves.

    The best stop on the observed curve is where luck was best, so it is chosen on this one.
    """

    tops: Array  # The numbers of rows that one may stop at, from 0 to all.
    worth: Array  # Of each of those tops.
    resampled: Array  # The same in each draw of a parametric bootstrap.

    def best_stop(self, value: float, cost: float) -> tuple[int, float]:
        """Return where worth × value − rows × cost peaks, and how much that choice flatters it.

        The second is Efron's optimism: each draw picks its own stop, which gains more in that
        draw than it does by the estimate that was drawn from.
        """
        gains = self.worth * value - self.tops * cost
        drawn = self.resampled * value - self.tops * cost
        optimism = np.mean(drawn.max(axis=1) - gains[drawn.argmax(axis=1)])
        return int(self.tops[gains.argmax()]), max(float(optimism), 0.0)


@dataclass(frozen=True, eq=False)
class GainsCurve:
    """Each array has the sum over the top 0, 1, 2 and so on rows."""

    cases: Array
    worth: Array  # Of those cases.
    low: Array  # The 95% interval of that worth.
    high: Array
    smooth: SmoothGains

    @property
    def rows(self) -> int:
        return len(self.cases) - 1


def priorities_by_value(chances: Array, values: Array) -> Array:
    """Return what ranks rows by expected value. Those worth nothing follow, likeliest first."""
    expected = chances * values
    return np.select([values > 0, values == 0], [expected, chances / 2 - 1], expected - 1)


def held_out_gains(
    scores: Array,
    hits: Array,
    worth: Array,
    repeat: Array,
    sample: Sample,
    priorities: Array | None = None,
) -> GainsCurve:
    """Return the gains of held-out rows, in the order of their `priorities` or else their scores.

    Ties count by their mean, and repeats are averaged.
    """
    priorities = scores if priorities is None else priorities
    once = np.random.default_rng(0).permutation(sample.once)  # A file's order breaks no tie.
    once = once[np.argsort(-priorities[once], kind="stable")]
    cases = _mean_over_repeats(priorities, hits.astype(float), repeat, sample)
    sums = _mean_over_repeats(priorities, hits * worth, repeat, sample)
    bands = Bands.of(scores, 1, replace(sample, y_true=hits.astype(np.int32), n_classes=2))
    ranked, points = sample.one_test(once), _points(len(once))
    # Under weights, the list is one of as many rows as these, but in their weighted shares.
    reach = np.cumsum(ranked.weighed(np.ones(len(once)))) * len(once) / ranked.total
    standing = np.minimum(np.searchsorted(reach, np.arange(len(once)) + 0.5), len(once) - 1)
    smooth = bands.smooth_gains(scores[once[standing]], worth[once[standing]])
    hits, worth = hits[once], worth[once]
    margins = [_margins(standing[top - 1] + 1, hits, worth, ranked) for top in points]
    return GainsCurve(cases, sums, *_interval(sums, worth, points, np.array(margins)), smooth)


def _points(rows: int, count: int = _POINTS) -> Array:
    both = np.r_[np.geomspace(1, rows, count), np.linspace(1, rows, count)]
    return np.unique(both.round().astype(int))


def _cumulative(values: Array) -> Array:
    return np.r_[0, np.cumsum(values)]


def _mean_over_repeats(scores: Array, values: Array, repeat: Array, sample: Sample) -> Array:
    rows, weights, values = (
        sample.n_rows,
        sample.weighed(np.ones(len(sample))),
        sample.weighed(values),
    )
    total = np.zeros(rows + 1)
    parts = np.split(np.arange(len(scores)), np.flatnonzero(np.diff(repeat)) + 1)
    for part in parts:
        order = part[np.argsort(-scores[part])]
        ends = np.r_[0, np.flatnonzero(np.diff(scores[order])) + 1, len(order)]
        reach = _cumulative(weights[order])
        scale = rows / reach[-1]
        total += scale * np.interp(
            np.arange(rows + 1), reach[ends] * scale, _cumulative(values[order])[ends]
        )
    return total / len(parts)


def _margins(top: int, hits: Array, worth: Array, sample: Sample) -> Interval:
    """Return how far the interval runs below and above the worth of the first `top` rows."""
    values = hits * worth
    near = max(10, top // 4)
    # Other rows would put the cut elsewhere, and so swap these for some at the margin.
    influence = np.zeros(len(values))
    margin = slice(max(0, top - near), top + near)
    influence[:top] = values[:top] - np.nan_to_num(sample.take(margin).mean(values[margin]))
    per_weight = len(sample) / sample.total
    spread = per_weight * sample.sandwich_error(influence).margin
    # That spread is nil where the top rows are all cases, or none.
    at_top = sample.take(slice(top))
    rate = at_top.mean(hits[:top])
    low, high = at_top.rate_interval(hits[:top])
    scale = per_weight * at_top.total * math.sqrt(at_top.mean(worth[:top] ** 2))
    return max(spread, (rate - low) * scale), max(spread, (high - rate) * scale)


def _interval(sums: Array, worth: Array, points: Array, margins: Array) -> tuple[Array, Array]:
    tops = np.arange(len(sums))
    below, above = (np.interp(tops, np.r_[0, points], np.r_[0, each]) for each in margins.T)
    low = np.maximum(sums - below, tops * min(worth.min(), 0))
    high = np.minimum(sums + above, tops * max(worth.max(), 0))
    return np.minimum(low, sums), np.maximum(high, sums)


@dataclass(frozen=True)
class Bands:
    """How often held-out rows with like scores were cases. It stands in for them in a model."""

    floors: tuple[float, ...]  # Each band's lowest score, rising.
    rows: tuple[float, ...]
    rates: tuple[float, ...]
    design_effect: float = 1.0  # How many rows make one independent row.
    degrees_of_freedom: float | None = None

    @classmethod
    def of(cls, scores: Array, code: int, sample: Sample) -> Self:
        hits = sample.y_true == code
        rows = sample.n_rows
        # A band made of a few groups would hide their likeness, so the class's own is the floor.
        effective_size = max(float(sample.effective_class_sizes[code]), 1.0)
        effect = max(1.0, sample.class_totals[code] / effective_size)
        least = max(_LEAST_BAND, _LEAST_GROUPS * effect)
        count = int(np.clip(rows // least, 1, _MOST_BANDS))
        tops = np.arange(1, count + 1) / count
        # A short list comes from the very top, so that is divided more finely.
        finer = tops[0] / 2.0 ** np.arange(1, 10)
        shares = 1 - np.r_[finer[finer * rows >= least], tops]
        if sample.is_weighted:
            floors = np.unique(sample.quantiles(scores, np.clip(shares, 0, 1)))
        else:
            floors = np.unique(np.quantile(scores, shares, method="lower"))
        band = np.maximum(np.searchsorted(floors, scores, "right") - 1, 0)
        sizes, rates = sample.sum_by(band), sample.mean_by(band, hits)
        bands = cls(
            floors=tuple(floors.tolist()),
            rows=tuple((sizes * rows / sample.total).tolist()),
            rates=tuple(rates.tolist()),
        )
        if not (sample.is_grouped or sample.is_weighted):
            return bands
        effect = max(float(effect), sample.design_effect(hits - rates[band]))
        return replace(bands, design_effect=effect, degrees_of_freedom=sample.degrees_of_freedom)

    def expected_gains(self, scores: Array, worth: Array) -> GainsCurve:
        """Return the gains to expect of new rows, given best first, allowing for their luck."""
        if self._is_top_crowded(scores):
            return self._with_top_merged().expected_gains(scores, worth)
        band = self._band_of(scores)
        rows, rates = np.array(self.rows), np.array(self.rates)
        effective_sizes = rows / self.design_effect
        smoothed = (rates * effective_sizes + 1) / (effective_sizes + 2)  # No band is ever certain.
        variances = smoothed * (1 - smoothed)
        own_variance = _cumulative(variances[band] * worth**2)
        points = _points(len(scores))
        margins = []
        for top in points:
            taken = np.bincount(band[:top], worth[:top], len(rows))
            variance = self.design_effect * (taken**2 @ (variances / rows) + own_variance[top])
            margin = Estimate(0, math.sqrt(variance), self.degrees_of_freedom).margin
            margins.append((margin, margin))
        cases, sums = _cumulative(rates[band]), _cumulative(rates[band] * worth)
        low, high = _interval(sums, worth, points, np.array(margins))
        return GainsCurve(cases, sums, low, high, self.smooth_gains(scores, worth))

    def _is_top_crowded(self, scores: Array) -> bool:
        """Whether many new rows would rest on the luck of the few in the finest top band."""
        share = self.rows[-1] / sum(self.rows)
        crowd = int(np.count_nonzero(scores >= self.floors[-1]))
        is_fine = share < 0.75 / _MOST_BANDS
        return is_fine and crowd > _CROWDED * max(self.rows[-1], share * len(scores))

    def _with_top_merged(self) -> Self:
        rate = float(np.average(self.rates[-2:], weights=self.rows[-2:]))
        rows = (*self.rows[:-2], sum(self.rows[-2:]))
        return replace(self, floors=self.floors[:-1], rows=rows, rates=(*self.rates[:-2], rate))

    def smooth_gains(self, scores: Array, worth: Array) -> SmoothGains:
        """Return the smooth gains of rows that are given best first.

        Rows in the order of their scores may stop at the ends of the bands, and others anywhere.
        """
        band, n_bands = self._band_of(scores), len(self.rows)
        if (np.diff(band) <= 0).all() and (worth == worth[0]).all():
            tops = _cumulative(np.bincount(band, minlength=n_bands)[::-1])
        else:
            tops = np.unique(np.r_[0, _points(len(band), _STOPS), np.count_nonzero(worth > 0)])
        stretch = np.repeat(np.arange(len(tops) - 1), np.diff(tops))
        taken = np.bincount(stretch * n_bands + band, worth, (len(tops) - 1) * n_bands)
        by_stretch = self._smooth_rates() @ taken.reshape(-1, n_bands).T
        sums = np.c_[np.zeros(len(by_stretch)), np.cumsum(by_stretch, axis=1)]
        return SmoothGains(tops, sums[0], sums[1:])

    def chances(self, scores: Array) -> Array:
        """Return the smooth rate of cases at each score, for scores that are no chances."""
        rates: Array = np.interp(scores, self.floors, self._smooth_rates()[0])
        return rates

    def _band_of(self, scores: Array) -> Array:
        return np.maximum(np.searchsorted(self.floors, scores, "right") - 1, 0)

    def _smooth_rates(self) -> Array:
        """Return each band's rate by a logistic regression on its rank, and then draws of those.

        Ranks are normal scores, on a spline where the cases allow. Unless the rate clearly rises
        with the rank, every band gets the overall rate.
        """
        rows = np.array(self.rows) / self.design_effect
        middles = (np.cumsum(rows) - rows / 2) / rows.sum()
        ranks = np.array([NormalDist().inv_cdf(share) for share in middles])
        # Half a case and half a row without, spread over the bands, keep the fit finite.
        prior = rows / rows.sum()
        points = Points(ranks, rows + prior, rows * np.array(self.rates) + prior / 2)
        design = np.ones((len(rows), 1))
        line = fit_line(points)
        if line.has_converged and line.weights[1] > _CLEAR_RISE * math.sqrt(line.covariance[1, 1]):
            rarer = min(points.cases.sum(), (points.rows - points.cases).sum())
            can_bend = rarer >= _CASES_FOR_SPLINE and len(rows) >= 2 * len(_KNOTS)
            design = spline_design(ranks, np.array(_KNOTS if can_bend else ()))
        fit = fit_logistic(design, points)
        if not fit.has_converged:
            return np.array([self.rates, self.rates])
        draws = np.random.default_rng(0).normal(size=(_DRAWS // 2, len(fit.weights)))
        errors = np.r_[draws, -draws] @ np.linalg.cholesky(fit.covariance).T
        return expit(np.vstack([fit.weights, fit.weights + errors]) @ design.T)
