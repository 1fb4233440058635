"""A saved project's set-up, repeated on other data."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from engine.common import words
from engine.data.checks.finding import Finding, Severity
from engine.data.dataset import Dataset, ImportOptions
from engine.data.names import name_key
from engine.data.steps.base import RowEffect
from engine.prediction.profit import CostBenefit
from engine.reporting.contents import ReportSettings
from engine.storage.project import Project
from engine.validation.checked_plan import CheckedPlan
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
        return [] if self._is_turned else new

    @property
    def _is_turned(self) -> bool:
        """Whether the file's columns are cases, which are expected to differ."""
        return any(step.row_effect is RowEffect.REPLACES for step in self.plan.selection.steps)

    def plan_for(self, source: Dataset) -> Plan:
        """Leave out any new column: it may be one that was left out before, under another name."""
        return replace(
            self.plan, selection=with_columns_used(self.plan.selection, self._new(source), False)
        )

    def differences(self, reviewed: CheckedPlan) -> Iterator[Finding]:
        source, then = reviewed.problem.source, self.plan.selection
        unused = {then.target, *then.excluded, *set(then.left_out).difference(then.included)}
        gone = tuple(name for name in self.columns if name not in unused and not source.find(name))
        if gone and not self._is_turned:
            yield LackingColumns(columns=gone, severity=Severity.WARNING)
        now = reviewed.plan.selection
        if new := tuple(n for n in self._new(source) if n in now.excluded and n != now.target):
            yield NewColumns(columns=new)
