"""The verdict where nothing beats the baseline, or the rows are too few to tell."""

from engine.analysis.analysis import Analysis
from engine.analysis.evaluation import Evaluation
from engine.analysis.findings import reversed_scores
from engine.analysis.intervals import FEWEST_TEST_ROWS
from engine.analysis.verdict_words import always, name_of, score_of
from engine.common import words
from engine.metrics.catalogue import AUC
from engine.metrics.inference import newcombe
from engine.metrics.units import FEWEST_GROUPS


def _top(analysis: Analysis) -> str:
    best = analysis.ranked[0]
    return f"{name_of(analysis, best)} ({score_of(analysis, best.value(analysis.metric))})"


def _too_few_groups(analysis: Analysis) -> tuple[str, str]:
    units = analysis.testing.units
    code = min(units.scarce_classes, key=lambda each: units.per_class[each])
    groups = words.counted(int(units.per_class[code]), "group")
    return (
        "There are too few groups to tell",
        f" whether anything beats the baseline: {words.quoted(analysis.run.problem.classes[code])} "
        f"comes from {groups}, and each class needs {FEWEST_GROUPS}. The best score, that of "
        f"{_top(analysis)}, could well be luck. More rows of the same groups would not help.",
    )


def untested(analysis: Analysis) -> tuple[str, str]:
    if analysis.testing.has_few_groups:
        return _too_few_groups(analysis)
    fewest = words.counted(int(analysis.baseline.scored.tested.min()), "row")
    need = f"one hold-out needs {FEWEST_TEST_ROWS} of each class, so use k-fold"
    if len(analysis.run.folds) > 1:
        need = "too few folds hold it, so collect more"
    return (
        "There are too few rows to tell",
        f" whether anything beats the baseline. The best score is that of {_top(analysis)}, but "
        f"the smallest class has {fewest} tested; {need}.",
    )


def _pooled_auc_shows_signal(each: Evaluation) -> bool:
    """Pooling reads low, so what clears chance in spite of it is worth a second look."""
    fewest, rows = int(each.scored.tested.min()), int(each.scored.tested.sum())
    return fewest > 0 and newcombe(each.value(AUC), fewest, rows - fewest)[0] > 0.55


def nothing_wins(analysis: Analysis) -> tuple[str, str]:
    metric = analysis.metric
    if analysis.has_signal:
        return (
            f"Nothing beats the baseline on {words.mid_sentence(metric.name)}",
            f", where the best is {_top(analysis)}. The AUC does show signal, so rank by AUC and "
            "adjust the threshold.",
        )
    if analysis.is_pooled and any(map(_pooled_auc_shows_signal, analysis.ranked)):
        return (
            "Nothing beats the baseline on accuracy",
            f", where the best is {_top(analysis)}. The AUC does point to some signal.",
        )
    if any(reversed_scores(analysis)):
        return "Nothing beats the baseline as it stands", f", where the best is {_top(analysis)}."
    luck = ""
    if len(analysis.ranked) > 1:
        luck = f"; allowing for picking the best, expect about {metric.show(analysis.expected)}"
    return (
        "The data shows no usable signal",
        f": nothing beats the baseline of {always(analysis)}. The best score, that of "
        f"{_top(analysis)}, could well be luck{luck}.",
    )
