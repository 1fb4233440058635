"""The manual, read from the same pages that the README links to."""

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QImage, QKeySequence, QShortcut, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QListWidget, QTextBrowser, QWidget

from engine.classifiers.catalogue import CLASSIFIERS
from engine.common.files import RESOURCES
from engine.stats.metrics import METRICS
from gui.widgets import parts, theme

DOCS = RESOURCES / "docs"
REFERENCE = "reference"
PAGES = (
    *("tutorial", "examples", "data", "exploring", "steps", "logs", "classifiers", "validation"),
    *(
        "results",
        "comparing",
        "explain",
        "short-models",
        "weights",
        "follow-up",
        "predicting",
        "testing",
        "monthly",
        "publishing",
        "sharing",
    ),
    *("exporting", "glossary", REFERENCE, "methods", "speed", "command-line", "formats"),
    *("changelog", "architecture", "developing"),
)
_IMAGE_WIDTH = 680


def page_text(page: str) -> str:
    if page != REFERENCE:
        return (DOCS / f"{page}.md").read_text(encoding="utf-8")
    lines = ["# Every score and setting", "## Scores"]
    lines += [f"- **{metric.name}.** {metric.meaning}" for metric in METRICS.values()]
    for entry in CLASSIFIERS.values():
        lines += [f"## {entry.name}", entry.description]
        lines += [
            f"- **{s.name}** (default: {s.show(s.default)}). {s.meaning}" for s in entry.settings
        ]
    return "\n\n".join(lines)


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Foldwise manual")
        self.resize(QSize(1000, 680).boundedTo(self.screen().availableSize() - QSize(40, 70)))
        self.pages = QListWidget()
        self.pages.setAccessibleName("Pages")
        self.pages.setFixedWidth(210)
        self.pages.addItems([page_text(page).split("\n")[0].lstrip("# ") for page in PAGES])
        self.pages.currentRowChanged.connect(lambda row: self._load(PAGES[row]))
        self.text = QTextBrowser()
        self.text.setAccessibleName("Page")
        self.text.setOpenLinks(False)
        self.text.anchorClicked.connect(lambda url: self.turn_to(url.path().removesuffix(".md")))
        self.search = QLineEdit(placeholderText="Search, then press Enter")
        self.search.setFixedWidth(210)
        self.search.setAccessibleName("Search the manual")
        self.search.returnPressed.connect(self._find_next)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        side = parts.column(self.search, self.pages)
        card = parts.holder(parts.row(side, self.text, margin=8), "card")
        self.setLayout(parts.column(card, margin=14))

    def _find_next(self) -> None:
        """Find the text further down this page, or else on the next page that has it."""
        wanted, after = self.search.text().strip(), self.pages.currentRow() + 1
        if not wanted or self.text.find(wanted):
            return
        for page in (*PAGES[after:], *PAGES[:after]):
            if wanted.casefold() in page_text(page).casefold():
                self.turn_to(page)
                self.text.moveCursor(QTextCursor.MoveOperation.Start)
                if self.text.find(wanted):
                    return

    def turn_to(self, page: str) -> None:
        if page in PAGES:
            self.pages.setCurrentRow(PAGES.index(page))

    def _load(self, page: str) -> None:
        document = self.text.document()
        document.setMarkdown(page_text(page))
        document.setDocumentMargin(14)
        for path in DOCS.glob("images/*.png"):
            if (name := f"images/{path.name}") in page_text(page):
                document.addResource(
                    QTextDocument.ResourceType.ImageResource, QUrl(name), self._image(name)
                )
        self._space_out(document)
        self.text.moveCursor(QTextCursor.MoveOperation.Start)

    def _image(self, name: str) -> QImage:
        image, ratio = QImage(str(DOCS / name)), self.devicePixelRatioF()
        width = round(min(image.width(), _IMAGE_WIDTH) * ratio)
        image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image

    def _space_out(self, document: QTextDocument) -> None:
        """Qt sets Markdown tight, and its tables without padding."""
        block = document.begin()
        while block.isValid():
            cursor, look = QTextCursor(block), block.blockFormat()
            if look.headingLevel():
                look.setTopMargin(16)
                look.setBottomMargin(6)
                cursor.setBlockFormat(look)
            block = block.next()
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                grid = frame.format()
                grid.setCellPadding(5)
                grid.setBorderCollapse(True)
                grid.setBorder(1)
                grid.setBorderStyle(grid.BorderStyle.BorderStyle_Solid)
                is_dark = theme.colours() is theme.DARK
                grid.setBorderBrush(Qt.GlobalColor.gray if is_dark else Qt.GlobalColor.lightGray)
                frame.setFormat(grid)


def show_manual(parent: QWidget, page: str = "") -> None:
    """Open the manual at `page`, or else at the page for whatever has the keyboard."""
    widget = QApplication.focusWidget() or parent
    while not page and widget is not None:
        page, widget = widget.property("help") or "", widget.parentWidget()  # type: ignore[assignment]
    window = parent.window()
    manual = window if isinstance(window, Manual) else window.findChild(Manual) or Manual(window)
    manual.turn_to(page or PAGES[0])
    manual.show()
    manual.raise_()
