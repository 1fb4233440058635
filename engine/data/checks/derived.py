"""Leaks that the steps made: columns worked out from the target, or the target from them."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.common import words
from engine.data.checks.finding import CheckContext, Finding, Severity, leave_out, use_anyway
from engine.data.steps.base import OnNewData
from engine.data.steps.lineage import ancestors


@dataclass(frozen=True)
class MadeFromTarget(Finding, code="leak", variant="made-from-target"):
    target: str

    @property
    def seen(self) -> str:
        outcome = ", so it is left out" if self.leaves_out else ""
        return (
            f"{words.named(self.columns)} is worked out from {words.quoted(self.target)}, the "
            f"column to predict: a leak{outcome}."
        )

    @property
    def why(self) -> str:
        return "New cases have no known class, so it could not be worked out for them."


@dataclass(frozen=True)
class BehindTarget(Finding, code="leak", variant="behind-target"):
    target: str

    @property
    def seen(self) -> str:
        outcome = ", so it is left out" if self.leaves_out else ""
        return (
            f"{words.named(self.columns)} holds what {words.quoted(self.target)} is worked out "
            f"from: a possible leak{outcome}."
        )

    @property
    def why(self) -> str:
        return "A classifier would only rediscover the step that made the classes."


def derived_leaks(scene: CheckContext) -> Iterator[Finding]:
    problem = scene.problem
    target, made_from = problem.selection.target, ancestors(problem.outcomes)
    # A class that is looked up by a key is no more worked out from it than the other columns are.
    computed = [each for each in problem.outcomes if each.step.on_new_data is not OnNewData.LOOK_UP]
    worked_from = ancestors(computed)
    behind = worked_from.get(target, set())
    # Of several columns behind a target, such as a weight before and after, some may be fair.
    has_one_source = len(behind - set(worked_from)) == 1
    scores = {score.column for score in problem.selection.scores}
    for name in dict.fromkeys([*(column.name for column in problem.inputs), *sorted(scores)]):
        sources = made_from.get(name, set())
        if target not in sources and behind.isdisjoint({name, *sources}):
            continue
        kind = MadeFromTarget if target in sources else BehindTarget
        is_certain = target in sources or has_one_source
        if is_certain and not scene.insisted(name) and name not in scores:
            yield kind(target, columns=(name,), remedies=(use_anyway(name),), leaves_out=True)
        else:
            remedies = (leave_out(name),)
            yield kind(target, columns=(name,), remedies=remedies, severity=Severity.WARNING)
