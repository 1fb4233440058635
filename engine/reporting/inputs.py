"""Everything that a report or slides are written from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from engine.common.arrays import Array
from engine.common.table import Table
from engine.data.checks.finding import Finding
from engine.data.dataset import Dataset
from engine.data.problem import Problem
from engine.evaluation.analysis import Analysis
from engine.plotting.shapes import Waterfall
from engine.prediction.profit import CostBenefit
from engine.prediction.separate_test import SeparateTest
from engine.reporting.contents import ReportSettings
from engine.reporting.selection import ResultSelection

if TYPE_CHECKING:
    from engine.inspection.case import Case
    from engine.prediction.drift import Changes
    from engine.prediction.trained_model import TrainedModel

TYPICAL_CASE = "A typical case"


@dataclass(frozen=True, eq=False)
class NewRows:
    """Rows to predict, with what the user has said about how they match the model."""

    source: Dataset | Path
    rows: Array | None = None  # None stands for all.
    renamed: Mapping[str, str] = field(default_factory=dict)  # Where each model column is.
    classes: Mapping[str, str | None] = field(default_factory=dict)  # What each label means.
    tables: Mapping[str, Dataset] = field(default_factory=dict)  # For the model's joins.

    def with_tables_of(self, problem: Problem) -> NewRows:
        """Let the training tables serve any join that was given no other."""
        return replace(self, tables={**problem.joined_tables, **self.tables})


@dataclass(frozen=True, eq=False)
class ViewState:
    """What Predict and Explain were last asked about. A project does not keep it."""

    rows: NewRows | None = None  # None stands for the validated ones.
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

    @property
    def analysis(self) -> Analysis:
        return self.selection.analysis

    @property
    def title(self) -> str:
        return self.report_settings.title.strip() or f"Predicting {self.selection.target}"

    @cached_property
    def tested(self) -> Analysis | None:
        """The analysis of the separate test."""
        return Analysis(self.test.run) if self.test else None
