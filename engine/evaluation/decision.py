"""What the verdict decides, given an Analysis: its conclusion, and the findings beside it."""

from collections.abc import Iterator
from typing import Literal

from engine.data.checks.finding import Finding, Remedy, Severity
from engine.data.checks.results import ReversedScore, WorseThanValidated
from engine.evaluation.analysis import Analysis
from engine.evaluation.comparison import ALPHA, compare, fair_value
from engine.evaluation.evaluation import Evaluation
from engine.stats.intervals import newcombe
from engine.stats.metrics import ACCURACY, AUC

Conclusion = Literal[
    "no-results",
    "recommended",
    # Nothing could be tested against the baseline.
    "too-few-groups",
    "too-few-rows",
    # Nothing beats the baseline on the ranking score.
    "signal-by-auc",
    "signal-by-pooled-auc",
    "reversed-score",
    "no-signal",
]
_POOLED_SIGNAL = 0.55  # For the lower end of a pooled AUC's interval.
_NOTICEABLE = 0.03  # Of the AUC.


def conclusion(analysis: Analysis) -> Conclusion:
    if not analysis.ranked:
        return "no-results"
    if analysis.recommended:
        return "recommended"
    if not analysis.is_testable:
        return "too-few-groups" if analysis.test_design.has_few_groups else "too-few-rows"
    if analysis.has_signal:
        return "signal-by-auc"
    if analysis.is_pooled and any(map(_pooled_auc_shows_signal, analysis.ranked)):
        return "signal-by-pooled-auc"
    if any(reversed_scores(analysis)):
        return "reversed-score"
    return "no-signal"


def _pooled_auc_shows_signal(each: Evaluation) -> bool:
    """Whether it clears chance although pooling reads low, and so deserves a second look."""
    fewest, rows = int(each.sample.class_counts.min()), each.sample.n_rows
    return fewest > 0 and newcombe(each.value(AUC), fewest, rows - fewest)[0] > _POOLED_SIGNAL


def score_to_expect(analysis: Analysis, recommended: Evaluation) -> float:
    """Return the winner's expected score or, if that is worse, the simpler choice's own."""
    metric = analysis.metric
    values = (analysis.expected, fair_value(recommended, metric))
    return min(values, key=lambda value: metric.sign * value)


def clearly_more_accurate(analysis: Analysis) -> Evaluation | None:
    """Return a rival that gets clearly more rows right than the leader does, of many classes.

    Their AUCs crowd near 1 while their accuracies still differ. The test is Bonferroni-adjusted.
    """
    if analysis.positive is not None or analysis.metric is not AUC:
        return None
    top = max(analysis.ranked, key=lambda each: each.value(ACCURACY))
    if top is analysis.leader:
        return None
    p_adjusted = compare(top, analysis.leader, ACCURACY).p_value * len(analysis.pairwise)
    return top if p_adjusted < ALPHA else None


def reads_low_from_uneven_folds(analysis: Analysis) -> bool:
    """Whether the folds' differing class shares pull some pooled AUC noticeably down."""
    fitted = (each.scored for each in analysis.fitted)
    return any(scored.prior_adjusted.auc - scored.auc > _NOTICEABLE for scored in fitted)


def fall_of_leader(analysis: Analysis) -> WorseThanValidated | None:
    """On a separate test, return the fall of the model that would otherwise be put forward."""
    falls = (each for each in analysis.run.findings if isinstance(each, WorseThanValidated))
    return next((each for each in falls if each.key == analysis.leader.key), None)


def findings_of(analysis: Analysis) -> tuple[Finding, ...]:
    """Return the run's findings, with those that depend on how its results are read."""
    return (*reversed_scores(analysis), *analysis.run.findings)


def reversed_scores(analysis: Analysis) -> Iterator[Finding]:
    """Yield a finding for each existing score that does clearly worse than guessing."""
    for each in analysis.ranked:
        score = each.result.score
        if score and compare(each, analysis.baseline, AUC).p_better > 1 - ALPHA:
            yield ReversedScore(
                each.value(AUC),
                score.lower_is_positive,
                columns=(score.column,),
                remedies=(Remedy("Turn it round", "reverse-score", (score.column,)),),
                severity=Severity.WARNING,
            )
