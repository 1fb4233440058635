"""Whether predicted risks can be trusted, and whether acting on them pays."""

import numpy as np

from engine.common import words
from engine.evaluation.calibration import as_risks, one_class_score, smooth_curve
from engine.evaluation.evaluation import Evaluation
from engine.plotting.shapes import GREY, Lines, Series
from engine.reporting.charts.roc import chance, rival_series
from engine.reporting.selection import ResultSelection
from engine.stats.calibration import Risks
from engine.stats.curves import ThresholdCounts, calibration_curve
from engine.stats.metrics import METRICS

_BINS = 40
_HISTOGRAM_HEIGHT = 0.14  # Of the plot.
_FIGURES = {
    "Slope": METRICS["calibration_slope"],
    "intercept": METRICS["calibration_intercept"],
    "observed/expected": METRICS["observed_expected"],
}


def _with_risks(selection: ResultSelection) -> Evaluation:
    """Return the selected result or, if it gives no risks, the best that does."""
    candidates = (selection.chosen, *selection.analysis.ranked, selection.analysis.baseline)
    return next(each for each in candidates if each.scored.is_probability)


def _histogram(risks: Risks) -> Series:
    counts, edges = np.histogram(risks.y_prob, _BINS, (0, 1))
    heights = np.repeat(counts / counts.max() * _HISTOGRAM_HEIGHT, 2)
    x = np.repeat(edges, 2)[1:-1]
    return Series("Rows at each risk (scaled)", x, heights, GREY, "faint", (0 * heights, heights))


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
    risks = scored.risks or Risks(scored.y_true == selection.code, scored.scores(selection.code))
    notes = [_figures(each, selection.code)]
    series = [
        Series("Equal groups of rows", *calibration_curve(risks.hits, risks.y_prob), colour, "dots")
    ]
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
        f"Predicted probability of {selection.class_name}",
        f"Share that really are {selection.class_name}",
        [*series, Series("Perfect", diagonal.x, diagonal.y, GREY, "reference"), _histogram(risks)],
        square=True,
        reading=reading,
    )


def decision_curve(selection: ResultSelection) -> Lines:
    analysis = selection.analysis
    hits = analysis.run.y_true == selection.code
    cuts, share = np.linspace(0.005, 0.95, 190), analysis.test_design.sample.mean(hits)
    series, converted, left_out = [], [], []
    for each in analysis.ranked:
        if each.scored.is_probability:
            sweep = each.scored.sweep(selection.code)
        elif (risks := as_risks(each)) is not None:
            sweep = ThresholdCounts.of(hits, risks)
            converted.append(analysis.name(each))
        else:
            left_out.append(analysis.name(each))
            continue
        series.append(rival_series(selection, each, cuts, sweep.net_benefit(cuts)))
    notes = []
    if converted:
        notes.append(
            f"Turned into risks by cross-validated logistic regression: {words.named(converted)}."
        )
    if left_out:
        notes.append(
            f"Left out, with too few cases to be turned into risks: {words.named(left_out)}."
        )
    everyone = Series("Act on all", cuts, share - (1 - share) * cuts / (1 - cuts), GREY)
    nobody = Series("Act on none", np.array([0.0, 1]), np.zeros(2), GREY, "reference")
    return Lines(
        f"Decision curve: {selection.detecting}",
        selection.caption(" ".join(notes), True),
        "Probability at which you would act",
        "Net benefit",
        [*series, everyone, nobody],
        y_range=(-0.15 * share - 1e-3, 1.05 * share + 1e-3),
        reading=" ".join(notes),
    )
