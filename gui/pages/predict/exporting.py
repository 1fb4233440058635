"""What leaves the Predict page: a saved model, a shared model and the list."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QRadioButton, QVBoxLayout, QWidget

from engine import workflows
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.common.files import MODEL_SUFFIX
from engine.deployment.formats import ExportOption
from engine.jobs.control import Control
from engine.prediction.model_card import brief_card_for
from engine.prediction.trained_model import TrainedModel
from engine.reporting import list_notes
from engine.reporting.selection import ResultSelection
from gui.dialogs.documents import with_results
from gui.dialogs.saving import TABLES, save_in_background
from gui.session.predicting import SelectedResult
from gui.session.ranking import REASONS, RankingController
from gui.session.state import Session
from gui.widgets import parts, preferences
from gui.widgets.asking import Dialog, ask_save, tell
from gui.worker import Task

_TITLE = "Share the model"
_CONTENTS = (
    "The file includes the steps, the threshold and a short description. It holds no training "
    "rows, but it does name the columns, their categories and their rough ranges."
)
_MOST_EXPLAINED = 20_000


def save_model(parent: QWidget, session: Session) -> None:
    with_results(parent, session.results, lambda selection: _explain(parent, session, selection))


def _explain(parent: QWidget, session: Session, selection: ResultSelection) -> None:
    try:
        card = brief_card_for(selection.analysis, selection.chosen.key)
    except InputError as error:
        tell(parent, str(error))
        return
    message = (
        f"{card.name} will be fitted on all {card.rows:,} rows and saved, with its threshold "
        f"and validated scores. To save another classifier, select it first."
        f"\n\n{card.privacy_note}"
    )
    tell(parent, message, {"Save model…": lambda: _save(parent, session, selection)}, "Cancel")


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

    save_in_background(session, path, write, lambda: preferences.remember("model", str(path)))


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


def export_list(
    parent: QWidget, session: Session, ranking: RankingController, kept: Array, is_of_results: bool
) -> None:
    """`kept` are positions in the list, in the order to write them."""
    if is_of_results:
        with_results(
            parent, session.results, lambda _: _export(parent, session, ranking, kept, True)
        )
    else:
        _export(parent, session, ranking, kept, False)


def _export(
    parent: QWidget, session: Session, ranking: RankingController, kept: Array, is_of_results: bool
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
    about = list_notes.about_sheet(notes, len(kept), len(ranked_list), profit)

    def write(control: Control) -> list[str]:
        guard.require_safe(path)  # Before the reasons, which may take a while.
        reasons: list[Sequence[str]] = []
        notices = []
        if model:
            first = kept[:_MOST_EXPLAINED]
            found = model.reasons(ranked_list, first, REASONS, session.io_pool, control)
            blanks = [""] * (len(kept) - len(first))
            reasons = [[*(texts[row] for row in range(len(first))), *blanks] for texts in found]
            if blanks:
                notices.append(f"Only the top {len(first):,} rows were given reasons.")
        table = replace(ranked_list.table(kept, reasons), warning=warning)
        export = workflows.export_table
        return notices + session.io_pool.call(export, table, path, guard, about, control=control)

    save_in_background(session, path, write)
