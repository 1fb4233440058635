"""The first two charts: ROC curves and the confusion matrix."""

import numpy as np

from engine.analysis.evaluation import Evaluation
from engine.analysis.thresholds import provenance, threshold_text
from engine.charts.focus import Focus
from engine.charts.shapes import GREY, Heatmap, Lines, Series
from engine.common import words
from engine.metrics.catalogue import METRICS
from engine.metrics.curves import Sweep

_MOST_FOLD_CURVES = 30


def chance(note: str = "") -> Series:
    return Series("Chance", np.array([0.0, 1]), np.array([0.0, 1]), GREY, "reference", note=note)


def rival_series(focus: Focus, each: Evaluation, x: np.ndarray, y: np.ndarray, note: str = "",
                 thresholds: np.ndarray | None = None) -> Series:  # fmt: skip
    return Series(
        focus.analysis.name(each),
        x,
        y,
        focus.colour(each),
        "chosen" if each is focus.chosen else "plain",
        note=note,
        thresholds=None if thresholds is None else each.scored.direction * thresholds,
    )


def _axis_labels(focus: Focus, macro: bool) -> tuple[str, str]:
    if macro:
        return "False alarms (1 − specificity)", "Rows found (sensitivity)"
    positive, classes = focus.analysis.positive, focus.analysis.run.problem.classes
    others = "other classes" if positive is None else words.quoted(classes[1 - positive])
    return (
        f"False alarms among {others} (1 − specificity)",
        f"{focus.class_name} rows found (sensitivity)",
    )


def _curve(focus: Focus, each: Evaluation, macro: bool) -> Series:
    scored = each.scored
    if macro:
        return rival_series(focus, each, *scored.macro_roc, words.decimal(scored.auc))
    sweep = scored.sweep(focus.code)
    area = scored.class_aucs[focus.code] if scored.positive is None else scored.auc
    steps = sweep.corners()
    x, y = sweep.false_alarm_rate[steps], sweep.sensitivity[steps]
    return rival_series(focus, each, x, y, words.decimal(area), sweep.thresholds[steps])


def _at_threshold(chosen: Evaluation) -> str:
    """Marked as rough where each fold was scored at a value of its own."""
    rough = chosen.is_by_rule and chosen.scored.is_probability
    return f" at threshold {'≈ ' * rough}{threshold_text(chosen)}"


def roc_marker(focus: Focus) -> tuple[float, float, str] | None:
    """Where the confusion matrix lies, so that the two always agree."""
    chosen = focus.chosen
    if chosen.threshold is None:
        return None
    found, cleared = (chosen.value(METRICS[key]) for key in ("sensitivity", "specificity"))
    return 1 - cleared, found, focus.colour()


def threshold_near(focus: Focus, x: float, y: float) -> float:
    """The threshold of the point on the selected curve that is nearest to this one."""
    sweep = focus.chosen.scored.sweep()
    steps = sweep.corners(4000)[1:]
    gaps = np.hypot(
        sweep.false_alarms[steps] / max(sweep.negatives, 1) - x,
        sweep.found[steps] / max(sweep.positives, 1) - y,
    )
    return float(sweep.thresholds[steps[gaps.argmin()]])


def roc(focus: Focus) -> Lines:
    analysis = focus.analysis
    macro = analysis.positive is None and focus.one_class is None
    counted = int(np.count_nonzero(~np.isnan(analysis.baseline.scored.fold_aucs)))
    fitted = any(each.result.source == "fitted" for each in analysis.ranked)
    how = f", mean of {counted} folds" if counted > 1 and fitted else ""
    marker = roc_marker(focus)
    ring = f"Ring: {focus.name}{_at_threshold(focus.chosen)}." if marker else ""
    return Lines(
        f"ROC curves: mean over {len(analysis.run.problem.classes)} classes"
        if macro
        else f"ROC curves: {focus.detecting}",
        focus.caption("Each class against the rest (macro average)." if macro else ring, not macro),
        *_axis_labels(focus, macro),
        [*(_curve(focus, each, macro) for each in analysis.ranked), chance("0.500")],
        "AUC, pooled (reads low)" if analysis.is_pooled else f"AUC{how}",
        square=True,
        marker=marker,
    )


def roc_by_fold(focus: Focus) -> Lines:
    scored, folds = focus.chosen.scored, focus.analysis.run.folds
    scores, positive = scored.scores(focus.code), scored.truth == focus.code
    curves: list[Series] = []
    for fold in range(min(len(folds), _MOST_FOLD_CURVES)):
        part = slice(folds.starts[fold], folds.starts[fold + 1])
        sweep = Sweep.of(positive[part], scores[part])
        if sweep.positives and sweep.negatives:
            steps = sweep.corners(300)
            x, y = sweep.false_alarm_rate[steps], sweep.sensitivity[steps]
            label = f"Fold {fold + 1}" if curves else "Single folds"
            curves.append(Series(label, x, y, focus.colour(), "faint", in_legend=not curves))
    return Lines(
        f"{focus.name}, fold by fold: {focus.detecting}",
        focus.caption(f"{len(curves)} of {len(folds)} folds are drawn.", True),
        *_axis_labels(focus, False),
        [_curve(focus, focus.chosen, False), *curves, chance("0.500")],
        "AUC",
        square=True,
    )


def confusion(focus: Focus) -> Heatmap:
    chosen, run = focus.chosen, focus.analysis.run
    at = (
        _at_threshold(chosen)
        if chosen.threshold
        else f": actual and predicted {run.problem.selection.target}"
    )
    repeats = run.folds.repeats
    notes = [
        f"Counts are the mean of {repeats} repeats." if repeats > 1 else "",
        f"{words.percent(chosen.value(METRICS['accuracy']))} of rows are right.",
        "Shaded by share of the actual class.",
        provenance(chosen),
    ]
    return Heatmap(
        focus.name + at + ", mean per repeat" * (repeats > 1),
        focus.caption(" ".join(filter(None, notes))),
        run.problem.classes,
        chosen.confusion,
        focus.analysis.positive,
        focus.percentages,
    )
