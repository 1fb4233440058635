"""The further charts of a run's held-out scores."""

import math

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.plotting.shapes import GREY, Dot, Lines, Series, Whiskers
from engine.reporting.charts.roc import chance, rival_series, with_interval
from engine.reporting.results.caveats import why_no_interval
from engine.reporting.selection import ResultSelection
from engine.stats.metrics import AUC, METRICS

_BLUE, _ORANGE, _GREEN, _PINK = "#0072b2", "#d55e00", "#009e73", "#cc79a7"


def _share(selection: ResultSelection) -> float:
    sample = selection.chosen.sample
    return sample.mean(sample.y_true == selection.code)


def _level(label: str, y: float, note: str = "") -> Series:
    return Series(label, np.array([0.0, 1]), np.array([y, y]), GREY, "reference", note=note)


def _score_name(selection: ResultSelection) -> str:
    if selection.chosen.result.source == "score":
        return selection.name
    return f"Predicted probability of {selection.class_name}"


def intervals(selection: ResultSelection) -> Whiskers:
    analysis = selection.analysis
    metric = analysis.metric if analysis.metric.has_interval else AUC
    dots = []
    for each in analysis.ranked:
        low, high = each.interval(metric) or (math.nan, math.nan)
        dots.append(Dot(analysis.name(each), each.value(metric), low, high, selection.colour(each)))
    null = analysis.baseline.value(metric)
    # Far from the baseline, showing it would squeeze the intervals that are to be compared.
    ends = [end for dot in dots for end in (dot.value, dot.low, dot.high) if not math.isnan(end)]
    near = not ends or min(ends) - null < max(ends) - min(ends)
    baseline = "Dashed line: the baseline" if near else "The baseline"
    note = f"{baseline}, {metric.show(null)}."
    if missing := [each for each in analysis.ranked if each.interval(metric) is None]:
        note += f" {why_no_interval(missing[0])}"
    title = f"{metric.name} with 95% intervals"
    return Whiskers(title, selection.caption(note), metric.name, dots, null if near else None)


def precision_recall(selection: ResultSelection) -> Lines:
    series = []
    for each in selection.analysis.ranked:
        sweep = each.scored.sweep(selection.code)
        steps = sweep.corners()[1:]
        # Precision holds back to the previous point; joining them straight would overstate it.
        x = np.repeat(np.r_[0, sweep.sensitivity[steps]], 2)[1:-1]
        y, cuts = (np.repeat(part[steps], 2) for part in (sweep.precision, sweep.thresholds))
        curve = rival_series(selection, each, x, y, words.decimal(sweep.average_precision), cuts)
        if each.scored.positive is not None:  # One class among many has no interval.
            curve = with_interval(curve, each, METRICS["average_precision"])
        series.append(curve)
    return Lines(
        f"Precision and recall: {selection.detecting}",
        selection.caption(one_class=True),
        f"{selection.class_name} rows found (recall)",
        "Flagged rows that are right (precision)",
        [*series, _level("Chance", _share(selection), words.decimal(_share(selection)))],
        "Average precision",
    )


def against_threshold(selection: ResultSelection) -> Lines:
    scored, span = selection.chosen.scored, selection.chosen.scored.score_range
    sweep, cuts = scored.sweep(selection.code), np.linspace(*span, 201)
    steps = sweep.step_at(scored.direction * cuts)
    curves: dict[str, tuple[Array, str]] = {
        "sensitivity": (sweep.sensitivity, _BLUE),
        "specificity": (1 - sweep.false_alarm_rate, _ORANGE),
        "precision": (sweep.precision, _GREEN),
        "f1": (sweep.f1, _PINK),
    }
    series = [
        Series(METRICS[key].name, cuts, y[steps], colour) for key, (y, colour) in curves.items()
    ]
    if selection.chosen.threshold:
        now = np.full(2, scored.direction * selection.chosen.cut)
        series.append(Series("Current threshold", now, np.array([0.0, 1]), GREY, "reference"))
    title = f"{selection.name}: scores against threshold"
    return Lines(
        title, selection.caption(one_class=True), "Threshold", "Score", series, x_range=span
    )


def score_distribution(selection: ResultSelection) -> Lines:
    scored, span = selection.chosen.scored, selection.chosen.scored.score_range
    values, positive = (
        scored.direction * scored.scores(selection.code),
        scored.y_true == selection.code,
    )
    edges = np.linspace(*span, 26)
    classes = selection.analysis.run.problem.classes
    other = words.quoted(classes[1 - selection.code]) if len(classes) == 2 else "Other"
    series = []
    for name, rows, colour in (
        (other, ~positive, _BLUE),
        (selection.class_name, positive, _ORANGE),
    ):
        shares = np.repeat(np.histogram(values[rows], edges)[0] / max(rows.sum(), 1), 2)
        x = np.repeat(edges, 2)[1:-1]
        series.append(Series(f"{name} rows", x, shares, colour, band=(0 * shares, shares)))
    return Lines(
        f"{selection.name}: scores by actual class",
        selection.caption(one_class=True),
        _score_name(selection),
        "Share of the class's rows",
        series,
        x_range=span,
        y_range=(0, min(1.0, 1.1 * max(each.y.max() for each in series))),
    )


def gains(selection: ResultSelection) -> Lines:
    series = []
    for each in selection.analysis.ranked:
        sweep = each.scored.sweep(selection.code)
        steps = sweep.corners()
        x, y = sweep.flagged[steps] / sweep.flagged[-1], sweep.sensitivity[steps]
        note = words.percent(float(np.interp(0.2, x, y)), 0)
        series.append(rival_series(selection, each, x, y, note, sweep.thresholds[steps]))
    return Lines(
        f"Cumulative gains: {selection.detecting}",
        selection.caption(one_class=True),
        "Share of all rows, highest scores first",
        f"Share of {selection.class_name} rows found",
        [*series, chance("20%")],
        "Found in the top 20%",
        square=True,
    )
