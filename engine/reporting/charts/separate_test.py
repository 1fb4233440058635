"""A separate test's scores, each beside the validated one."""

import math

from engine.common import words
from engine.evaluation.analysis import Analysis
from engine.plotting.shapes import COLOURS, GREY, Dot, Whiskers
from engine.prediction.separate_test import SeparateTest
from engine.stats.metrics import METRICS

_UNKNOWN = (math.nan, math.nan)


def comparison_chart(analysis: Analysis, test: SeparateTest, key: str) -> Whiskers:
    """`analysis` is that of the test's run."""
    tested, before = analysis.evaluations[key], test.validated[key]
    dots = []
    for metric in (METRICS[each] for each in ("auc", "accuracy", "sensitivity", "specificity")):
        if (old := before.scores.get(metric.key)) is not None:
            ends = before.intervals.get(metric.key, _UNKNOWN)
            dots.append(Dot(f"{metric.name}, validated", old, *ends, GREY))
        if not math.isnan(new := tested.value(metric)):
            ends = tested.interval(metric) or _UNKNOWN
            dots.append(Dot(f"{metric.name}, these rows", new, *ends, COLOURS[0]))
    problem = test.run.problem
    return Whiskers(
        "Validated, and on these rows",
        f"{analysis.name(tested)} on {words.counted(len(problem), 'row')} of "
        f"{words.quoted(problem.dataset.name)}.",
        "Score, with its 95% interval",
        dots,
    )
