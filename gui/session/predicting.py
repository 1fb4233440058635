"""Which model is applied to which rows, and what came of it."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from engine.data.steps.kinds import Join
from engine.prediction.training_data import joined_tables
from gui.session.answering import (
    File,
    PredictionRequest,
    PredictionState,
    RowSource,
    Selected,
    answer_to,
)
from gui.session.state import Session
from gui.worker import Task

if TYPE_CHECKING:
    from engine.prediction.result import PredictionResult

_LANE = "predict"


class PredictionController(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.saved: File | None = None  # None uses the selected classifier.
        self.answer = PredictionState()
        self._wanted = PredictionRequest()
        self._asked: PredictionRequest | None = PredictionRequest()
        session.opened.connect(self._forget)

    @property
    def is_busy(self) -> bool:
        return self._session.tasks.busy(_LANE)

    @property
    def request(self) -> PredictionRequest:
        results, review = self._session.results, self._session.review
        model: File | Selected | None = self.saved
        problem = review.problem if review else None
        if model is None and (selection := results.selection) and results.verdict:
            model = Selected(
                selection.chosen.result, selection.analysis.run.plan, selection.analysis
            )
            problem = selection.analysis.run.problem
        tables = {**(joined_tables(problem) if problem else {}), **self._wanted.tables}
        return replace(self._wanted, model=model, tables=tables)

    @property
    def is_answered(self) -> bool:
        return self.answer.request == self.request

    @property
    def applied(self) -> PredictionResult | None:
        return self.answer.applied if self.is_answered else None

    @property
    def is_fitting(self) -> bool:
        model = self.request.model
        is_unfitted = isinstance(model, Selected) and model.result not in self._session.models
        return self.is_busy and is_unfitted

    @property
    def can_give_reasons(self) -> bool:
        """An existing score has no model to ask, and the baseline goes by nothing."""
        model = self.request.model
        return not isinstance(model, Selected) or model.result.source == "fitted"

    def use_model(self, path: Path | None) -> None:
        self.saved = File.at(path) if path else None
        self._note("model", path)
        self._want(replace(self._wanted, renamed={}, classes={}))

    def use_rows(self, rows: RowSource | None) -> None:
        self._note("data", rows.path if isinstance(rows, File) else None)
        self._want(PredictionRequest(rows=rows, tables=self._wanted.tables))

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

    def _want(self, request: PredictionRequest) -> None:
        self._wanted = request
        self._asked = None
        self._session.results.view_state = replace(self._session.results.view_state, rows=None)
        self.update()
        self.changed.emit()

    def _forget(self) -> None:
        self._session.tasks.drop(_LANE)
        self._session.applying.clear()
        self.saved = None
        self.answer = PredictionState()
        self._wanted = self._asked = PredictionRequest()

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
        self._session.results.view_state = replace(
            self._session.results.view_state, rows=answer.given
        )
        test = answer.applied.test if answer.applied else None
        if test and isinstance(answer.request.model, Selected):
            rows = answer.request.rows
            source = str(rows.path) if isinstance(rows, File) else None
            test = replace(test, source=source)
            self._session.update(replace(self._session.project, test=test))
        self.changed.emit()
