"""Shows what recalibration would do to a model, and saves the new one."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from engine import workflows
from engine.common.files import MODEL_SUFFIX
from engine.common.table import Table
from engine.jobs.control import Control
from engine.reporting.charts.cohorts import counterpart
from gui.dialogs.saving import save_in_background
from gui.session.predicting import PredictionController
from gui.session.results import SeparateTestResults
from gui.widgets import parts
from gui.widgets.asking import Dialog, ask_save
from gui.widgets.tables import TableView
from gui.worker import Task

if TYPE_CHECKING:
    from engine.prediction.recalibration import Recalibrated

_LANE = "recalibrate"
_OF_WEIGHING = ("weights", "prevalence", "uncounted-groups")
_KINDS = {False: "The intercept: risks too high or low", True: "The slope too: risks too extreme"}


class RecalibrateDialog(Dialog):
    """It is about the saved model that is in use, or else the one selected in the test."""

    def __init__(
        self, parent: QWidget, tested: SeparateTestResults, predictor: PredictionController
    ) -> None:
        super().__init__(parent, "Recalibrate", "reference/predicting#separate-test", (760, 480))
        self._session = session = tested.session
        self._project, self._own, self._key = session.project, session.results.analysis, tested.key
        self._answer = None if tested.is_of_project else predictor.answer
        self._tested = tested.analysis
        self._found: Recalibrated | None = None
        self.kind = parts.Picker("What to fit", "", lambda _: self._start(), 36)
        self.kind.offer(_KINDS, False)
        self.sentence = parts.Notice("Recalibration")
        self.table = TableView("Before and after", session.tasks, wraps=False)
        self.note = parts.label(look="muted", wrap=True)
        choice = parts.row(parts.label("Fit to these rows"), self.kind, parts.STRETCH)
        self.arrange(choice, self.sentence, self.table, self.note, accept="Save as a new model…")
        self.finished.connect(lambda _: session.tasks.drop(_LANE))
        self._start()

    def _start(self) -> None:
        has_slope = bool(self.kind.value)
        self._show(None, "Fitting…")
        task = Task(
            lambda control: self._fit(has_slope, control),
            self._show,
            failed=lambda error: self._show(None, str(error), "caution"),
        )
        self._session.tasks.start(_LANE, task)

    def _fit(self, has_slope: bool, control: Control) -> Recalibrated:
        pool, answer = self._session.io_pool, self._answer
        if answer:
            model, rows, problem = answer.model, answer.given, answer.request.problem
        else:
            assert self._own and self._tested
            own = counterpart(self._tested.evaluations[self._key], self._own)
            assert own is not None
            model = self._session.models.get(self._own, own.key, pool, control)
            rows, problem = self._project.test_rows, self._own.run.problem
        assert model and rows
        return workflows.recalibrate(model, rows, has_slope, pool, control, problem)

    def _show(self, found: Recalibrated | None, message: str = "", look: str = "good") -> None:
        self._found = found
        table = found.table() if found else Table("", ())
        self.sentence.say(found.summary if found else message, look)
        self.table.show_table(table)
        weighing = (e.seen for e in (found.findings if found else ()) if e.code in _OF_WEIGHING)
        self.note.setText(" ".join([*weighing, table.note]))
        self.accept_button.setEnabled(found is not None)

    def accept(self) -> None:
        assert self._found is not None
        model, guard = self._found.model, self._session.guard()
        stem = f"{model.card.name} recalibrated"
        if path := ask_save(self, "Save model", stem, {MODEL_SUFFIX: "Foldwise model"}):
            outputs = self._session.project.outputs
            guard = guard.adding(*(Path(each.path) for each in outputs if each.kind == "model"))
            save_in_background(
                self._session, path, lambda _: workflows.save_model(model, path, guard)
            )
            super().accept()
