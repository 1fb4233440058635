"""Saving a model, applying one, and refitting one that fails its own check."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from engine.charts.focus import Focus
from engine.common import words
from engine.common.errors import InputError
from engine.common.files import MODEL_SUFFIX
from engine.documents.model_schema import ModelCard
from engine.documents.work import Work
from engine.jobs.control import Control
from engine.validation.review import Review
from engine.validation.run import Run
from gui.actions.exports import ExportActions, with_results
from gui.dialogs.saving import save_in_background
from gui.session.opening import read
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
        from engine.documents import model

        try:
            card = model.card_for(focus.analysis, focus.chosen.key)
        except InputError as error:
            tell(self._window, str(error))
            return
        message = (
            f"{card.name} will be fitted on all {card.rows:,} rows and saved, with its "
            "threshold and "
            "validated scores. To save another classifier, select it in the table "
            f"first.\n\n{model.privacy_note(card)}"
        )
        tell(
            self._window,
            message,
            {"Save model…": lambda: self._save(card, focus.analysis.run)},
            "Cancel",
        )

    def _save(self, card: ModelCard, run: Run) -> None:
        from engine.documents import model

        session = self._session
        if path := ask_save(
            self._window, "Save model", f"{Path(card.dataset).stem} {card.name}", _KINDS
        ):
            save_in_background(
                session,
                path,
                lambda control: model.save_model(
                    card, run.problem, run.folds, path, session.clerk, control
                ),
                lambda: preferences.remember("model", str(path)),
            )

    def apply(self, path: Path | None = None) -> None:
        from gui.dialogs.apply import ApplyDialog

        last = Path(preferences.recall("model") or "")
        dialog = ApplyDialog(
            self._window, self._session, path or (last if last.is_file() else None)
        )
        dialog.tested.connect(lambda run: TestSetDialog(dialog, run).open())
        dialog.stale.connect(
            lambda old, card, why: tell(
                dialog, why, {"Refit…": lambda: self._refit(dialog, old, card)}, "Cancel"
            )
        )
        dialog.open()

    def _refit(self, dialog: "ApplyDialog", old: Path, card: ModelCard) -> None:
        from engine.documents import model

        session = self._session
        data = ask_open(
            dialog, f"Choose the training data, {words.quoted(card.dataset)}", DATA_FILES
        )
        path = data and ask_save(dialog, "Save the refitted model", f"{old.stem} refitted", _KINDS)
        if data and path:

            def work(control: Control) -> None:
                dataset = read(data, card.import_options, session.clerk, control)
                model.refit_model(card, dataset, path, session.clerk, control)

            save_in_background(
                session, path, work, lambda: dialog.use_model(path) if isValid(dialog) else None
            )


class TestSetDialog(Dialog):
    """A model's full results on separate rows, in a session of their own."""

    def __init__(self, parent: QWidget, run: Run) -> None:
        from gui.results.view import ResultsView

        super().__init__(parent, f"Results on {run.problem.dataset.name}", "sharing", (1040, 680))
        self.session = session = Session(self)
        self.view, exports = ResultsView(session, Runner(session)), ExportActions(self, session)
        status = parts.label(look="muted")
        buttons = (
            parts.button("PDF report…", lambda: exports.report(".pdf")),
            parts.button("Word report…", lambda: exports.report(".docx")),
            parts.button("Excel workbook…", exports.workbook),
        )
        self.arrange(self.view, extra=(*buttons, status))
        session.noticed.connect(lambda text: status.setText(text[-60:]))
        session.tasks.refused.connect(lambda message: tell(self, message))
        self.finished.connect(lambda _: session.close())
        session.adopt(
            Work(run.problem.dataset, run.plan, run),
            Review(run.plan, run.problem, run.findings, run.folds),
            None,
            None,
        )
