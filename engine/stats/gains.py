"""What the top of a ranked list holds: seen in held-out rows, or expected of new ones."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.common.arrays import Array
from engine.stats.intervals import Estimate, Interval
from engine.stats.sample import Sample

_POINTS = 24  # At which an interval is worked out, on each of two scales.
_LEAST_BAND = 20
_LEAST_GROUPS = 5
_MOST_BANDS = 60


@dataclass(frozen=True, eq=False)
class GainsCurve:
    """Each array has the sum over the top 0, 1, 2 and so on rows."""

    cases: Array
    worth: Array  # Of those cases.
    low: Array  # The 95% interval of that worth.
    high: Array

    @property
    def rows(self) -> int:
        return len(self.cases) - 1


def held_out_gains(
    scores: Array, hits: Array, worth: Array, repeat: Array, sample: Sample
) -> GainsCurve:
    """Return the gains of held-out rows. Ties count by their mean, and repeats are averaged."""
    once = np.random.default_rng(0).permutation(sample.once)  # A file's order breaks no tie.
    once = once[np.argsort(-scores[once], kind="stable")]
    cases = _mean_over_repeats(scores, hits.astype(float), repeat, len(once))
    sums = _mean_over_repeats(scores, hits * worth, repeat, len(once))
    ranked, hits, worth = sample.one_test(once), hits[once], worth[once]
    points = _points(len(once))
    margins = [_margins(top, hits, worth, ranked) for top in points]
    return _with_interval(cases, sums, worth, points, np.array(margins))


def _points(rows: int) -> Array:
    both = np.r_[np.geomspace(1, rows, _POINTS), np.linspace(1, rows, _POINTS)]
    return np.unique(both.round().astype(int))


def _cumulative(values: Array) -> Array:
    return np.r_[0, np.cumsum(values)]


def _mean_over_repeats(scores: Array, values: Array, repeat: Array, rows: int) -> Array:
    total = np.zeros(rows + 1)
    parts = np.split(np.arange(len(scores)), np.flatnonzero(np.diff(repeat)) + 1)
    for part in parts:
        order = part[np.argsort(-scores[part])]
        ends = np.r_[0, np.flatnonzero(np.diff(scores[order])) + 1, len(order)]
        scale = rows / len(order)
        total += scale * np.interp(
            np.arange(rows + 1), ends * scale, _cumulative(values[order])[ends]
        )
    return total / len(parts)


def _margins(top: int, hits: Array, worth: Array, sample: Sample) -> Interval:
    """Return how far the interval runs below and above the worth of the first `top` rows."""
    values = hits * worth
    near = max(10, top // 4)
    # Other rows would put the cut elsewhere, and so swap these for some at the margin.
    influence = np.zeros(len(values))
    influence[:top] = values[:top] - values[max(0, top - near) : top + near].mean()
    spread = sample.sandwich_error(influence).margin
    # That spread is nil where the top rows are all cases, or none.
    at_top = sample.take(slice(top))
    rate = at_top.mean(hits[:top])
    low, high = at_top.rate_interval(hits[:top])
    scale = top * math.sqrt(np.mean(worth[:top] ** 2))
    return max(spread, (rate - low) * scale), max(spread, (high - rate) * scale)


def _with_interval(
    cases: Array, sums: Array, worth: Array, points: Array, margins: Array
) -> GainsCurve:
    tops = np.arange(len(sums))
    below, above = (np.interp(tops, np.r_[0, points], np.r_[0, each]) for each in margins.T)
    low = np.maximum(sums - below, tops * min(worth.min(), 0))
    high = np.minimum(sums + above, tops * max(worth.max(), 0))
    return GainsCurve(cases, sums, np.minimum(low, sums), np.maximum(high, sums))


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
        effect = max(1.0, sample.class_counts[code] / effective_size)
        least = max(_LEAST_BAND, _LEAST_GROUPS * effect)
        count = int(np.clip(rows // least, 1, _MOST_BANDS))
        tops = np.arange(1, count + 1) / count
        # A short list comes from the very top, so that is divided more finely.
        finer = tops[0] / 2.0 ** np.arange(1, 10)
        shares = 1 - np.r_[finer[finer * rows >= least], tops]
        floors = np.unique(np.quantile(scores, shares, method="lower"))
        band = np.searchsorted(floors, scores, "right") - 1
        sizes, rates = sample.sum_by(band), sample.mean_by(band, hits)
        bands = cls(
            floors=tuple(floors.tolist()),
            rows=tuple((sizes * rows / len(scores)).tolist()),
            rates=tuple(rates.tolist()),
        )
        if not sample.is_grouped:
            return bands
        effect = max(float(effect), sample.design_effect(hits - rates[band]))
        return replace(bands, design_effect=effect, degrees_of_freedom=sample.degrees_of_freedom)

    def expected_gains(self, scores: Array, worth: Array) -> GainsCurve:
        """Return the gains to expect of new rows, given best first, allowing for their luck."""
        band = np.maximum(np.searchsorted(self.floors, scores, "right") - 1, 0)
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
        return _with_interval(cases, sums, worth, points, np.array(margins))
