"""The choices of a column of lists, where that very column is the one to predict."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.common import words
from engine.data.checks.finding import CheckContext, Finding


@dataclass(frozen=True)
class PartsOfTarget(Finding, code="leak", variant="choices"):
    target: str

    @property
    def seen(self) -> str:
        return f"The columns made from the choices in {words.quoted(self.target)} are left out."

    @property
    def why(self) -> str:
        return "Together they are the answer."


def parts_of_target(scene: CheckContext) -> Iterator[Finding]:
    problem = scene.problem
    target = problem.dataset.column(problem.selection.target)
    if target.notation.choices and not target.notation.choice:
        made = (each for each in problem.inputs if each.notation.choices == target.notation.choices)
        if names := tuple(each.name for each in made if each.notation.choice):
            yield PartsOfTarget(target.name, columns=names, leaves_out=True)
