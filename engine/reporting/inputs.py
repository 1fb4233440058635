"""Everything that a report or slides are written from."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from engine.common.table import Table
from engine.data.checks.finding import Finding
from engine.evaluation.analysis import Analysis
from engine.plotting.model_shapes import Waterfall
from engine.prediction.changes import Changes
from engine.prediction.cost_benefit import CostBenefit
from engine.prediction.separate_test import SeparateTest
from engine.reporting.contents import ReportSettings
from engine.reporting.selection import ResultSelection

if TYPE_CHECKING:
    from engine.prediction.trained_model import TrainedModel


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
    focus: ResultSelection
    publishing: ReportSettings = field(default_factory=ReportSettings)
    test: SeparateTest | None = None
    cost_benefit: CostBenefit = field(default_factory=CostBenefit)
    model: "TrainedModel | None" = None  # The selected classifier, fitted on all rows.
    runs: Table | None = None  # Those that were tried on the dataset, if there are several.
    gaps: tuple[str, ...] = ()  # What could not be worked out, and why.
    listed: TopRows | None = None
    case: CaseExplanation | None = None

    @property
    def analysis(self) -> Analysis:
        return self.focus.analysis

    @property
    def title(self) -> str:
        return self.publishing.title.strip() or f"Predicting {self.focus.target}"

    @cached_property
    def tested(self) -> Analysis | None:
        """Of the separate test."""
        return Analysis(self.test.run) if self.test else None
