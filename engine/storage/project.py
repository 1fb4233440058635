"""The open work: what a project file holds."""

from dataclasses import dataclass, field, replace

from engine.common import words
from engine.data.dataset import Dataset
from engine.data.steps.kinds import Append, Attachment, Join
from engine.prediction.cost_benefit import CostBenefit
from engine.prediction.separate_test import SeparateTest
from engine.reporting.contents import ReportSettings
from engine.validation.plan import Plan
from engine.validation.run import Run
from engine.validation.schemes import describe
from engine.validation.studies.study import Study, still_valid


@dataclass(frozen=True, eq=False)
class Project:
    dataset: Dataset
    plan: Plan  # As it stands now. The run keeps the one that it was made with.
    run: Run | None = None
    studies: tuple[Study, ...] = ()
    selected: str | None = None  # The key of the selected classifier.
    source: str | None = None  # The absolute path of the data file.
    test: SeparateTest | None = None  # Of the run's classifiers, on other rows.
    cost_benefit: CostBenefit = field(default_factory=CostBenefit)
    publishing: ReportSettings = field(default_factory=ReportSettings)
    history: tuple[Run, ...] = ()  # Earlier runs, in the order tried.

    @property
    def attachments(self) -> tuple[Attachment, ...]:
        """The other files' tables, which the steps append or join."""
        plans = [self.plan, *(run.plan for run in (self.run, *self.history) if run)]
        steps = [step for plan in plans for step in plan.selection.steps]
        return tuple(dict.fromkeys(step.table for step in steps if isinstance(step, Append | Join)))

    @property
    def is_stale(self) -> bool:
        return self.run is not None and not self.run.plan.fits_like(self.plan)

    @property
    def has_results(self) -> bool:
        """Of anything but the baseline."""
        return self.run is not None and any(not each.error for each in self.run.results[1:])

    @property
    def is_finished(self) -> bool:
        """Whether its run reached the end, and not by every classifier failing."""
        if self.run is None or self.run.unfinished:
            return False
        fitted = [each for each in self.run.results if each.source == "fitted"]
        return not fitted or any(not each.error for each in fitted)

    def with_run(self, run: Run) -> "Project":
        test = self.test if self.test and self.test.is_about(run) else None
        return replace(self, run=run, studies=still_valid(self.studies, self.run, run), test=test)

    @property
    def title(self) -> str:
        """Enough to tell one run of a dataset from another."""
        if self.run is None:
            return self.plan.selection.target
        count = words.counted(len(self.run.results) - 1, "result")
        title = f"{self.run.plan.selection.target}: {count} by {describe(self.run.scheme)}"
        return title if self.is_finished else f"{title} (unfinished)"
