"""Saving a model, applying one, and refitting one that fails its own check."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from engine import door
from engine.charts.focus import Focus
from engine.common import words
from engine.common.errors import InputError
from engine.common.files import MODEL_SUFFIX
from engine.validation.run import Run
from gui.actions.exports import ExportActions, with_results
from gui.dialogs.saving import save_in_background
from gui.session.origin import Origin
from gui.session.running import Runner
from gui.session.state import Session
from gui.widgets import parts, preferences
from gui.widgets.asking import DATA_FILES, ask_open, ask_save, tell
from gui.widgets.dialog import Dialog

if TYPE_CHECKING:
    from gui.dialogs.apply import ApplyDialog

_KINDS = {MODEL_SUFFIX: "Foldwise model"}


class ModelActions:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window, self._session = window, session

    def save(self) -> None:
        with_results(self._window, self._session, self._explain)

    def _explain(self, focus: Focus) -> None:
        try:
            model = door.describe_model(focus.analysis, focus.chosen.key)
        except InputError as error:
            tell(self._window, str(error))
            return
        message = (
            f"{model.name} will be fitted on all {model.rows:,} rows and saved, with its threshold "
            f"and validated scores. To save another classifier, select it first.\n\n{model.privacy}"
        )
        tell(self._window, message, {"Save model…": lambda: self._save(focus)}, "Cancel")

    def _save(self, focus: Focus) -> None:
        session, analysis, key = self._session, focus.analysis, focus.chosen.key
        stem = f"{Path(analysis.run.problem.dataset.name).stem} {focus.name}"
        if path := ask_save(self._window, "Save model", stem, _KINDS):
            guard = session.guard(but=session.applying.get("model"))
            save_in_background(
                session,
                path,
                lambda control: door.fit(analysis, key, path, guard, session.clerk, control),
                lambda: preferences.remember("model", str(path)),
            )

    def apply(self, path: Path | None = None) -> None:
        from gui.dialogs.apply import ApplyDialog

        last = Path(preferences.recall("model") or "")
        dialog = ApplyDialog(
            self._window, self._session, path or (last if last.is_file() else None)
        )
        dialog.tested.connect(lambda run: TestSetDialog(dialog, self._session, run).open())
        dialog.stale.connect(
            lambda old, why: tell(
                dialog, why, {"Refit…": lambda: self._refit(dialog, old)}, "Cancel"
            )
        )
        dialog.open()

    def _refit(self, dialog: "ApplyDialog", old: door.SavedModel) -> None:
        session, title = (
            self._session,
            f"Choose the training data, {words.quoted(old.card.dataset)}",
        )
        data = ask_open(dialog, title, DATA_FILES)
        stem = f"{old.path.stem} refitted"
        path = data and ask_save(dialog, "Save the refitted model", stem, _KINDS)
        if data and path:
            guard = session.guard()
            save_in_background(
                session,
                path,
                lambda control: door.refit(old, data, path, guard, session.clerk, control),
                lambda: dialog.use_model(path) if isValid(dialog) else None,
            )


class TestSetDialog(Dialog):
    """A model's full results on separate rows, in a session of their own."""

    def __init__(self, parent: QWidget, main: Session, run: Run) -> None:
        from gui.results.view import ResultsView

        super().__init__(parent, f"Results on {run.problem.dataset.name}", "sharing", (1040, 680))
        self.session = session = Session(self, main)
        self.view, exports = ResultsView(session, Runner(session)), ExportActions(self, session)
        status = parts.label(look="muted")
        buttons = (
            parts.button("PDF report…", lambda: exports.report(".pdf")),
            parts.button("Word report…", lambda: exports.report(".docx")),
            parts.button("Excel workbook…", exports.workbook),
        )
        self.arrange(self.view, extra=(*buttons, status))
        main.noticed.connect(status.setText)
        session.tasks.refused.connect(lambda message: tell(self, message))
        self.finished.connect(lambda _: session.close())
        review = door.Review(run.plan, run.problem, run.findings, run.folds)
        session.adopt(
            door.Reviewed(door.Work(run.problem.dataset, run.plan, run), review), Origin()
        )
