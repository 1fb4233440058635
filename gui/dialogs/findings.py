"""Every Finding with its remedies, and the import receipt."""

import textwrap
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QScrollArea, QTabWidget, QWidget

from engine.common import words
from engine.data.checks.finding import Finding, Remedy, Severity
from engine.data.checks.follow_up import FollowUpTime, LooksLikeFollowUp
from engine.data.checks.log_offer import LooksLikeLog
from engine.data.checks.logs import KnownAtTheTime
from engine.data.checks.weights import LooksLikeWeights
from engine.profiling.overview import receipt_table
from engine.validation.edits import apply_remedy
from gui.dialogs.saving import export_table
from gui.dialogs.steps.asking import offer_step
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.asking import Dialog
from gui.widgets.tables import TableView

NO_OUTCOME = (
    "No column holds an outcome yet. Choose the column to predict, or add a step: join a file "
    "that has it, or cut a number into classes."
)
_MOST_SHOWN = 60
_ABOUT_COLUMNS = (
    "include",
    "exclude",
    "as-category",
    "as-date",
    "as-scores",
    "grouped",
    "time-ordered",
)


def is_question(finding: Finding) -> bool:
    """Whether its remedies are the answers to choose from, so that all must be on show."""
    return isinstance(finding, LooksLikeWeights | KnownAtTheTime | LooksLikeLog)


def in_brief(finding: Finding) -> str:
    """Cut after a word, to the few lines that a panel has."""
    if is_question(finding):
        return parts.readable(finding.seen)
    return textwrap.shorten(parts.readable(finding.seen), 150, placeholder="…")


def remedy_links(
    parent: QWidget, session: Session, finding: Finding
) -> dict[str, Callable[[], object]]:
    if isinstance(finding, FollowUpTime):  # The form is a better remedy than to use a leak.
        offers = (each for each in session.findings if isinstance(each, LooksLikeFollowUp))
        finding = next((each for each in offers if each.columns == finding.columns), finding)
    if isinstance(finding, LooksLikeLog | LooksLikeFollowUp):
        return {
            f"{remedy.label}…": partial(offer_step, parent, session, remedy.steps[0])
            for remedy in finding.remedies
        }

    def apply(remedy: Remedy) -> None:
        done = words.mid_sentence(remedy.label)
        if isinstance(finding, KnownAtTheTime):
            done = "used" if remedy.action == "include" else "left out"
        if remedy.names and remedy.action in _ABOUT_COLUMNS:
            done += f" ({words.named(remedy.names, 2)})"
        session.edit(apply_remedy(session.plan, remedy), done)

    return {
        remedy.label: partial(apply, remedy)
        for remedy in finding.remedies
        if apply_remedy(session.plan, remedy) != session.plan
    }


class FindingsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, receipt_first: bool = False) -> None:
        super().__init__(parent, "Findings and import receipt", "data", (980, 520))
        self._session = session
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFrameShape(QScrollArea.Shape.NoFrame)
        self.receipt = TableView("Import receipt", session.tasks)
        if session.dataset:
            self.receipt.show_table(receipt_table(session.dataset))

        export = parts.button(
            "Export the receipt…", lambda: export_table(self, session, self.receipt.rows.table)
        )
        receipt = parts.column(self.receipt, parts.row(parts.STRETCH, export), margin=8)
        tabs = QTabWidget()
        tabs.addTab(parts.holder(parts.column(self._scroll, margin=6)), "Findings")
        tabs.addTab(parts.holder(receipt), "Import receipt")
        tabs.setCurrentIndex(int(receipt_first))
        self.undo = parts.button("Undo the last change", session.undo)
        self.arrange(tabs, extra=(self.undo,))
        session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        findings = session.findings
        notices = [parts.Notice("Finding") for _ in findings[:_MOST_SHOWN]]
        empty = [parts.label("The checks found nothing to report.", "muted")] * (not notices)
        page = parts.holder(parts.column(*notices, *empty, parts.STRETCH, margin=4))
        for notice, finding in zip(notices, findings, strict=False):
            look = "caution" if finding.severity == Severity.WARNING else "good"
            lead, rest = (finding.seen, f" {finding.why}") if finding.why else ("", finding.seen)
            notice.say(rest, look, remedy_links(self, session, finding), lead)
        if old := self._scroll.takeWidget():
            old.deleteLater()  # Later: one of its links may be what called this.
        self._scroll.setWidget(page)
        page.setAutoFillBackground(False)
        self._scroll.viewport().setAutoFillBackground(False)
        self.undo.setEnabled(session.can_undo)
