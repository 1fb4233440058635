"""What leaves the Predict page: a saved model, a shared model and the list."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QPlainTextEdit, QRadioButton, QVBoxLayout, QWidget

from engine import workflows
from engine.common.errors import InputError
from engine.common.files import MODEL_SUFFIX
from engine.deployment.formats import ExportOption
from engine.jobs.control import Control
from engine.prediction.model_card import ModelCard, require_fitted
from engine.prediction.screening import Contents, contents
from engine.prediction.trained_model import TrainedModel
from engine.reporting import list_notes
from engine.reporting.exported_list import exported_list
from engine.reporting.selection import ResultSelection
from engine.storage.outputs import Output
from gui.dialogs.documents import with_results
from gui.dialogs.saving import TABLES, local_table_export, recording, save_in_background
from gui.session.predicting import SelectedResult
from gui.session.ranking import RankingController
from gui.session.state import Session
from gui.widgets import parts, preferences
from gui.widgets.asking import Dialog, ask_save, tell
from gui.worker import Task

_TITLE = "Share the model"
_SAVE_TITLE = "Save the model"
_CHECK_CONTENTS = (
    "The file will hold these texts. If one names a person, untick its column and run again."
)
_CONTENTS = (
    "The file includes the steps, the threshold and a short description. It holds no training "
    "rows, but it does name the columns, their common categories and their rough ranges."
)


def save_model(parent: QWidget, session: Session) -> None:
    with_results(parent, session.results, lambda selection: _explain(parent, session, selection))


def _explain(parent: QWidget, session: Session, selection: ResultSelection) -> None:
    try:
        require_fitted(selection.analysis, selection.chosen.key)
    except InputError as error:
        tell(parent, str(error))
        return

    def fit(control: Control) -> tuple[ModelCard, Contents]:
        key = selection.chosen.key
        model = session.models.get(selection.analysis, key, session.io_pool, control)
        return model.card, contents(model)

    def ask(found: tuple[ModelCard, Contents]) -> None:
        SaveModelDialog(parent, *found).ask(lambda: _save(parent, session, selection))

    session.tasks.start(_SAVE_TITLE, Task(fit, ask))


def _contents_view(held: Contents) -> QPlainTextEdit:
    paragraphs = (f"{heading} ({len(texts):,}):\n{' · '.join(texts)}" for heading, texts in held)
    view = QPlainTextEdit("\n\n".join(paragraphs))
    view.setReadOnly(True)
    view.setTabChangesFocus(True)
    view.setMinimumHeight(130)
    parts.describe(view, "What the file will hold")
    return view


class SaveModelDialog(Dialog):
    def __init__(self, parent: QWidget, card: ModelCard, held: Contents) -> None:
        super().__init__(
            parent, _SAVE_TITLE, "reference/exports#what-a-shared-file-holds", (560, 420)
        )
        self.privacy_note = parts.label(card.privacy_note, wrap=True)
        self.contents = _contents_view(held)
        self.arrange(
            parts.label(f"{card.summary}.", "heading", wrap=True),
            parts.label("To save another classifier, select it first.", "muted"),
            self.privacy_note,
            parts.label(_CHECK_CONTENTS, wrap=True),
            self.contents,
            accept="Save model…",
        )


def _save(parent: QWidget, session: Session, selection: ResultSelection) -> None:
    stem = f"{Path(selection.analysis.run.problem.dataset.name).stem} {selection.name}"
    path = ask_save(parent, "Save model", stem, {MODEL_SUFFIX: "Foldwise model"})
    if path is None:
        return
    guard = session.guard(but=session.applying.get("model"))

    def write(control: Control) -> None:
        guard.require_safe(path)  # Before the fitting, too.
        model = session.models.get(
            selection.analysis, selection.chosen.key, session.io_pool, control
        )
        workflows.save_model(
            workflows.with_drivers(model, selection, session.io_pool, control), path, guard
        )

    record = recording(session, Output("model", str(path)))

    def saved() -> None:
        preferences.remember("model", str(path))
        record()

    save_in_background(session, path, write, saved)


def share_model(
    parent: QWidget, session: Session, model: TrainedModel, is_of_results: bool
) -> None:
    task = Task(
        lambda _: (workflows.ways_to_share(model), contents(model)),
        lambda found: ShareDialog(parent, session, model, is_of_results, *found).ask(),
    )
    session.tasks.start(_TITLE, task)


class ShareDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        model: TrainedModel,
        is_of_results: bool,
        ways: list[ExportOption],
        held: Contents,
    ) -> None:
        super().__init__(parent, _TITLE, "reference/exports#a-model-without-foldwise")
        self._session = session
        self._model = model
        self._is_of_results = is_of_results
        self.choices = {way: QRadioButton(way.name) for way in ways}
        suited = [way for way in ways if not way.refusal]
        self.contents = _contents_view(held)
        listed = (parts.label(_CHECK_CONTENTS, wrap=True), self.contents) if suited else ()
        self.arrange(
            parts.label(f"{model.card.summary}.", "heading", wrap=True),
            *(self._choice(way, is_explained=bool(suited)) for way in ways),
            parts.label(
                _CONTENTS if suited else ways[0].refusal, "good" if suited else "caution", True
            ),
            *listed,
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

        record = _recording(session, Output("shared", str(path)), self._is_of_results)
        save_in_background(session, path, write, record)
        super().accept()


def export_list(
    parent: QWidget,
    session: Session,
    ranking: RankingController,
    top: int | None,
    is_of_results: bool,
) -> None:
    """Export the `top` rows of the list on show, or all of them."""
    if is_of_results:
        with_results(
            parent, session.results, lambda _: _export(parent, session, ranking, top, True)
        )
    else:
        _export(parent, session, ranking, top, False)


def _export(
    parent: QWidget,
    session: Session,
    ranking: RankingController,
    top: int | None,
    is_of_results: bool,
) -> None:
    ranked, model, profit = ranking.ranked, ranking.model, ranking.profit
    if ranked is None:
        return
    ranked_list, source = ranked.ranked_list, ranked.asked.source
    path = ask_save(
        parent, "Export the list", f"{Path(ranked_list.dataset.name).stem} list", TABLES
    )
    if path is None:
        return
    guard = session.guard()
    warning = session.results.warning if is_of_results else ""
    if isinstance(source, SelectedResult):
        notes = list_notes.about_validated(source.analysis, source.evaluation)
    else:
        notes = list_notes.about_predictions(source.predictions, source.findings)
    about = list_notes.about_sheet(notes, top or len(ranked_list), len(ranked_list), profit)
    export = local_table_export()

    def write(control: Control) -> list[str]:
        guard.require_safe(path)  # Before the reasons, which may take a while.
        table, notices = exported_list(ranked_list, model, session.io_pool, control, top)
        table = replace(table, warning=warning)
        return notices + session.io_pool.call(export, table, path, guard, about, control=control)

    output = Output(
        "list", str(path), top is not None, ranking.chosen_class, preferences.decimal_mark()
    )
    save_in_background(session, path, write, _recording(session, output, is_of_results))


def _recording(session: Session, output: Output, is_of_results: bool) -> Callable[[], None]:
    """Return what remembers an output. That of a model from a file is not the project's."""
    return recording(session, output) if is_of_results else lambda: None
