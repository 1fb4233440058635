"""The further charts of held-out scores: intervals, curves, calibration and net benefit."""

import math

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.evaluation.calibration import as_risks, one_class_score, smooth_curve
from engine.evaluation.evaluation import Evaluation
from engine.plotting.shapes import GREY, Dot, Lines, Series, Whiskers
from engine.reporting.charts.roc import chance, rival_series, with_interval
from engine.reporting.results.caveats import why_no_interval
from engine.reporting.selection import ResultSelection
from engine.stats.calibration import Risks
from engine.stats.curves import ThresholdCounts
from engine.stats.metrics import AUC, METRICS

_BLUE, _ORANGE, _GREEN, _PINK = "#0072b2", "#d55e00", "#009e73", "#cc79a7"
_BINS = 40
_HISTOGRAM_HEIGHT = 0.14  # Of the plot.
_FIGURES = {
    "Slope": METRICS["calibration_slope"],
    "intercept": METRICS["calibration_intercept"],
    "observed/expected": METRICS["observed_expected"],
}


def _share(selection: ResultSelection) -> float:
    return float(selection.chosen.sample.one_vs_rest(selection.code).class_shares[1])


def _level(label: str, y: float, note: str = "") -> Series:
    return Series(label, np.array([0.0, 1]), np.array([y, y]), GREY, "reference", note=note)


def _score_name(selection: ResultSelection) -> str:
    if selection.chosen.result.source == "score":
        return selection.name
    return f"Predicted chance of {selection.outcome}"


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
        counts = each.scored.threshold_counts(selection.code)
        steps = counts.corners()[1:]
        # Precision holds back to the previous point; joining them straight would overstate it.
        x = np.repeat(np.r_[0, counts.sensitivity[steps]], 2)[1:-1]
        y, cuts = (np.repeat(part[steps], 2) for part in (counts.precision, counts.thresholds))
        curve = rival_series(selection, each, x, y, words.decimal(counts.average_precision), cuts)
        if each.scored.positive is not None:  # One class among many has no interval.
            curve = with_interval(curve, each, METRICS["average_precision"])
        series.append(curve)
    return Lines(
        f"Precision and recall: {selection.detecting}",
        selection.caption(one_class=True),
        f"{words.opening(selection.members)}: share found (recall)",
        f"Flagged {selection.wording.rows}: share right (precision)",
        [*series, _level("Chance", _share(selection), words.decimal(_share(selection)))],
        "Average precision",
    )


