"""A saved project's set-up, repeated on other data."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from engine.common import words
from engine.data.checks.finding import Finding, Weight
from engine.data.dataset import Dataset, ImportOptions
from engine.data.names import name_key
from engine.validation.edits import using
from engine.validation.plan import Plan
from engine.validation.review import Review


@dataclass(frozen=True)
class SetUp:
    options: ImportOptions
    plan: Plan
    columns: tuple[str, ...]

    def _new(self, dataset: Dataset) -> list[str]:
        known = set(map(name_key, self.columns))
        return [column.name for column in dataset.columns if name_key(column.name) not in known]

    def plan_for(self, dataset: Dataset) -> Plan:
        """A new column is left out: it may be one that was left out before, under another name."""
        return replace(self.plan, selection=using(self.plan.selection, self._new(dataset), False))

    def differences(self, reviewed: Review) -> Iterator[Finding]:
        dataset, then = reviewed.problem.dataset, self.plan.selection
        unused = {then.target, *then.excluded, *set(then.left_out).difference(then.included)}
        if gone := tuple(n for n in self.columns if n not in unused and not dataset.find(n)):
            seen = f"The plan used {words.named(gone)}, which this file lacks."
            why = "These scores are of another analysis than the saved one."
            yield Finding("plan-columns", seen, why, gone, weight=Weight.WARNING)
        now = reviewed.plan.selection
        if new := tuple(n for n in self._new(dataset) if n in now.excluded and n != now.target):
            seen = f"Not in the plan, and so left out: {words.named(new)}."
            yield Finding("plan-columns", seen, "Use --include to learn from one.", new)
