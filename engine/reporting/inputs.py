"""Everything that a report or slides are written from."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from engine.common import words
from engine.common.table import Table
from engine.common.wording import Wording
from engine.data.checks.finding import Finding
from engine.evaluation.analysis import Analysis
from engine.plotting.shapes import Waterfall
from engine.prediction.profit import CostBenefit, ExpectedProfit, validated_profit
from engine.prediction.separate_test import SeparateTest
from engine.reporting.contents import ReportSettings
from engine.reporting.selection import ResultSelection

if TYPE_CHECKING:
    from engine.inspection.case import Case
    from engine.prediction.drift import Changes
    from engine.prediction.trained_model import TrainedModel

TYPICAL_CASE = "A typical case"


def usual_title(selection: ResultSelection) -> str:
    """Name the target or, where it was made from follow-up, the question that it answers."""
    problem = selection.analysis.run.problem
    label = problem.dataset.column(problem.selection.target).description
    positive = selection.analysis.run.plan.positive or ""
    if selection.wording.within and selection.analysis.run.plan.wording.is_named(positive):
        return f"Predicting {selection.outcome}"
    if problem.event_outcome and label:
        return f"Predicting {words.mid_sentence(label)}"
    return f"Predicting {selection.target}"


@dataclass(frozen=True, eq=False)
class ViewState:
    """The case that Explain was last asked about. A project does not keep it."""

    case: Case | None = None  # None stands for the typical one.
    case_name: str = TYPICAL_CASE


@dataclass(frozen=True, eq=False)
class TopRows:
    """The top of the ranked list. Only new rows have findings and changes."""

    source: str
    summary: str
    top: Table
    findings: tuple[Finding, ...] = ()
    changes: Changes | None = None


@dataclass(frozen=True, eq=False)
class CaseExplanation:
    """One case, with its chance and the reasons for it."""

    chance: str
    values: Table
    reasons: Waterfall


@dataclass(frozen=True, eq=False)
class ReportInputs:
    selection: ResultSelection
    report_settings: ReportSettings = field(default_factory=ReportSettings)
    test: SeparateTest | None = None
    cost_benefit: CostBenefit = field(default_factory=CostBenefit)
    model: TrainedModel | None = None  # The selected classifier, fitted on all rows.
    runs: Table | None = None  # Those that were tried on the dataset, if there are several.
    gaps: tuple[str, ...] = ()  # What could not be worked out, and why.
    listed: TopRows | None = None
    case: CaseExplanation | None = None
    new_profit: ExpectedProfit | None = None  # Of the new rows on the Predict page.
    companions: dict[str, TrainedModel] = field(default_factory=dict)  # By their results' keys.

    @property
    def analysis(self) -> Analysis:
        return self.selection.analysis

    @property
    def wording(self) -> Wording:
        return self.analysis.run.wording

    @property
    def title(self) -> str:
        return self.report_settings.title.strip() or usual_title(self.selection)

    @cached_property
    def profit(self) -> ExpectedProfit:
        """What acting on the list is worth: the new rows' list, or else the validated rows'."""
        selection = self.selection
        return self.new_profit or validated_profit(
            selection.analysis, selection.chosen, selection.code, self.cost_benefit
        )

    @cached_property
    def tested(self) -> Analysis | None:
        """The analysis of the separate test."""
        return Analysis(self.test.run) if self.test else None
