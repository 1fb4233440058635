"""Sharing a model with people who lack Foldwise."""

from pathlib import Path

from PySide6.QtWidgets import QRadioButton, QVBoxLayout, QWidget

from engine import workflows
from engine.deployment.formats import ExportOption
from engine.jobs.control import Control
from engine.prediction.trained_model import TrainedModel
from gui.dialogs.saving import save_in_background
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.asking import ask_save
from gui.widgets.dialog import Dialog
from gui.worker import Task

_TITLE = "Share the model"
_CONTENTS = (
    "The file includes the steps, the threshold and a short description. It holds no training "
    "rows, but it does name the columns, their categories and their rough ranges."
)


def share_model(parent: QWidget, session: Session, model: TrainedModel) -> None:
    task = Task(
        lambda _: workflows.ways_to_share(model),
        lambda ways: ShareDialog(parent, session, model, ways).ask(),
    )
    session.tasks.start(_TITLE, task)


class ShareDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        model: TrainedModel,
        ways: list[ExportOption],
    ) -> None:
        super().__init__(parent, _TITLE, "exporting")
        self._session = session
        self._model = model
        self.choices = {way: QRadioButton(way.name) for way in ways}
        suited = [way for way in ways if not way.refusal]
        self.arrange(
            parts.label(f"{model.card.summary}.", "heading", wrap=True),
            *(self._choice(way, is_explained=bool(suited)) for way in ways),
            parts.label(
                _CONTENTS if suited else ways[0].refusal, "good" if suited else "caution", True
            ),
            accept="Save…",
        )
        self.accept_button.setEnabled(bool(suited))
        if suited:
            self.choices[suited[0]].setChecked(True)
        self.setMinimumWidth(540)
        self.resize(540, self.heightForWidth(540))

    def _choice(self, way: ExportOption, is_explained: bool) -> QVBoxLayout:
        self.choices[way].setEnabled(not way.refusal)
        text = way.refusal if way.refusal and is_explained else way.purpose
        note = parts.label(text, "muted", wrap=True)
        note.setIndent(22)
        return parts.column(self.choices[way], note, spacing=1)

    def accept(self) -> None:
        way = next(way for way, button in self.choices.items() if button.isChecked())
        session = self._session
        model = self._model
        stem = f"{Path(model.card.dataset).stem} {model.card.name}"
        path = ask_save(self, _TITLE, stem, {way.suffix: way.name})
        if path is None:
            return
        guard = session.guard()

        def write(control: Control) -> None:
            workflows.share(model, path, guard, session.io_pool, control)

        save_in_background(session, path, write)
        super().accept()
