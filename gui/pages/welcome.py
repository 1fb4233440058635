"""What the right side shows before a file is open."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QWidget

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
        examples = [each for each in EXAMPLES if each.is_offline]
        lists = [
            self._list(
                "Or try an example",
                [(e.name, e.about, e.credit, partial(open_example, e)) for e in examples],
            )
        ]
        if recent := preferences.recent_files()[:5]:
            files = [(path.name, "", str(path), partial(open_file, path)) for path in recent]
            lists.insert(0, self._list("Recent", files))
        centred: list[QWidget] = [
            icon,
            parts.label("Drop a spreadsheet here", "title"),
            parts.label(
                "One row for each customer or patient, or a log of orders or visits.",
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

    def _list(
        self, title: str, items: Sequence[tuple[str, str, str, Callable[[], object]]]
    ) -> QWidget:
        """Each item is a name, a line beside it, a tooltip, and what it does."""
        heading = parts.label(title, "heading")
        heading.setIndent(7)
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        for place, (name, about, tip, act) in enumerate(items):
            grid.addWidget(parts.button(parts.literal(name[:50]), act, tip, "link"), place, 0)
            grid.addWidget(parts.label(about, "muted"), place, 1)
        return parts.holder(parts.column(heading, grid, parts.STRETCH, spacing=2))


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
