"""Which model is applied to which rows, and the work that answers that off the GUI thread."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from engine import workflows
from engine.common.errors import InputError
from engine.common.files import Stamp, stamp_of
from engine.data.dataset import Dataset
from engine.data.problem import Problem
from engine.data.steps.attachments import Attachment, make_attachment
from engine.data.steps.join import Join
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.prediction.model_cache import ModelCache
from engine.prediction.new_rows import NewRows
from engine.validation.plan import Plan
from engine.validation.run import Result
from gui.session.state import Session
from gui.worker import Task

if TYPE_CHECKING:
    from engine.prediction.result import PredictionResult
    from engine.prediction.trained_model import TrainedModel

_LANE = "predict"


@dataclass(frozen=True)
class ChosenFile:
    path: Path
    stamp: Stamp | None  # So that choosing it again, after a change, reads it again.
    sheet: str | None = None

    @classmethod
    def at(cls, path: Path, sheet: str | None = None) -> ChosenFile:
        return cls(path, stamp_of(path), sheet)


@dataclass(frozen=True)
class OwnRows:
    """Everyone in the open log as of its last day, or else the rows that have no outcome."""


RowSource = ChosenFile | str | Attachment | OwnRows  # The text is pasted cells.


@dataclass(frozen=True)
class SelectedResult:
    """A classifier of the results on show, which is yet to be fitted on all rows."""

    result: Result
    plan: Plan
    analysis: Analysis = field(compare=False)

    @property
    def evaluation(self) -> Evaluation:
        return self.analysis.evaluations[self.result.key]


@dataclass(frozen=True)
class PredictionRequest:
    model: ChosenFile | SelectedResult | None = None
    rows: RowSource | None = None  # None stands for the validated ones.
    renamed: dict[str, str] = field(default_factory=dict)
    classes: dict[str, str | None] = field(default_factory=dict)
    # For the model's joins, by the digest of the table that each had.
    tables: dict[str, ChosenFile | Attachment] = field(default_factory=dict)
    problem: Problem | None = None  # It has the project's own rows and tables.


@dataclass(frozen=True)
class PredictionState:
    request: PredictionRequest = field(default_factory=PredictionRequest)
    model: TrainedModel | None = None
    dataset: Dataset | None = None
    sheets: tuple[str, ...] = ()  # Of the file, even if the one tried could not be read.
    missing: tuple[str, ...] = ()  # The model's columns that are yet to be found.
    unjoined: tuple[Join, ...] = ()  # Its joins that have no table yet.
    prediction: PredictionResult | None = None
    error: str = ""
    given: NewRows | None = None  # What the model was applied to.


def answer_to(
    request: PredictionRequest,
    earlier: PredictionState,
    models: ModelCache,
    pool: Pool,
    control: Control,
) -> PredictionState:
    answer, problem = PredictionState(request), request.problem
    try:
        model = earlier.model if earlier.request.model == request.model else None
        model = model or _model(request.model, models, pool, control)
        answer = replace(answer, model=model)
        if request.rows is None:
            return answer
        table = _table(request.rows, model, earlier, pool, control)
        joined = _joined(request, model, pool, control)
        given = NewRows(table, request.renamed, request.classes, joined)
        if isinstance(request.rows, ChosenFile):
            given = workflows.with_own_sheets(model, given, pool, control)
        dataset, tables = given.dataset(problem), given.tables(problem)
        answer = replace(
            answer,
            given=given,
            dataset=dataset,
            sheets=dataset.sheets if isinstance(request.rows, ChosenFile) else (),
            missing=tuple(model.missing_columns(dataset, request.renamed, tables)),
            unjoined=tuple(model.missing_tables(dataset, tables)),
        )
        if answer.missing or answer.unjoined:
            return answer
        return replace(answer, prediction=workflows.predict(model, given, pool, control, problem))
    except InputError as error:
        return replace(answer, error=str(error), sheets=_sheets(request.rows, pool, control))


def _sheets(rows: RowSource | None, pool: Pool, control: Control) -> tuple[str, ...]:
    with suppress(InputError):
        if isinstance(rows, ChosenFile):
            return tuple(workflows.sheet_names(rows.path, pool, control))
    return ()


def _model(
    model: ChosenFile | SelectedResult | None, models: ModelCache, pool: Pool, control: Control
) -> TrainedModel:
    if isinstance(model, ChosenFile):
        return workflows.open_model(model.path)
    assert model is not None
    return models.get(model.analysis, model.result.key, pool, control)


def _table(
    rows: RowSource, model: TrainedModel, earlier: PredictionState, pool: Pool, control: Control
) -> Attachment | None:
    if isinstance(rows, OwnRows):
        return None
    if isinstance(rows, Attachment):
        return rows
    is_read = earlier.model and earlier.model.import_options == model.import_options
    if is_read and earlier.request.rows == rows and earlier.given:
        return earlier.given.table
    if isinstance(rows, str):
        return make_attachment(workflows.read(rows, model.import_options, pool, control))
    options = replace(model.import_options, sheet=rows.sheet)
    return workflows.attach(rows.path, options, pool, control)


def _joined(
    request: PredictionRequest, model: TrainedModel, pool: Pool, control: Control
) -> dict[str, Attachment]:
    tables = {key: each for key, each in request.tables.items() if isinstance(each, Attachment)}
    for join in model.joins:
        file = request.tables.get(join.table.digest)
        if isinstance(file, ChosenFile):
            options = model.table_options(join)
            tables[join.table.digest] = workflows.attach(file.path, options, pool, control)
    return tables


class PredictionController(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.saved: ChosenFile | None = None  # None uses the selected classifier.
        self.answer = PredictionState()
        self._wanted = PredictionRequest()
        self._asked: PredictionRequest | None = PredictionRequest()
        session.opened.connect(self._forget)

    @property
    def is_busy(self) -> bool:
        return self._session.tasks.busy(_LANE)

    @property
    def request(self) -> PredictionRequest:
        results, checked = self._session.results, self._session.checked
        model: ChosenFile | SelectedResult | None = self.saved
        problem = checked.problem if checked else None
        if model is None and (selection := results.in_use) and results.verdict:
            model = SelectedResult(
                selection.chosen.result, selection.analysis.run.plan, selection.analysis
            )
            problem = selection.analysis.run.problem
        request = replace(self._wanted, model=model, problem=problem)
        has_log = bool(problem and problem.cut_offs)
        is_fitted = isinstance(model, SelectedResult) and model.result.source == "fitted"
        if request.rows is None and has_log and is_fitted:
            request = replace(request, rows=OwnRows())
        if (kept := self._session.project.kept) and isinstance(model, SelectedResult):
            # The run's own tables are the older ones, which the kept model learned from.
            rows = kept.rows.table if isinstance(request.rows, OwnRows) else request.rows
            return replace(request, rows=rows, tables={**kept.rows.joined, **request.tables})
        has_own_rows = has_log or bool(problem and len(problem.unlabelled))
        if isinstance(request.rows, OwnRows) and not has_own_rows:
            return replace(request, rows=None)
        return request

    @property
    def is_answered(self) -> bool:
        return self.answer.request == self.request

    @property
    def prediction(self) -> PredictionResult | None:
        return self.answer.prediction if self.is_answered else None

    @property
    def is_fitting(self) -> bool:
        model = self.request.model
        is_unfitted = isinstance(model, SelectedResult) and model.result not in self._session.models
        return self.is_busy and is_unfitted

    @property
    def can_give_reasons(self) -> bool:
        """An existing score has no model to ask, and the baseline goes by nothing."""
        model = self.request.model
        return not isinstance(model, SelectedResult) or model.result.source == "fitted"

    def use_model(self, path: Path | None) -> None:
        self.saved = ChosenFile.at(path) if path else None
        self._note("model", path)
        self._want(replace(self._wanted, renamed={}, classes={}))

    def use_rows(self, rows: RowSource | None) -> None:
        self._note("data", rows.path if isinstance(rows, ChosenFile) else None)
        self._session.update(replace(self._session.project, new_rows=None), notify=False)
        # A table that was kept with the former rows may be a sheet of their own workbook.
        files = {key: f for key, f in self._wanted.tables.items() if isinstance(f, ChosenFile)}
        self._want(PredictionRequest(rows=rows, tables=dict(files)))

    def use_table(self, join: Join, path: Path) -> None:
        digest = join.table.digest
        self._note(digest, path)
        tables = self._wanted.tables | {digest: ChosenFile.at(path)}
        self._want(replace(self._wanted, tables=tables))

    def match_column(self, name: str, found: str) -> None:
        self._want(replace(self._wanted, renamed=self._wanted.renamed | {name: found}))

    def match_class(self, label: str, name: str | None) -> None:
        self._want(replace(self._wanted, classes=self._wanted.classes | {label: name}))

    def try_again(self) -> None:
        self._want(self._wanted)

    def pause(self) -> None:
        """A fit that only the validated rows' reasons wait for must not hold up other pages."""
        if self.is_busy and self._wanted.rows is None:
            self._asked = None
            self._session.tasks.drop(_LANE)

    def _note(self, role: str, path: Path | None) -> None:
        self._session.applying.pop(role, None)
        if path:
            self._session.applying[role] = path

    def _want(self, request: PredictionRequest) -> None:
        self._wanted = request
        self._asked = None
        self.update()
        self.changed.emit()

    def _forget(self) -> None:
        self._session.tasks.drop(_LANE)
        self._session.applying.clear()
        self.saved = None
        self.answer = PredictionState()
        self._wanted = self._asked = PredictionRequest()
        if kept := self._session.project.new_rows:
            rows, matches = kept.table or OwnRows(), (dict(kept.renamed), dict(kept.classes))
            self._wanted = PredictionRequest(None, rows, *matches, dict(kept.joined))

    def update(self) -> None:
        """Fit, read and predict, as far as what was done last time does not serve."""
        request, earlier = self.request, self.answer
        if request == self._asked:
            return
        self._asked = request
        if request.model is None or (request.rows is None and not self.can_give_reasons):
            self._session.tasks.drop(_LANE)
            self.answer = PredictionState(request)
            return
        session = self._session
        task = Task(
            lambda control: answer_to(request, earlier, session.models, session.io_pool, control),
            self._answered,
            label="Fitting on all rows…" if request.rows is None else "Predicting…",
        )
        self._session.tasks.start(_LANE, task)

    def _answered(self, answer: PredictionState) -> None:
        self.answer = answer
        model, prediction = answer.request.model, answer.prediction
        if prediction and isinstance(model, SelectedResult):
            # A log's own list is the default, so looking at it is no unsaved work.
            is_default = model.analysis.run.problem.cut_offs and answer.given == NewRows()
            project = replace(self._session.project, new_rows=None if is_default else answer.given)
            kept = project.current_test if project.test_rows == answer.given else None
            if prediction.test and not (kept and kept.holds(model.result)):
                project = replace(project, test_rows=answer.given, test=prediction.test)
            self._session.update(project)
        self.changed.emit()
