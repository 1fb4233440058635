"""Which model is applied to which rows, and what came of it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine import door
from engine.analysis.analysis import Analysis
from engine.analysis.evaluation import Evaluation
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.common.files import Stamp, stamp_of
from engine.data.dataset import Dataset
from engine.data.problem import Problem
from engine.data.steps.kinds import Join
from engine.jobs.control import Control
from engine.validation.plan import Plan
from engine.validation.run import Result
from gui.session.state import Session
from gui.worker import Task

_LANE = "predict"


@dataclass(frozen=True)
class File:
    path: Path
    stamp: Stamp | None  # So that choosing it again, after a change, reads it again.
    sheet: str | None = None

    @classmethod
    def at(cls, path: Path, sheet: str | None = None) -> "File":
        return cls(path, stamp_of(path), sheet)


Rows = File | str | Problem  # A file, pasted cells, or the rows of a Problem that have no class.


@dataclass(frozen=True)
class Selected:
    """A classifier of the results on show, which is yet to be fitted on all rows."""

    result: Result
    plan: Plan
    analysis: Analysis = field(compare=False)

    @property
    def evaluation(self) -> Evaluation:
        return self.analysis.evaluations[self.result.key]


@dataclass(frozen=True)
class Request:
    model: File | Selected | None = None
    rows: Rows | None = None  # None stands for the validated ones.
    renamed: dict[str, str] = field(default_factory=dict)
    classes: dict[str, str | None] = field(default_factory=dict)
    # For the model's joins, by the digest of the table that each had: a file, or the open work's.
    tables: dict[str, File | Dataset] = field(default_factory=dict)


@dataclass(frozen=True)
class Answer:
    request: Request = field(default_factory=Request)
    model: door.SavedModel | None = None
    dataset: Dataset | None = None
    sheets: tuple[str, ...] = ()  # Of the file, even if the one tried could not be read.
    missing: tuple[str, ...] = ()  # The model's columns that are yet to be found.
    unjoined: tuple[Join, ...] = ()  # Its joins that have no table yet.
    applied: door.Applied | None = None
    error: str = ""
    given: door.NewRows | None = None  # What the model was applied to.


class Predictor(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.saved: File | None = None  # None uses the selected classifier.
        self.answer = Answer()
        self._wanted = Request()
        self._asked: Request | None = Request()
        session.opened.connect(self._forget)

    @property
    def is_busy(self) -> bool:
        return self._session.tasks.busy(_LANE)

    @property
    def request(self) -> Request:
        results, review = self._session.results, self._session.review
        model: File | Selected | None = self.saved
        problem = review.problem if review else None
        if model is None and (focus := results.focus) and results.verdict:
            model = Selected(focus.chosen.result, focus.analysis.run.plan, focus.analysis)
            problem = focus.analysis.run.problem
        tables = {**(door.joined_tables(problem) if problem else {}), **self._wanted.tables}
        return replace(self._wanted, model=model, tables=tables)

    @property
    def is_answered(self) -> bool:
        return self.answer.request == self.request

    @property
    def applied(self) -> door.Applied | None:
        return self.answer.applied if self.is_answered else None

    @property
    def is_fitting(self) -> bool:
        model, earlier = self.request.model, self.answer
        is_fitted = earlier.request.model == model and earlier.model is not None
        return self.is_busy and isinstance(model, Selected) and not is_fitted

    @property
    def can_give_reasons(self) -> bool:
        """An existing score has no model to ask, and the baseline goes by nothing."""
        model = self.request.model
        return not isinstance(model, Selected) or model.result.source == "fitted"

    def use_model(self, path: Path | None) -> None:
        self.saved = File.at(path) if path else None
        self._note("model", path)
        self._want(replace(self._wanted, renamed={}, classes={}))

    def use_rows(self, rows: Rows | None) -> None:
        self._note("data", rows.path if isinstance(rows, File) else None)
        self._want(Request(rows=rows, tables=self._wanted.tables))

    def use_table(self, join: Join, path: Path) -> None:
        digest = join.table.digest
        self._note(digest, path)
        tables = self._wanted.tables | {digest: File.at(path)}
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

    def _want(self, request: Request) -> None:
        self._wanted = request
        self._asked = None
        self._session.on_show = replace(self._session.on_show, rows=None)
        self.update()
        self.changed.emit()

    def _forget(self) -> None:
        self._session.tasks.drop(_LANE)
        self._session.applying.clear()
        self.saved = None
        self.answer = Answer()
        self._wanted = self._asked = Request()

    def update(self) -> None:
        """Fit, read and predict, as far as what was done last time does not serve."""
        request, earlier = self.request, self.answer
        if request == self._asked:
            return
        self._asked = request
        if request.model is None or (request.rows is None and not self.can_give_reasons):
            self._session.tasks.drop(_LANE)
            self.answer = Answer(request)
            return
        task = Task(
            lambda control: self._answer(request, earlier, control),
            self._answered,
            label="Fitting on all rows…" if request.rows is None else "Predicting…",
        )
        self._session.tasks.start(_LANE, task)

    def _answered(self, answer: Answer) -> None:
        self.answer = answer
        self._session.on_show = replace(self._session.on_show, rows=answer.given)
        test = answer.applied.test if answer.applied else None
        if test and isinstance(answer.request.model, Selected):
            rows = answer.request.rows
            source = str(rows.path) if isinstance(rows, File) else None
            self._session.keep_test(replace(test, source=source))
        self.changed.emit()

    def _answer(self, request: Request, earlier: Answer, control: Control) -> Answer:
        answer, pool = Answer(request), self._session.clerk
        try:
            model = earlier.model if earlier.request.model == request.model else None
            model = model or self._model(request.model, control)
            answer = replace(answer, model=model)
            if request.rows is None:
                return answer
            dataset, rows = self._rows(request.rows, model, earlier, control)
            if isinstance(request.rows, File):
                answer = replace(answer, sheets=dataset.sheets)
            tables = self._tables(request, model, control)
            unjoined = tuple(model.missing_tables(dataset, tables))
            missing = tuple(model.missing_columns(dataset, request.renamed, tables))
            answer = replace(answer, dataset=dataset, missing=missing, unjoined=unjoined)
            if missing or unjoined:
                return answer
            matches = request.renamed, request.classes, tables
            applied = door.predict(model, dataset, pool, control, rows, *matches)
            return replace(answer, applied=applied, given=door.NewRows(dataset, rows, *matches))
        except InputError as error:
            return replace(answer, error=str(error), sheets=self._sheets(request.rows, control))

    def _sheets(self, rows: Rows | None, control: Control) -> tuple[str, ...]:
        with suppress(InputError):
            if isinstance(rows, File):
                return tuple(door.sheet_names(rows.path, self._session.clerk, control))
        return ()

    def _model(self, model: File | Selected | None, control: Control) -> door.SavedModel:
        if isinstance(model, File):
            return door.open_model(model.path)
        assert model is not None
        return door.fit(model.analysis, model.result.key, self._session.clerk, control)

    def _rows(
        self, rows: Rows, model: door.SavedModel, earlier: Answer, control: Control
    ) -> tuple[Dataset, Array | None]:
        if isinstance(rows, Problem):
            return door.raw_rows(rows), rows.unlabelled
        is_read = earlier.model and earlier.model.options == model.options
        if is_read and earlier.request.rows == rows and earlier.dataset:
            return earlier.dataset, None
        if isinstance(rows, str):
            return door.read(rows, model.options, self._session.clerk, control), None
        options = replace(model.options, sheet=rows.sheet)
        return door.read(rows.path, options, self._session.clerk, control), None

    def _tables(
        self, request: Request, model: door.SavedModel, control: Control
    ) -> dict[str, Dataset]:
        tables = {}
        for join in model.joins:
            table = request.tables.get(join.table.digest)
            if isinstance(table, File):
                table = door.read(
                    table.path, model.table_options(join), self._session.clerk, control
                )
            if table is not None:
                tables[join.table.digest] = table
        return tables
