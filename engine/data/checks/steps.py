"""What the steps did that the user may not expect."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from engine.common import words
from engine.data.checks.context import CheckContext
from engine.data.checks.finding import Finding
from engine.data.steps import catalogue  # noqa: F401  (loading makes the steps' findings known)
from engine.data.steps.lineage import final_names


@dataclass(frozen=True)
class IdleStep(Finding, code="idle-step"):
    number: int
    values: tuple[str, ...]

    @property
    def seen(self) -> str:
        return (
            f"Step {self.number} changes nothing: no row in use has "
            f"{words.named(self.values)} in {words.named(self.columns)}."
        )


def find_step_problems(context: CheckContext) -> Iterator[Finding]:
    outcomes = context.problem.outcomes
    for number, outcome in enumerate(outcomes, 1):
        step, later = outcome.step, outcomes[number:]
        for finding in step.findings(outcome):
            yield replace(finding, columns=final_names(finding.columns, later))
        if step.replacements and not outcome.changed:
            values = tuple(old for old, _ in step.replacements)
            yield IdleStep(number, values, columns=final_names(outcome.reads, later))
