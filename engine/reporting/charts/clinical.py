"""Whether predicted risks can be trusted, and whether acting on them pays."""

import numpy as np

from engine.common import words
from engine.evaluation.calibration import as_risks, smooth_curve
from engine.evaluation.clinical_intervals import calibration_bounds
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.risks import Risks
from engine.plotting.shapes import GREY, Lines, Series
from engine.reporting.charts.roc import chance, rival_series
from engine.reporting.selection import ResultSelection
from engine.stats.curves import ThresholdCounts
from engine.stats.curves import calibration as calibration_points
from engine.stats.metrics import METRICS

_BINS = 40
_HISTOGRAM_HEIGHT = 0.14  # Of the plot.


def _with_risks(focus: ResultSelection) -> Evaluation:
    """The selected one or, if it gives no risks, the best that does."""
    candidates = (focus.chosen, *focus.analysis.ranked, focus.analysis.baseline)
    return next(each for each in candidates if each.scored.is_probability)


def _histogram(risks: Risks) -> Series:
    counts, edges = np.histogram(risks.risks, _BINS, (0, 1))
    heights = np.repeat(counts / counts.max() * _HISTOGRAM_HEIGHT, 2)
    x = np.repeat(edges, 2)[1:-1]
    return Series("Rows at each risk (scaled)", x, heights, GREY, "faint", (0 * heights, heights))


def _figures(focus: ResultSelection, each: Evaluation, risks: Risks) -> str:
    said = []
    for name, score, is_ratio in (
        ("Slope", risks.slope, False),
        ("intercept", risks.intercept, False),
        ("observed/expected", risks.observed_expected, True),
    ):
        text = f"{name} {words.decimal(score.value)}"
        bounds = None if each.has_too_few_rows else calibration_bounds(each.scored, score, is_ratio)
        if bounds and focus.analysis.positive is not None:  # As the table has them.
            key = "observed_expected" if is_ratio else f"calibration_{name.lower()}"
            bounds = each.bounds(METRICS[key])
        if bounds:
            text += f" ({words.decimal(bounds.low)} to {words.decimal(bounds.high)})"
        said.append(text)
    return f"{', '.join(said)}."


def calibration(focus: ResultSelection) -> Lines:
    each = _with_risks(focus)
    scored, name, colour = each.scored, focus.analysis.name(each), focus.colour(each)
    risks = scored.risks or Risks(scored.y_true == focus.code, scored.scores(focus.code))
    notes = [_figures(focus, each, risks)]
    series = [
        Series("Equal groups of rows", *calibration_points(risks.hits, risks.risks), colour, "dots")
    ]
    if curve := smooth_curve(scored, risks):
        band = curve.low, curve.high
        series.insert(
            0,
            Series(
                "Smooth curve, 95% band", curve.predicted, curve.observed, colour, "chosen", band
            ),
        )
    else:
        notes.append("These risks vary too little, or are wrong too seldom, for a smooth curve.")
    if each is not focus.chosen:
        notes.insert(0, f"{words.quoted(focus.name)} is no probability, so it has no calibration.")
    reading = " ".join(notes)
    if focus.analysis.run.plan.calibrate and each.result.source == "fitted":
        notes.append("Calibrated inside the folds.")
    diagonal = chance()
    return Lines(
        f"Calibration of {name if each.result.score else words.mid_sentence(name)}",
        focus.caption(" ".join(notes), True),
        f"Predicted probability of {focus.class_name}",
        f"Share that really are {focus.class_name}",
        [*series, Series("Perfect", diagonal.x, diagonal.y, GREY, "reference"), _histogram(risks)],
        square=True,
        reading=reading,
    )


def decision_curve(focus: ResultSelection) -> Lines:
    analysis = focus.analysis
    hits = analysis.run.y_true == focus.code
    cuts, share = np.linspace(0.005, 0.95, 190), float(hits.mean())
    series, converted, left_out = [], [], []
    for each in analysis.ranked:
        if each.scored.is_probability:
            sweep = each.scored.sweep(focus.code)
        elif (risks := as_risks(each)) is not None:
            sweep = ThresholdCounts.of(hits, risks)
            converted.append(analysis.name(each))
        else:
            left_out.append(analysis.name(each))
            continue
        series.append(rival_series(focus, each, cuts, sweep.net_benefit(cuts)))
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
        f"Decision curve: {focus.detecting}",
        focus.caption(" ".join(notes), True),
        "Probability at which you would act",
        "Net benefit",
        [*series, everyone, nobody],
        y_range=(-0.15 * share - 1e-3, 1.05 * share + 1e-3),
        reading=" ".join(notes),
    )
