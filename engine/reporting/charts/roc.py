"""The first two charts: ROC curves and the confusion matrix."""

from dataclasses import replace

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.score_metrics import ScoreMetrics
from engine.plotting.shapes import GREY, Heatmap, Lines, Series
from engine.reporting.results.thresholds import cross_check, provenance, threshold_text
from engine.reporting.selection import ResultSelection
from engine.stats.curves import ThresholdCounts
from engine.stats.metrics import ACCURACY, AUC, SENSITIVITY, SPECIFICITY, Metric

_MOST_FOLD_CURVES = 30
_NOTICEABLE = 0.02  # A gap between an AUC and the area under its curve.


def chance(note: str = "") -> Series:
    return Series("Chance", np.array([0.0, 1]), np.array([0.0, 1]), GREY, "reference", note=note)


def rival_series(
    selection: ResultSelection,
    each: Evaluation,
    x: Array,
    y: Array,
    note: str = "",
    thresholds: Array | None = None,
) -> Series:
    return Series(
        selection.analysis.name(each),
        x,
        y,
        selection.colour(each),
        "chosen" if each is selection.chosen else "plain",
        note=note,
        thresholds=None if thresholds is None else each.scored.direction * thresholds,
    )


def axis_labels(selection: ResultSelection, macro: bool) -> tuple[str, str]:
    if macro:
        found = f"{words.opening(selection.wording.rows)} found (sensitivity)"
        return "False alarms (1 − specificity)", found
    return (
        f"{words.opening(selection.others)}: share flagged (1 − specificity)",
        f"{words.opening(selection.members)}: share found (sensitivity)",
    )


def _area(scored: ScoreMetrics, code: int | None) -> float:
    """Return the AUC as the tables give it: of one class among many, or else the whole."""
    return scored.auc if code is None or scored.positive is not None else scored.class_aucs[code]


def curve_of(selection: ResultSelection, each: Evaluation, macro: bool) -> Series:
    scored = each.scored
    thresholds = None
    if macro:
        x, y = scored.macro_roc
    else:
        counts = scored.threshold_counts(selection.code)
        steps = counts.corners()
        x, y = counts.false_alarm_rate[steps], counts.sensitivity[steps]
        thresholds = counts.thresholds[steps]
    area = _area(scored, None if macro else selection.code)
    enclosed = float(np.trapezoid(y, x))
    note = words.decimal(area)
    if abs(area - enclosed) > _NOTICEABLE:
        note += f" (curve {words.decimal(enclosed)})"
    series = rival_series(selection, each, x, y, note, thresholds)
    is_whole = macro or scored.positive is not None  # One class among many has no interval.
    return with_interval(series, each, AUC) if is_whole else series


def with_interval(series: Series, each: Evaluation, metric: Metric) -> Series:
    ends = each.interval(metric)
    return replace(series, interval="–".join(map(words.decimal, ends or ())))


def _why_curves_differ(selection: ResultSelection, curves: list[Series], macro: bool) -> str:
    """Explain a curve that encloses noticeably more or less than its AUC, if there is one."""
    for each, curve in zip(selection.analysis.ranked, curves, strict=False):
        area = _area(each.scored, None if macro else selection.code)
        if abs(area - np.trapezoid(curve.y, curve.x)) > _NOTICEABLE:
            return (
                "The AUC is the mean over folds. A curve pools the folds, whose scales differ, "
                "so it may enclose another area, given in brackets."
            )
    return ""


def _legend_title(analysis: Analysis) -> str:
    if analysis.is_pooled:
        return "AUC, pooled (reads low)"
    if any(each.scored.is_fold_mean for each in analysis.ranked):
        return f"AUC, mean of {np.count_nonzero(~analysis.test_design.pure_folds)} folds"
    return "AUC"


def _at_threshold(chosen: Evaluation) -> str:
    return f" at threshold {threshold_text(chosen)}"


