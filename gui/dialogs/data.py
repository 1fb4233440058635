"""“Columns and rows…”: what is used of the dataset. Changes apply at once, and can be undone."""

from PySide6.QtWidgets import QWidget

from engine.analysis.overview import summary
from gui.dialogs.columns_page import ColumnsPage
from gui.session.state import Session
from gui.steps.panel import StepsPanel
from gui.widgets import parts
from gui.widgets.dialog import Dialog


class DataDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Columns and rows", "data", (1160, 600))
        self._session = session
        self.columns = ColumnsPage(session)
        self.undo = parts.button("Undo the last change", session.undo)
        self.summary = parts.label(look="muted")
        self.arrange(parts.row(self.columns, StepsPanel(session)), extra=(self.undo, self.summary))
        session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self.undo.setEnabled(self._session.can_undo)
        if reviewed := self._session.review:
            self.summary.setText(summary(reviewed.problem))
            self.columns.show_review(reviewed)
