"""Saving the selected classifier as a model."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine import workflows
from engine.common.errors import InputError
from engine.common.files import MODEL_SUFFIX
from engine.jobs.control import Control
from engine.prediction.model_card import brief_card_for
from engine.reporting.selection import ResultSelection
from gui.dialogs.saving import save_in_background
from gui.pages.compare.exporting import with_results
from gui.session.state import Session
from gui.widgets import preferences
from gui.widgets.asking import ask_save, tell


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
