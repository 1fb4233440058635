"""Charts that hold both cohorts, and the names by which a figure asks for a test's charts."""

from dataclasses import replace

from engine.common import words
from engine.common.errors import InputError
from engine.evaluation.analysis import Analysis
from engine.evaluation.calibration import one_class_score, smooth_curve
from engine.evaluation.evaluation import Evaluation
from engine.plotting.shapes import COLOURS, Chart, Lines, Series
from engine.reporting.charts import roc
from engine.reporting.charts.catalogue import CHART_SPECS, chart_names, chart_of
from engine.reporting.selection import ResultSelection
from engine.stats.metrics import METRICS

TESTED = "tested-"  # Before the key of one of the catalogue's charts, for that of a separate test.
BOTH_ROC, BOTH_CALIBRATION = "both-roc", "both-calibration"
BOTH = {BOTH_ROC: "Both cohorts: ROC curves", BOTH_CALIBRATION: "Both cohorts: calibration"}
_LABELS = ("Development", "Separate test")
_ONLY_OF_A_RUN = ("added-value", "roc-by-fold", "centre", "complexity", "learning", "importance")

Cohorts = tuple[ResultSelection, ResultSelection]  # One model, when validated and when tested.


def counterpart(each: Evaluation, analysis: Analysis) -> Evaluation | None:
    """Return the same classifier or existing score in the other cohort's analysis."""
    choice = each.result.choice
    for other in analysis.ranked:
        own = other.result.choice
        if (choice.bare == own.bare) if choice and own else each.key == other.key:
            return other
    return None


def tested_selection(selection: ResultSelection, tested: Analysis) -> ResultSelection:
    """Select in the test what is selected in the run or, if that was not tested, the best."""
    chosen = counterpart(selection.chosen, tested) or tested.ranked[0]
    return ResultSelection(tested, chosen.key, one_class=selection.one_class)


def cohorts_of(analysis: Analysis, tested: ResultSelection) -> Cohorts:
    own = counterpart(tested.chosen, analysis)
    if own is None:
        raise InputError("Select a classifier or an existing score to see it in both cohorts.")
    return ResultSelection(analysis, own.key, one_class=tested.one_class), tested


def _caption(cohorts: Cohorts, one_class: bool) -> str:
    about = cohorts[0].about_classes(one_class)
    parts = (
        f"{label}, {words.quoted(each.analysis.run.problem.dataset.name)}: {each.about_rows}."
        for label, each in zip(_LABELS, cohorts, strict=True)
    )
    return " ".join([about, *parts])


def with_ends(value: str, ends: str) -> str:
    return f"{value} ({ends})" if ends else value


def both_roc(cohorts: Cohorts) -> Lines:
    first = cohorts[0]
    macro = first.analysis.positive is None and first.one_class is None
    series = []
    for label, colour, each in zip(_LABELS, COLOURS, cohorts, strict=False):
        curve = roc.curve_of(each, each.chosen, macro)
        note = with_ends(curve.note, curve.interval)
        series.append(replace(curve, label=label, colour=colour, note=note, interval=""))
    return Lines(
        f"{first.name}: ROC curves in both cohorts",
        _caption(cohorts, not macro) + (" Macro average over the classes." if macro else ""),
        *roc.axis_labels(first, macro),
        [*series, roc.chance()],
        "AUC (95% interval)",
        square=True,
        in_caption=_LABELS,
    )


def calibration_figure(each: ResultSelection, key: str) -> str:
    value, bounds = one_class_score(each.chosen, METRICS[key], each.code)
    ends = f"{words.decimal(bounds.low)} to {words.decimal(bounds.high)}" if bounds else ""
    return with_ends(words.decimal(value), ends)


def both_calibration(cohorts: Cohorts) -> Lines:
    first = cohorts[0]
    if not all(each.chosen.scored.is_probability for each in cohorts):
        raise InputError(f"{words.quoted(first.name)} is no probability, so it has no calibration.")
    series, ratios = [], []
    for label, colour, each in zip(_LABELS, COLOURS, cohorts, strict=False):
        scored = each.chosen.scored
        risks = scored.risks or scored.against_rest(each.code).risks
        assert risks is not None
        note = calibration_figure(each, "calibration_slope").replace(" to ", "–")
        dots = Series(label, *risks.binned(), colour, "dots", note=note)
        if curve := smooth_curve(scored, risks):
            band = curve.low, curve.high
            series.append(
                Series(label, curve.predicted, curve.observed, colour, "chosen", band, note)
            )
            dots = replace(dots, label=f"{label}, equal groups", note="", in_legend=False)
        series.append(dots)
        ratios.append(f"{label} {calibration_figure(each, 'observed_expected')}")
    reading = f"Observed/expected: {', '.join(ratios)}."
    return Lines(
        f"{first.name}: calibration in both cohorts",
        f"{_caption(cohorts, True)} Dots are equal groups of {first.wording.rows}, and bands "
        f"are 95% intervals. {reading}",
        f"Predicted chance of {first.outcome}",
        f"Actual share of {first.members}",
        [*series, replace(roc.chance(), label="Perfect")],
        "Slope (95% interval)",
        square=True,
        in_caption=_LABELS,
        reading=reading,
    )


def usual_keys(tested: ResultSelection) -> list[str]:
    """Return the panels of the usual figure of both cohorts."""
    has_risks = tested.analysis.positive is not None and tested.chosen.scored.is_probability
    return list(BOTH) if has_risks else [BOTH_ROC]


def leading_charts(analysis: Analysis | None, tested: ResultSelection) -> dict[str, Chart]:
    """Return the two charts that a test opens on, by name. A saved model has no `analysis`."""
    second = "calibration" if tested.chosen.scored.is_probability else "score-distribution"
    if analysis is None or counterpart(tested.chosen, analysis) is None:
        return {CHART_SPECS[key].name: chart_of(key, tested) for key in ("roc", second)}
    both = cohorts_of(analysis, tested)
    if all(each.chosen.scored.is_probability for each in both):
        return {BOTH[BOTH_ROC]: both_roc(both), BOTH[BOTH_CALIBRATION]: both_calibration(both)}
    return {BOTH[BOTH_ROC]: both_roc(both), CHART_SPECS[second].name: chart_of(second, tested)}


def names_in_test(selection: ResultSelection) -> dict[str, str]:
    """Name the charts that a separate test of these results has, by their keys in a figure."""
    return {
        TESTED + key: f"Separate test: {words.mid_sentence(name)}"
        for key, name in chart_names(selection).items()
        if not key.startswith(_ONLY_OF_A_RUN)
    }


def chart_with_test(key: str, analysis: Analysis, tested: ResultSelection) -> Chart:
    """Build one of BOTH, or of `names_in_test`. `analysis` is that of the run that was tested."""
    if key in BOTH:
        return (both_roc if key == BOTH_ROC else both_calibration)(cohorts_of(analysis, tested))
    if key.removeprefix(TESTED) not in chart_names(tested):
        raise InputError("The rows of the separate test cannot give this chart.")
    chart = chart_of(key.removeprefix(TESTED), tested)
    return replace(chart, title=f"{chart.title} (separate test)")
