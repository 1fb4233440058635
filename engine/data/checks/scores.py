"""Columns that hold an earlier model's predictions."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.common import words
from engine.data.checks.finding import CheckContext, Finding, Remedy, Severity, leave_out
from engine.data.names import name_words


@dataclass(frozen=True)
class ExistingScore(Finding, code="existing-score"):
    @property
    def seen(self) -> str:
        return f"{words.named(self.columns)} may be an earlier model's predictions."

    @property
    def why(self) -> str:
        return "If that model was made from these rows, learning from it flatters the scores."


def existing_scores(scene: CheckContext) -> Iterator[Finding]:
    problem = scene.problem
    ticked = {score.column for score in problem.selection.scores}
    names = tuple(
        column.name
        for column in problem.inputs
        if column.kind == "number" and column.name not in ticked and not scene.insisted(column.name)
        if any(
            word.startswith(("pred", "proba", "propensity")) or word == "prob"
            for word in name_words(column.name)
        )
        if ((column.values > 0) & (column.values < 1)).sum() > 0.8 * (~column.blank).sum()
    )
    if names and len(problem.classes) == 2:
        yield ExistingScore(
            columns=names,
            remedies=(Remedy("Compare as existing scores", "as-scores", names), leave_out(*names)),
            severity=Severity.WARNING,
        )
