"""A threshold's consequences in words."""

import math

import numpy as np

from engine.common import words
from engine.common.class_words import UNNAMED
from engine.common.wording import Wording
from engine.evaluation.analysis import Analysis
from engine.evaluation.costs import Saving
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.score_metrics import ConfusionMetrics
from engine.stats.metrics import METRICS, SENSITIVITY, SPECIFICITY


def threshold_places(evaluation: Evaluation) -> int:
    """Return the decimal places that the threshold needs to class every tested row as it does."""
    scored = evaluation.scored
    counts, cut = scored.threshold_counts(), evaluation.cut
    # A value that the user typed is shown as typed, and a rule's with a few digits at least.
    digits = 2 if evaluation.is_by_rule else 5
    least = max(0, digits - math.floor(math.log10(abs(cut) or 1)))
    for places in range(least + 16):
        rounded = round(cut, places)
        if rounded == cut or (places >= least and counts.step_at(rounded) == counts.step_at(cut)):
            break
    return places


def threshold_text(evaluation: Evaluation) -> str:
    """Return the value as the user knows it, with its direction where it is an existing score's."""
    scored = evaluation.scored
    value = round(scored.direction * evaluation.cut, threshold_places(evaluation)) + 0.0
    if scored.is_probability:
        return np.format_float_positional(value, min_digits=2)
    sign = "≥" if scored.direction > 0 else "≤"
    return f"{sign} {np.format_float_positional(value, trim='-')}"


def _rates(metrics: ConfusionMetrics) -> tuple[float, float]:
    return metrics.value(SENSITIVITY), metrics.value(SPECIFICITY)


def _of_hundred(share: float) -> str:
    return words.share(share).removesuffix("%")


def in_counts(analysis: Analysis, evaluation: Evaluation) -> str:
    if analysis.positive is None:
        return ""
    members = analysis.positive_members
    sensitivity, specificity = _rates(evaluation)
    return (
        f"Of 100 {members}, it finds {_of_hundred(sensitivity)}; "
        f"of 100 others, it flags {_of_hundred(1 - specificity)} by mistake."
    )


def provenance(evaluation: Evaluation, wording: Wording = UNNAMED) -> str:
    if evaluation.is_exploratory:
        return "Set by hand: exploratory."
    if evaluation.starts_at_class_share:
        return "It starts at the class's share, since 0.5 would find under a tenth."
    if evaluation.threshold and evaluation.is_by_rule:
        return f"Chosen on these {wording.rows} for {evaluation.threshold.describe()}."
    return ""


def cross_check(evaluation: Evaluation, wording: Wording = UNNAMED) -> str:
    """Give the estimate that allows for the threshold having been chosen on the rows tested."""
    if not evaluation.is_by_rule:
        return ""
    sensitivity, specificity = _rates(evaluation.cross_checked)
    return (
        f"Cross-checked on {wording.rows} that did not choose it: it finds "
        f"{_of_hundred(sensitivity)}, and flags {_of_hundred(1 - specificity)} by mistake."
    )


def useless_goal(evaluation: Evaluation, wording: Wording = UNNAMED) -> str:
    if evaluation.threshold is None or not (evaluation.is_by_rule or evaluation.is_exploratory):
        return ""
    if evaluation.flagged_share == 1:
        return f"This threshold flags every {wording.row}, so it tells nothing apart."
    if evaluation.flagged_share == 0:
        return f"This threshold flags no {wording.row}, so it tells nothing apart."
    return ""


def at_prevalence(analysis: Analysis, evaluation: Evaluation) -> str:
    prevalence = analysis.run.plan.prevalence
    if prevalence is None or analysis.positive is None:
        return ""
    flagged, cleared = (
        evaluation.cross_checked.value(METRICS[key]) for key in ("precision", "npv")
    )
    members = analysis.positive_members
    return (
        f"Where {100 * prevalence:g}% are {members}, "
        f"{words.percent(flagged)} of flags are right (positive predictive value), and "
        f"{words.percent(cleared)} of all-clears (negative predictive value)."
    )


def _shortfall(evaluation: Evaluation) -> str:
    goal = evaluation.threshold
    if goal is None or goal.rule not in ("sensitivity", "specificity"):
        return ""
    reached = evaluation.cross_checked.value(METRICS[goal.rule])
    if reached < goal.value:
        return f"At {words.percent(reached)}, that falls short: ask for more if you need a margin."
    return ""


def consequences(analysis: Analysis, evaluation: Evaluation, in_full: bool = False) -> str:
    wording = analysis.run.wording
    sentences = [in_counts(analysis, evaluation), provenance(evaluation, wording)]
    if useless := useless_goal(evaluation, wording):
        sentences.append(useless)
    else:
        sentences += [cross_check(evaluation, wording), _shortfall(evaluation)]
    positive = analysis.positive
    if in_full and positive is not None:
        missed, alarms = (evaluation.confusion[c, 1 - c] for c in (positive, 1 - positive))
        where = f"Among the {wording.rows} tested"
        if evaluation.sample.is_weighted:
            where = "As weighted counts"
        sentences[0] = (
            f"Threshold {threshold_text(evaluation)}. {sentences[0]} {where}: "
            f"{words.tally(missed)} missed and {words.tally(alarms)} flagged by mistake."
        )
    return " ".join(filter(None, [*sentences, at_prevalence(analysis, evaluation)]))


def _amount(value: float, scale: float) -> str:
    places = max(0, 2 - math.floor(math.log10(scale or 1)))
    return f"{round(value, places) + 0.0:,.{places}f}".replace("-", "−")


def cost_words(saving: Saving, wording: Wording) -> str:
    """Return a phrase such as “a cost of 12 per 100 rows, against 20 for flagging no row”."""
    scale = saving.plain_cost
    plain = f"flagging every {wording.row}" if saving.flags_all else f"flagging no {wording.row}"
    cost = f"a cost of {_amount(saving.cost, scale)} per 100 {wording.rows}"
    against = f"{cost}, against {_amount(scale, scale)} for {plain}"
    if saving.saved <= 0:
        return f"{against}, so it saves nothing"
    text = f"{against}, which saves {words.percent(saving.saved / scale, 0)}"
    if saving.interval is None:
        return f"{text}, though on too few {wording.rows} to be sure"
    low, high = (_amount(end, scale) for end in saving.interval)
    luck = ", which could be luck" if saving.interval[0] <= 0 else ""
    return f"{text} ({_amount(saving.saved, scale)}; 95% interval {low} to {high}{luck})"
