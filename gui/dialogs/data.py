"""“Columns and rows…”: what is used of the dataset. Changes apply at once, and can be undone."""

from PySide6.QtWidgets import QTabWidget, QWidget

from engine.analysis.overview import summary
from gui.dialogs.classes_page import ClassesPage
from gui.dialogs.columns_page import ColumnsPage
from gui.dialogs.rows_page import RowsPage
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.dialog import Dialog


class DataDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Columns and rows", "data", (1060, 600))
        self._session = session
        self.columns, self.rows, self.classes = (
            ColumnsPage(session),
            RowsPage(session),
            ClassesPage(session),
        )
        self.tabs = QTabWidget()
        for page, name in (
            (self.columns, "Columns"),
            (self.rows, "Rows"),
            (self.classes, "Classes"),
        ):
            self.tabs.addTab(page, name)
        self.undo, self.summary = (
            parts.button("Undo the last change", session.undo),
            parts.label(look="muted"),
        )
        self.arrange(self.tabs, extra=(self.undo, self.summary))
        session.changed.connect(self._refresh)
        self.tabs.currentChanged.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self.undo.setEnabled(self._session.can_undo)
        if reviewed := self._session.review:
            self.summary.setText(summary(reviewed.problem))
            (self.columns, self.rows, self.classes)[self.tabs.currentIndex()].show_review(reviewed)