def against_threshold(selection: ResultSelection) -> Lines:
    scored, span = selection.chosen.scored, selection.chosen.scored.score_range
    counts, cuts = scored.threshold_counts(selection.code), np.linspace(*span, 201)
    steps = counts.step_at(scored.direction * cuts)
    curves: dict[str, tuple[Array, str]] = {
        "sensitivity": (counts.sensitivity, _BLUE),
        "specificity": (1 - counts.false_alarm_rate, _ORANGE),
        "precision": (counts.precision, _GREEN),
        "f1": (counts.f1, _PINK),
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
    series = []
    for name, rows, colour in (
        (selection.others, ~positive, _BLUE),
        (selection.members, positive, _ORANGE),
    ):
        weights = scored.sample.weighed(rows.astype(float))
        shares = np.repeat(
            np.histogram(values, edges, weights=weights)[0] / (weights.sum() or 1), 2
        )
        x = np.repeat(edges, 2)[1:-1]
        series.append(Series(words.opening(name), x, shares, colour, band=(0 * shares, shares)))
    return Lines(
        f"{selection.name}: scores by actual class",
        selection.caption(one_class=True),
        _score_name(selection),
        f"Share of the class's {selection.wording.rows}",
        series,
        x_range=span,
        y_range=(0, min(1.0, 1.1 * max(each.y.max() for each in series))),
    )


def gains(selection: ResultSelection) -> Lines:
    series = []
    for each in selection.analysis.ranked:
        counts = each.scored.threshold_counts(selection.code)
        steps = counts.corners()
        x, y = counts.flagged[steps] / counts.flagged[-1], counts.sensitivity[steps]
        note = words.percent(float(np.interp(0.2, x, y)), 0)
        series.append(rival_series(selection, each, x, y, note, counts.thresholds[steps]))
    return Lines(
        f"Cumulative gains: {selection.detecting}",
        selection.caption(one_class=True),
        f"Share of all {selection.wording.rows}, highest scores first",
        f"{words.opening(selection.members)}: share found",
        [*series, chance("20%")],
        "Found in the top 20%",
        square=True,
    )


def _with_risks(selection: ResultSelection) -> Evaluation:
    """Return the selected result or, if it gives no risks, the best that does."""
    candidates = (selection.chosen, *selection.analysis.ranked, selection.analysis.baseline)
    return next(each for each in candidates if each.scored.is_probability)


def _histogram(risks: Risks, rows: str) -> Series:
    counts, edges = np.histogram(risks.y_prob, _BINS, (0, 1))
    heights = np.repeat(counts / counts.max() * _HISTOGRAM_HEIGHT, 2)
    x = np.repeat(edges, 2)[1:-1]
    label = f"{words.opening(rows)} at each risk (scaled)"
    return Series(label, x, heights, GREY, "faint", (0 * heights, heights))


def _figures(each: Evaluation, code: int) -> str:
    figures = []
    for name, metric in _FIGURES.items():
        value, bounds = one_class_score(each, metric, code)
        text = f"{name} {words.decimal(value)}"
        if bounds:
            text += f" ({words.decimal(bounds.low)} to {words.decimal(bounds.high)})"
        figures.append(text)
    return f"{', '.join(figures)}."


def calibration(selection: ResultSelection) -> Lines:
    each = _with_risks(selection)
    scored, name, colour = each.scored, selection.analysis.name(each), selection.colour(each)
    risks = scored.risks or scored.against_rest(selection.code).risks
    assert risks is not None
    notes = [_figures(each, selection.code)]
    rows = selection.wording.rows
    series = [Series(f"Equal groups of {rows}", *risks.binned(), colour, "dots")]
    if curve := smooth_curve(scored, risks):
        band = curve.low, curve.high
        label = "Smooth curve, 95% band"
        series.insert(0, Series(label, curve.predicted, curve.observed, colour, "chosen", band))
    else:
        notes.append("These risks vary too little, or are wrong too seldom, for a smooth curve.")
    if each is not selection.chosen:
        notes.insert(
            0, f"{words.quoted(selection.name)} is no probability, so it has no calibration."
        )
    reading = " ".join(notes)
    if selection.analysis.run.plan.calibrate and each.result.source == "fitted":
        notes.append("Calibrated inside the folds.")
    diagonal = chance()
    if not each.result.score:
        name = words.mid_sentence(name)
    return Lines(
        f"Calibration of {name}",
        selection.caption(" ".join(notes), True),
        f"Predicted chance of {selection.outcome}",
        f"Actual share of {selection.members}",
        [
            *series,
            Series("Perfect", diagonal.x, diagonal.y, GREY, "reference"),
            _histogram(risks, rows),
        ],
        square=True,
        reading=reading,
    )


def decision_curve(selection: ResultSelection) -> Lines:
    analysis = selection.analysis
    sample = analysis.test_design.sample.one_vs_rest(selection.code)
    cuts, share = np.linspace(0.005, 0.95, 190), sample.class_shares[1]
    series, converted, left_out = [], [], []
    for each in analysis.ranked:
        if each.scored.is_probability:
            counts = each.scored.threshold_counts(selection.code)
        elif (risks := as_risks(each)) is not None:
            counts = ThresholdCounts.of(sample, risks)
            converted.append(analysis.name(each))
        else:
            left_out.append(analysis.name(each))
            continue
        series.append(rival_series(selection, each, cuts, counts.net_benefit(cuts)))
    notes = []
    if converted:
        notes.append(
            f"Turned into risks by cross-validated logistic regression: {words.named(converted)}."
        )
    if left_out:
        notes.append(
            f"Left out, with too few {selection.wording.rows} to be turned into risks: "
            f"{words.named(left_out)}."
        )
    everyone = Series("Act on all", cuts, share - (1 - share) * cuts / (1 - cuts), GREY)
    nobody = Series("Act on none", np.array([0.0, 1]), np.zeros(2), GREY, "reference")
    return Lines(
        f"Decision curve: {selection.detecting}",
        selection.caption(" ".join(notes), True),
        f"Chance of {selection.outcome} at which you would act",
        "Net benefit",
        [*series, everyone, nobody],
        y_range=(-0.15 * share - 1e-3, 1.05 * share + 1e-3),
        reading=" ".join(notes),
    )
