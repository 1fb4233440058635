"""How intervals, gaps and tests are written, wherever they are shown."""

import math

from engine.common import words
from engine.common.table import span
from engine.evaluation.comparison import Difference
from engine.stats.intervals import Interval
from engine.stats.metrics import Metric


def interval_span(interval: Interval, metric: Metric) -> str:
    """Join the ends with a dash, unless that could be taken for a minus sign."""
    return span(interval, metric.show, " to " if interval[0] < 0 else " – ")


def p_equals(p_value: float) -> str:
    """Return a phrase such as “p = 0.032” or “p < 0.001”."""
    shown = words.p_value(p_value)
    return f"p {shown}" if p_value < 0.001 else f"p = {shown}"


def gap_text(metric: Metric, value: float) -> str:
    if math.isnan(value):
        return words.DASH
    if not value:
        return "0"
    if metric.show is words.percent:
        return f"{100 * value:+.1f} points".replace("-", "−")
    places = 4 if abs(value) < 0.001 else 3
    return f"{value:+.{places}f}".replace("-", "−")


def gap_interval_text(metric: Metric, difference: Difference) -> str:
    """Write it for a narrow cell. The difference beside it has the plus sign and the unit."""
    if difference.interval is None:
        return words.DASH

    def bare(end: float) -> str:
        return gap_text(metric, end).removeprefix("+").removesuffix(" points")

    return span(difference.interval, bare, " to ")


def difference_reading(metric: Metric, difference: Difference) -> str:
    if not difference.is_tested:
        return "too few to tell"
    if not difference.is_clear:
        return "no clear difference"
    return "better" if metric.sign * difference.value > 0 else "worse"
