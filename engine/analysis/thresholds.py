"""A threshold's consequences in words."""

from engine.analysis.analysis import Analysis
from engine.analysis.evaluation import Evaluation
from engine.common import words
from engine.metrics.catalogue import METRICS
from engine.metrics.curves import predictive_values


def threshold_text(evaluation: Evaluation) -> str:
    """The value as the user knows it, with its direction where it is an existing score's."""
    if evaluation.scored.is_probability:
        cut = evaluation.cut
        return (
            f"{cut:.2f}" if round(cut, 2) == cut else f"{cut:.3g}" if cut < 0.99 else f"{cut:.6g}"
        )
    direction = evaluation.scored.direction
    return f"{'≥' if direction > 0 else '≤'} {words.brief(direction * evaluation.cut)}"


def _rates(evaluation: Evaluation) -> tuple[float, float]:
    return evaluation.value(METRICS["sensitivity"]), evaluation.value(METRICS["specificity"])


def _of_hundred(share: float) -> str:
    return words.share(share).removesuffix("%")


def in_counts(analysis: Analysis, evaluation: Evaluation) -> str:
    if analysis.positive is None:
        return ""
    classes = analysis.run.problem.classes
    positive, negative = (
        words.quoted(classes[c]) for c in (analysis.positive, 1 - analysis.positive)
    )
    sensitivity, specificity = _rates(evaluation)
    return (
        f"Of 100 {positive} rows, finds {_of_hundred(sensitivity)}; "
        f"of 100 {negative} rows, falsely flags {_of_hundred(1 - specificity)}."
    )


def provenance(evaluation: Evaluation) -> str:
    if evaluation.is_exploratory:
        return "Set by hand: exploratory."
    if evaluation.threshold and evaluation.is_by_rule:
        return f"Chosen for {evaluation.threshold.describe()}; tested on rows not used for that."
    return ""


def at_prevalence(analysis: Analysis, evaluation: Evaluation) -> str:
    prevalence = analysis.run.plan.prevalence
    if prevalence is None or analysis.positive is None:
        return ""
    flagged, cleared = predictive_values(*_rates(evaluation), prevalence)
    return (
        f"Where {100 * prevalence:g}% of cases are {words.quoted(analysis.run.plan.positive)}, "
        f"{words.percent(flagged)} of flags are right (positive predictive value), and "
        f"{words.percent(cleared)} of all-clears (negative predictive value)."
    )


def _shortfall(evaluation: Evaluation) -> str:
    goal = evaluation.threshold
    if (
        goal
        and goal.rule in ("sensitivity", "specificity")
        and evaluation.value(METRICS[goal.rule]) < goal.value
    ):
        return "It fell a little short there, so ask for more if you need a margin."
    return ""


def consequences(analysis: Analysis, evaluation: Evaluation, in_full: bool = False) -> str:
    sentences = [in_counts(analysis, evaluation), provenance(evaluation), _shortfall(evaluation)]
    if in_full and (positive := analysis.positive) is not None:
        missed, alarms = (evaluation.confusion[c, 1 - c] for c in (positive, 1 - positive))
        sentences[0] = (
            f"Threshold {threshold_text(evaluation)}. {sentences[0]} In the rows tested: "
            f"{words.tally(missed)} missed and {words.tally(alarms)} falsely flagged."
        )
    return " ".join(filter(None, [*sentences, at_prevalence(analysis, evaluation)]))