def roc_marker(selection: ResultSelection) -> tuple[float, float, str] | None:
    """Return the point where the confusion matrix lies, so that the two always agree."""
    chosen = selection.chosen
    if chosen.threshold is None:
        return None
    return 1 - chosen.value(SPECIFICITY), chosen.value(SENSITIVITY), selection.colour()


def threshold_near(selection: ResultSelection, x: float, y: float) -> float:
    """Return the threshold of the point on the selected curve that is nearest to this one."""
    counts = selection.chosen.scored.threshold_counts()
    steps = counts.corners(4000)[1:]
    gaps = np.hypot(
        counts.false_alarms[steps] / max(counts.negatives, 1) - x,
        counts.found[steps] / max(counts.positives, 1) - y,
    )
    return float(counts.thresholds[steps[gaps.argmin()]])


def roc(selection: ResultSelection) -> Lines:
    analysis = selection.analysis
    macro = analysis.positive is None and selection.one_class is None
    marker = roc_marker(selection)
    curves = [curve_of(selection, each, macro) for each in analysis.ranked]
    differing = _why_curves_differ(selection, curves, macro)
    notes = [differing]
    if macro:
        title = f"ROC curves: mean over {len(analysis.run.problem.classes)} classes"
        notes.insert(0, "Each class against the rest (macro average).")
    else:
        title = f"ROC curves: {selection.detecting}"
    ring = f"Ring: {selection.name}{_at_threshold(selection.chosen)}." if marker else ""
    return Lines(
        title,
        selection.caption(" ".join(filter(None, [ring, *notes])), not macro),
        *axis_labels(selection, macro),
        [*curves, chance("0.500")],
        _legend_title(analysis),
        square=True,
        marker=marker,
        reading=differing,
        marker_caption=ring,
    )


def roc_by_fold(selection: ResultSelection) -> Lines:
    scored, folds = selection.chosen.scored, selection.analysis.run.folds
    scores, sample = scored.scores(selection.code), scored.sample.one_vs_rest(selection.code)
    curves: list[Series] = []
    for fold in range(min(len(folds), _MOST_FOLD_CURVES)):
        part = slice(folds.starts[fold], folds.starts[fold + 1])
        counts = ThresholdCounts.of(sample.take(part), scores[part])
        if counts.positives and counts.negatives:
            steps = counts.corners(300)
            x, y = counts.false_alarm_rate[steps], counts.sensitivity[steps]
            label = f"Fold {fold + 1}" if curves else "Single folds"
            curves.append(Series(label, x, y, selection.colour(), "faint", in_legend=not curves))
    return Lines(
        f"{selection.name}, fold by fold: {selection.detecting}",
        selection.caption(f"{len(curves)} of {len(folds)} folds are drawn.", True),
        *axis_labels(selection, False),
        [curve_of(selection, selection.chosen, False), *curves, chance("0.500")],
        "AUC",
        square=True,
    )


def confusion(selection: ResultSelection) -> Heatmap:
    chosen, run = selection.chosen, selection.analysis.run
    title = f"{selection.name}: actual and predicted {run.wording.target}"
    if chosen.threshold:
        title = selection.name + _at_threshold(chosen)
    if chosen.sample.is_weighted:
        title += ", weighted counts"
    repeats = run.folds.repeats
    notes = [
        f"Counts are the mean of {repeats} repeats." if repeats > 1 else "",
        "The picture shows counts rounded." if (chosen.confusion % 1).any() else "",
        f"{words.percent(chosen.value(ACCURACY))} of {run.wording.rows} are classed right.",
        "Shaded by share of the actual class.",
        provenance(chosen, run.wording),
        cross_check(chosen, run.wording),
    ]
    return Heatmap(
        f"{title}, mean per repeat" if repeats > 1 else title,
        selection.caption(" ".join(filter(None, notes))),
        run.class_labels,
        chosen.confusion,
        selection.analysis.positive,
        selection.percentages,
    )
