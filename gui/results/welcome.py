"""What the right side shows before there are results: an invitation, then the rows."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from engine.analysis.overview import marked_preview
from engine.common.files import RESOURCES
from engine.data.examples import EXAMPLES, Example
from gui.session.state import Session
from gui.widgets import parts, preferences
from gui.widgets.tables import TableView


class Welcome(QFrame):
    def __init__(
        self,
        ask_file: Callable[[], object],
        open_file: Callable[[Path], object],
        open_example: Callable[[Example], object],
    ) -> None:
        super().__init__()
        self.setObjectName("card")
        icon = QLabel()
        icon.setPixmap(QIcon(str(RESOURCES / "icon.svg")).pixmap(72, 72))
        lists = [
            self._list(
                "Try an example",
                [(e.name, e.credit, partial(open_example, e)) for e in EXAMPLES if e.loader],
            )
        ]
        if recent := preferences.recent_files()[:5]:
            lists.insert(
                0, self._list("Recent", [(p.name, str(p), partial(open_file, p)) for p in recent])
            )
        centred: list[QWidget] = [
            icon,
            parts.label("Drop a spreadsheet here", "title"),
            parts.label(
                "One row for each case, and one column with the class to predict.", "muted"
            ),
            parts.button(
                "Open a file…", ask_file, "CSV, Excel, SPSS, Stata, SAS and more", "primary"
            ),
            parts.label("You can also paste cells copied from a spreadsheet.", "muted"),
            parts.holder(parts.row(*lists, margin=16, spacing=50)),
        ]
        layout = parts.column(parts.STRETCH, *centred, parts.STRETCH, margin=12, spacing=12)
        for widget in centred:
            layout.setAlignment(widget, Qt.AlignmentFlag.AlignHCenter)
        self.setLayout(layout)

    def _list(self, title: str, items: list[tuple[str, str, Callable[[], object]]]) -> QWidget:
        heading = parts.label(title, "heading")
        heading.setIndent(7)
        links = [
            parts.button(parts.literal(name[:50]), act, tip, "link") for name, tip, act in items
        ]
        return parts.holder(parts.column(heading, *links, parts.STRETCH, spacing=2))


class Preview(QWidget):
    def __init__(self, session: Session, import_options: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("help", "data")
        self._session, self._import_options = session, import_options
        self.notice, self.table = parts.Notice("Next step"), TableView("Rows", session.tasks)
        self.setLayout(
            parts.column(self.notice, parts.holder(parts.column(self.table, margin=5), "card"))
        )
        self._shown: object = None
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        session = self._session
        dataset, target = session.dataset, session.plan.selection.target
        unused = session.review.problem.unused if session.review else ()
        if dataset and self._shown != (dataset, target, unused) and not session.results.run:
            self._shown = dataset, target, unused
            self.table.show_table(marked_preview(dataset, target, set(unused)))
            links = (
                {"Not read as you expected?": self._import_options} if session.origin.source else {}
            )
            text = " Check the column to predict on the left, then press Run."
            self.notice.say(text, "good", links, "These are your rows.")
