"""What the right side shows before a file is open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from engine.common.files import RESOURCES
from engine.data.examples import EXAMPLES, Example
from gui.widgets import parts, preferences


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
                "A row for each case with the class to predict, or a log of orders or visits.",
                "muted",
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


class Invitation(QFrame):
    """Stands in for a page that needs results."""

    def __init__(self, run: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName("card")
        self.question = parts.label(look="title")
        self.text = parts.label(look="muted")
        self.button = parts.button("Compare the classifiers", run, look="primary")
        centred = (self.question, self.text, self.button)
        layout = parts.column(parts.STRETCH, *centred, parts.STRETCH, spacing=14)
        for widget in centred:
            layout.setAlignment(widget, Qt.AlignmentFlag.AlignHCenter)
        self.setLayout(layout)

    def offer(self, question: str, is_running: bool) -> None:
        self.question.setText(question)
        self.text.setText("Starting…" if is_running else "The answer comes from a run.")
        self.button.setEnabled(not is_running)
