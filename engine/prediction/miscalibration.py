"""Notices when a model's chances no longer come true on a separate test."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from engine.common import words
from engine.data.checks.finding import Finding, Severity
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.stats.calibration import logit
from engine.stats.metrics import METRICS

_LEVEL = 0.05
# On the scale of log-odds, or of the slope's logarithm: a gap must be as large as the first, and
# clearly beyond the second, which any model fitted on a finite sample may be off by.
_LARGE_GAP, _TOLERATED_GAP = 0.3, 0.1
_LARGE_SLOPE, _TOLERATED_SLOPE = math.log(1 / 0.6), math.log(1 / 0.8)
_FEWEST_ROWS = 5  # Seen or expected, for the normal approximation.


@dataclass(frozen=True)
class Miscalibrated(Finding):
    key: str
    name: str

    @property
    def why(self) -> str:
        return "It may still rank the rows well, but its chances need recalibrating to such rows."


@dataclass(frozen=True)
class WrongCount(Miscalibrated, code="miscalibrated", variant="count"):
    class_name: str
    observed: int
    expected: float
    is_weighted: bool = False

    @property
    def seen(self) -> str:
        side = "low" if self.observed > self.expected else "high"
        return (
            f"The chances from {words.mid_sentence(self.name)} are too {side} here: it expects "
            f"about {self.expected:,.0f} of {words.quoted(self.class_name)}, and there are "
            f"{self.observed:,}{' (weighted counts)' if self.is_weighted else ''}."
        )


@dataclass(frozen=True)
class WrongSpread(Miscalibrated, code="miscalibrated", variant="spread"):
    slope: float

    @property
    def seen(self) -> str:
        fault = "sure" if self.slope < 1 else "timid"
        return (
            f"The chances from {words.mid_sentence(self.name)} are too {fault} here (calibration "
            f"slope {self.slope:.2f}, where 1 is right)."
        )


def miscalibrations(analysis: Analysis) -> Iterator[Miscalibrated]:
    """Yield a finding for each model whose chances are off, by much and by more than luck."""
    for each in analysis.ranked:
        if not each.scored.is_probability:
            continue
        if finding := _wrong_count(analysis, each) or _wrong_spread(analysis, each):
            yield finding


def _wrong_count(analysis: Analysis, each: Evaluation) -> WrongCount | None:
    """Set each class's share against its mean chance, with Bonferroni's rule over the classes.

    The log-odds of a share p of n effective rows has variance 1 / (n p (1 − p)).
    """
    sample, classes = each.sample, analysis.run.problem.classes
    codes = range(len(classes)) if analysis.positive is None else [analysis.positive]
    z = NormalDist().inv_cdf(1 - _LEVEL / 2 / len(codes))
    worst, worst_excess = None, 0.0
    for code in codes:
        rows, observed = sample.n_rows, float(sample.class_shares[code]) * sample.n_rows
        mean_chance = sample.mean(each.scored.scores(code))
        shares = np.array([(observed + 0.5) / (rows + 1), mean_chance])
        effective_rows = sample.effective_size_of_rate(sample.y_true == code)
        between = float(shares.mean())
        information = effective_rows * between * (1 - between)
        if 2 * information < _FEWEST_ROWS:
            continue
        gap = abs(float(np.diff(logit(shares))[0]))
        excess = gap - z / math.sqrt(information) - _TOLERATED_GAP
        if gap >= _LARGE_GAP and excess > worst_excess:
            label = analysis.run.class_labels[code]
            figures = label, round(observed), mean_chance * rows, sample.is_weighted
            worst = WrongCount(each.key, analysis.name(each), *figures, severity=Severity.WARNING)
            worst_excess = excess
    return worst


def _wrong_spread(analysis: Analysis, each: Evaluation) -> WrongSpread | None:
    metric = METRICS["calibration_slope"]
    slope, interval = each.value(metric), each.interval(metric)
    if interval is None:
        return None
    is_too_sure = slope < math.exp(-_LARGE_SLOPE) and interval[1] < math.exp(-_TOLERATED_SLOPE)
    is_too_timid = slope > math.exp(_LARGE_SLOPE) and interval[0] > math.exp(_TOLERATED_SLOPE)
    if is_too_sure or is_too_timid:
        return WrongSpread(each.key, analysis.name(each), slope, severity=Severity.WARNING)
    return None
