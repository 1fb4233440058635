"""The checks as one list, each Finding with its remedies, and the import receipt."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget

from engine.common import words
from engine.data.checks.finding import Finding, Remedy, Severity
from engine.data.checks.follow_up import FollowUpTime, LooksLikeFollowUp
from engine.data.checks.log_offer import LooksLikeLog
from engine.data.checks.logs import KnownAtTheTime
from engine.data.checks.standing import HEADINGS, can_be_left, key_of
from engine.profiling.overview import receipt_table
from engine.validation.edits import apply_remedy
from gui.dialogs.saving import export_table
from gui.dialogs.steps.asking import offer_step
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.asking import Dialog
from gui.widgets.band import Links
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


def remedy_links(parent: QWidget, session: Session, finding: Finding) -> Links:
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


def answer_links(parent: QWidget, session: Session, finding: Finding) -> Links:
    """Return a question's remedies, and the answer that nothing is to be done."""
    links = remedy_links(parent, session, finding)
    if can_be_left(finding):
        answered = (*session.plan.answered, key_of(finding))
        links["No, keep it as it is"] = lambda: session.edit(
            replace(session.plan, answered=answered), "kept as it is"
        )
    return links


class ChecksDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Checks", "reference/checks", (760, 520))
        self._session = session
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFrameShape(QScrollArea.Shape.NoFrame)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.notices: list[parts.Notice] = []
        self.undo = parts.button("Undo the last change", session.undo)
        receipt = parts.button(
            "Import receipt…",
            lambda: ReceiptDialog(self, session).open(),
            "Everything that was assumed or skipped as the file was read.",
        )
        self.arrange(self._scroll, extra=(self.undo, receipt))
        session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        self.notices, widgets = [], []
        for standing, findings in session.standings.items():
            if findings:
                widgets.append(parts.label(HEADINGS[standing], "heading"))
            for finding in findings if standing == "question" else findings[:_MOST_SHOWN]:
                links = answer_links if standing == "question" else remedy_links
                is_grave = standing == "question" or finding.severity == Severity.WARNING
                notice = parts.Notice(HEADINGS[standing])
                self.notices.append(notice)
                widgets.append(notice)
                notice.setParent(self)  # Or it would show as a window of its own.
                look = "caution" if is_grave else "good"
                notice.say(f" {finding.why}", look, links(self, session, finding), finding.seen)
        widgets = widgets or [parts.label("The checks found nothing to report.", "muted")]
        if old := self._scroll.takeWidget():
            old.deleteLater()  # Later: one of its links may be what called this.
        self._scroll.setWidget(parts.holder(parts.column(*widgets, parts.STRETCH), "ground"))
        self.undo.setEnabled(session.can_undo)


class ReceiptDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Import receipt", "reference/files", (980, 520))
        self.receipt = TableView("Import receipt", session.tasks)
        if session.dataset:
            self.receipt.show_table(receipt_table(session.dataset))
        export = parts.button(
            "Export the receipt…", lambda: export_table(self, session, self.receipt.rows.table)
        )
        self.arrange(self.receipt, extra=(export,))
