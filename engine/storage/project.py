"""The Project: all of the user's work as one frozen value, which is what a project file holds."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from engine.common import words
from engine.common.files import Guard
from engine.data.dataset import Dataset
from engine.data.steps.attachments import Attachment
from engine.data.steps.base import Step
from engine.prediction.new_rows import NewRows
from engine.prediction.profit import CostBenefit
from engine.prediction.separate_test import SeparateTest
from engine.reporting.contents import ReportSettings
from engine.storage.outputs import Output
from engine.validation.plan import Plan
from engine.validation.run import Run
from engine.validation.schemes import describe
from engine.validation.studies.study import Study, still_valid

Staleness = Literal["data", "plan", "release"]


@dataclass(frozen=True)
class KeptModel:
    """What Refresh noted when it kept the model, and with it the data that it learned from."""

    latest: dict[str, str]  # By the digest of each such table, that of what its file last held.
    rows: NewRows  # The project's own rows to predict, if any, and its joined tables, as of then.


@dataclass(frozen=True)
class Project:
    """Work is unsaved when its Project is unequal to the saved one, so a new field counts at once.

    Datasets, runs and tests are equal only to themselves, which keeps that comparison quick.
    """

    dataset: Dataset
    plan: Plan  # As it stands now. The run keeps the one that it was made with.
    run: Run | None = None
    studies: tuple[Study, ...] = ()
    # The key of the selected classifier. It is saved, but looking at another is no unsaved work.
    selected: str | None = field(default=None, compare=False)
    source: str | None = None  # The absolute path of the data file.
    new_rows: NewRows | None = None  # Those on the Predict page. None: the validated ones.
    test_rows: NewRows | None = None  # The latest new rows that had outcomes,
    test: SeparateTest | None = None  # and how they tested the classifiers of this or another run.
    cost_benefit: CostBenefit = field(default_factory=CostBenefit)
    report_settings: ReportSettings = field(default_factory=ReportSettings)
    history: tuple[Run, ...] = ()  # Earlier runs, in the order tried.
    outputs: tuple[Output, ...] = ()  # What has been exported, which Refresh writes again.
    kept: KeptModel | None = None

    @property
    def rows_to_predict(self) -> NewRows | None:
        """The new rows or, for a log that was given none, everyone as of its last day."""
        is_log = self.run is not None and self.run.problem.cut_offs is not None
        rows = self.new_rows or (NewRows() if is_log else None)
        if rows is None or self.kept is None:
            return rows
        newer = self.kept.rows  # The run's own tables are the older ones that it learned from.
        table = rows.table or newer.table
        joined = {**newer.joined, **rows.joined}
        return replace(rows, table=table, joined=joined) if table else None

    @property
    def current_test(self) -> SeparateTest | None:
        """The separate test, as long as its models are those of the run."""
        return self.test if self.test and self.test.is_about(self.run) else None

    @property
    def attachments(self) -> tuple[Attachment, ...]:
        """The other files' tables: those that the steps append or join, and new rows."""
        plans = [self.plan, *(run.plan for run in (self.run, *self.history) if run)]
        steps = [step for plan in plans for step in plan.selection.steps]
        rows = self.new_rows, self.test_rows, self.kept.rows if self.kept else None
        holders: list[Step | NewRows] = [*steps, *filter(None, rows)]
        return tuple(dict.fromkeys(table for each in holders for table in each.attachments))

    @property
    def is_stale(self) -> bool:
        return bool(self.staleness)

    @property
    def staleness(self) -> Staleness | None:
        """Why the run is out of date, if it is."""
        if self.run is None:
            return None
        if self.run.problem.source is not self.dataset:
            return "data"
        if not self.run.plan.fits_like(self.plan):
            return "plan"
        return "release" if self.run.is_outdated else None

    @property
    def has_results(self) -> bool:
        """Whether anything but the baseline has a result."""
        return self.run is not None and any(not each.error for each in self.run.results[1:])

    @property
    def is_finished(self) -> bool:
        """Whether its run reached the end, and not by every classifier failing."""
        if self.run is None or self.run.unfinished:
            return False
        fitted = [each for each in self.run.results if each.source == "fitted"]
        return not fitted or any(not each.error for each in fitted)

    @property
    def finished_runs(self) -> tuple[Run, ...]:
        """Its run as it would go into the history, or nothing if that has not finished."""
        if self.run is None or not self.is_finished:
            return ()
        return (self.run.read_as(self.plan),)

    @property
    def title(self) -> str:
        """A name that tells one run of a dataset from another."""
        if self.run is None:
            return self.plan.selection.target
        count = words.counted(len(self.run.results) - 1, "result")
        title = f"{self.run.plan.selection.target}: {count} by {describe(self.run.scheme)}"
        return title if self.is_finished else f"{title} (unfinished)"

    def with_run(self, run: Run) -> "Project":
        studies = still_valid(self.studies, self.run, run)
        has_same_data = self.run is not None and self.run.has_data_of(run)
        return replace(self, run=run, studies=studies, test=self.test if has_same_data else None)

    def guard(self) -> Guard:
        """Protect the files that it was made from, by name where their folder is not known."""
        files = [(self.source, self.dataset.name)]
        files += [(each.path, each.dataset.name) for each in self.attachments if each.dataset]
        found = {path for path, _ in files if path and Path(path).exists()}
        names = tuple(name for path, name in files if path not in found)
        return Guard(tuple(map(Path, sorted(found))), names)
