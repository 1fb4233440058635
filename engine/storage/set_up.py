"""A saved project's set-up, repeated on other data."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from engine.common import words
from engine.data.checks.finding import Finding, Severity
from engine.data.dataset import Dataset, ImportOptions
from engine.data.names import name_key
from engine.data.steps.base import RowEffect
from engine.data.steps.cases import cases_in
from engine.data.steps.rebuilding import Rebuilding
from engine.data.steps.sequence import stage_before
from engine.data.steps.stage import Stage
from engine.jobs.control import Control
from engine.prediction.profit import CostBenefit
from engine.reporting.contents import ReportSettings
from engine.storage.project import Project
from engine.validation.checked_plan import CheckedPlan, check_plan
from engine.validation.edits import with_columns_used
from engine.validation.plan import Plan


@dataclass(frozen=True)
class LackingColumns(Finding, code="plan-columns", variant="lacking"):
    @property
    def seen(self) -> str:
        return f"The plan used {words.named(self.columns)}, which this file lacks."

    @property
    def why(self) -> str:
        return "These scores are of another analysis than the saved one."


@dataclass(frozen=True)
class NewColumns(Finding, code="plan-columns", variant="new"):
    @property
    def seen(self) -> str:
        return f"Not in the plan, and so left out: {words.named(self.columns)}."

    @property
    def why(self) -> str:
        return "Use --include to learn from one."


@dataclass(frozen=True)
class SetUp:
    options: ImportOptions
    plan: Plan
    columns: tuple[str, ...]
    cost_benefit: CostBenefit
    report_settings: ReportSettings

    @classmethod
    def of(cls, project: Project) -> "SetUp":
        columns = tuple(column.name for column in project.dataset.columns)
        settings = project.cost_benefit, project.report_settings
        return cls(project.dataset.asked, project.plan, columns, *settings)

    def applied_to(self, project: Project) -> Project:
        """Return the project's data, with this set-up and no results."""
        return Project(
            project.dataset,
            self.plan_for(project.dataset),
            source=project.source,
            cost_benefit=self.cost_benefit,
            report_settings=self.report_settings,
        )

    def _new(self, source: Dataset) -> list[str]:
        known = set(map(name_key, self.columns))
        new = [column.name for column in source.columns if name_key(column.name) not in known]
        if self._is_turned or not new:
            return []
        selection = self.plan.selection
        if not any(isinstance(step, Rebuilding) for step in selection.steps):
            return new
        # Of a log, the new columns are whatever sums up a new column of the file.
        stage, made = Stage.of(source), set(new)
        for end in range(1, len(selection.steps) + 1):
            stage = stage_before(source, selection.steps, end, selection.kinds)
            step = stage.outcomes[-1].fitted
            if isinstance(step, Rebuilding):
                names = (column.name for column in stage.dataset.columns)
                made = {name for name in names if made.intersection(step.sources_of([name]))}
        return [column.name for column in stage.dataset.columns if column.name in made]

    @property
    def _is_turned(self) -> bool:
        """Whether the file's columns are cases, which are expected to differ."""
        steps = (step for step in self.plan.selection.steps if not isinstance(step, Rebuilding))
        return any(step.row_effect is RowEffect.REPLACES for step in steps)

    def plan_for(self, source: Dataset) -> Plan:
        """Leave out any new column: it may be one that was left out before, under another name."""
        return replace(
            self.plan, selection=with_columns_used(self.plan.selection, self._new(source), False)
        )

    def check(self, source: Dataset, plan: Plan, control: Control) -> CheckedPlan:
        """Keep out what the checks left out before: a leak is one still, even if less plain."""
        checked, then = check_plan(source, plan, control), self.plan.selection
        left_out = set(then.left_out).difference(then.included, plan.selection.included)
        back = [column.name for column in checked.problem.inputs if column.name in left_out]
        if not back or plan.selection.column_sets or plan.selection.target != then.target:
            return checked
        selection = with_columns_used(checked.plan.selection, back, False)
        return check_plan(source, replace(checked.plan, selection=selection), control)

    def differences(self, reviewed: CheckedPlan) -> Iterator[Finding]:
        source, then = reviewed.problem.source, self.plan.selection
        unused = {then.target, *then.excluded, *set(then.left_out).difference(then.included)}
        gone = tuple(name for name in self.columns if name not in unused and not source.find(name))
        if gone and not self._is_turned:
            yield LackingColumns(columns=gone, severity=Severity.WARNING)
        now = reviewed.plan.selection
        if new := tuple(n for n in self._new(source) if n in now.excluded and n != now.target):
            yield NewColumns(columns=new)


def are_same_columns(first: Iterable[str], second: Iterable[str]) -> bool:
    return set(map(name_key, first)) == set(map(name_key, second))


def with_cut_offs(plan: Plan, as_of: tuple[str, ...]) -> Plan:
    """Return the plan with a log's cases made on these days. With none, they follow its end."""
    cases = cases_in(plan.selection.steps)
    if cases is None:
        return plan
    steps = (replace(cases, as_of=as_of) if s is cases else s for s in plan.selection.steps)
    return replace(plan, selection=replace(plan.selection, steps=tuple(steps)))
