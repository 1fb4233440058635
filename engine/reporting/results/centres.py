"""The forest plots of the centres that were left out in turn, and their table."""

import math

from engine.common import words
from engine.common.table import INTERVALS, FieldHeading, Table, table_of
from engine.evaluation.analysis import Analysis
from engine.evaluation.centres import RATIO, across_centres, centre_metrics, centres_of
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.subgroups import leading_metric
from engine.plotting.shapes import GREY, Dot, Whiskers
from engine.reporting.results.comparisons import interval_span
from engine.reporting.results.subgroups import SHORT_NAMES
from engine.reporting.selection import ResultSelection
from engine.stats.metrics import Metric

_NONE = (math.nan, math.nan)
_METHOD = (
    "Each centre was tested by a model that never saw it. The average is a random-effects one, "
    "and the last line is the range that holds a new centre's score 95% of the time."
)


def new_centre_sentence(analysis: Analysis, evaluation: Evaluation, metric: Metric) -> str:
    across = across_centres(centres_of(analysis, evaluation), metric)
    if across is None:
        return ""
    low, high = map(metric.show, across.new_centre)
    return (
        f"Going by {across.n_centres} values of "
        f"{words.quoted(analysis.run.title(analysis.run.scheme.by or ''))}, "
        f"expect {words.mid_sentence(metric.name)} between {low} and {high} in a new one."
    )


def forest(selection: ResultSelection, metric: Metric | None = None) -> Whiskers:
    analysis = selection.analysis
    reference = 1.0 if metric else None
    metric = metric or leading_metric(analysis)
    centres = centres_of(analysis, selection.chosen)
    dots = [
        Dot(
            f"{each.name} ({selection.wording.counted(len(each.tests))})",
            each.evaluation.value(metric),
            *(each.evaluation.interval(metric) or _NONE),
            selection.colour(),
        )
        for each in centres
    ]
    if across := across_centres(centres, metric):
        dots.append(Dot("Average", across.mean, *across.interval, "#333333"))
        dots.append(Dot("Range for a new centre", across.mean, *across.new_centre, GREY))
    return Whiskers(
        f"{selection.name} in each {selection.title(analysis.run.scheme.by or '')}",
        selection.caption(_METHOD),
        f"{metric.name} with 95% interval",
        dots,
        reference,
        reading=new_centre_sentence(analysis, selection.chosen, metric),
        is_ratio=metric is RATIO,
    )


def centre_table(selection: ResultSelection) -> Table:
    analysis = selection.analysis
    centres = centres_of(analysis, selection.chosen)
    title = selection.title(analysis.run.scheme.by or "")
    headings: list[FieldHeading] = [title, (words.opening(selection.wording.rows), words.tally)]
    rows: list[list[object]] = [[each.name, len(each.tests)] for each in centres]
    average: list[object] = ["Average", math.nan]
    new: list[object] = ["A new centre", math.nan]
    for metric in centre_metrics(analysis, selection.chosen):
        headings += [(SHORT_NAMES.get(metric, metric.name), metric.show), INTERVALS]
        for row, each in zip(rows, centres, strict=True):
            interval = each.evaluation.interval(metric)
            ends = (
                interval_span(interval, metric) if interval else f"too few {selection.wording.rows}"
            )
            row += [each.evaluation.value(metric), ends]
        across = across_centres(centres, metric)
        average += (
            [across.mean, interval_span(across.interval, metric)] if across else [math.nan, ""]
        )
        new += [math.nan, interval_span(across.new_centre, metric) if across else ""]
    return table_of(f"{selection.name} in each {title}", headings, [*rows, average, new], _METHOD)
