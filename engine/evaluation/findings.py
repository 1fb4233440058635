"""A run's findings, with those that depend on how its results are read."""

from collections.abc import Iterator

from engine.data.checks.finding import Finding, Remedy, Severity
from engine.data.checks.outcomes import ReversedScore
from engine.evaluation.analysis import Analysis
from engine.evaluation.comparison import ALPHA, compare
from engine.stats.metrics import AUC


def findings_of(analysis: Analysis) -> tuple[Finding, ...]:
    return (*reversed_scores(analysis), *analysis.run.findings)


def reversed_scores(analysis: Analysis) -> Iterator[Finding]:
    """Existing scores that do clearly worse than guessing."""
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
