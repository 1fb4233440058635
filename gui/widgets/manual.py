"""The manual: the guide, and then the reference. The pages for developers are not shown.

A page's key is its path in the docs without the ending, such as "reference/steps".
"""

import posixpath
import re

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import (
    QImage,
    QKeySequence,
    QShortcut,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextTable,
)
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QTextBrowser,
    QWidget,
)

from engine.classifiers.catalogue import CLASSIFIERS
from engine.common.files import RESOURCES
from engine.stats.metrics import METRICS
from gui.widgets import parts, theme

DOCS = RESOURCES / "docs"
GUIDE = (
    *("tutorial", "your-file", "mending", "results", "drivers", "call-list", "order-log"),
    *("every-month", "paper", "surveys", "sharing"),
)
REFERENCE = tuple(
    f"reference/{name}"
    for name in (
        *("files", "checks", "steps", "logs", "weights", "classifiers", "settings", "validation"),
        *("scores", "explaining", "predicting", "exports", "command-line", "glossary", "changelog"),
    )
)
SETTINGS = "reference/settings"  # It has no file, but is written from the catalogues.
PAGES = (*GUIDE, *REFERENCE)
_BESIDE_THE_TEXT = 110  # Pixels of margins and scroll bar.
_LEAST_IMAGE_WIDTH = 300


def page_text(page: str) -> str:
    if page != SETTINGS:
        return (DOCS / f"{page}.md").read_text(encoding="utf-8")
    lines = ["# Every score and setting", "## Scores"]
    lines += [f"- **{metric.name}.** {metric.meaning}" for metric in METRICS.values()]
    for entry in CLASSIFIERS.values():
        lines += [f"## {entry.name}", entry.description]
        lines += [
            f"- **{s.name}** (default: {s.show(s.default)}). {s.meaning}" for s in entry.settings
        ]
    return "\n\n".join(lines)


def anchor_of(heading: str) -> str:
    """Return what a link calls a heading, by GitHub's rule."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _beside(page: str, relative: str) -> str:
    """Return a path in the docs, given as `page` links to it."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), relative))


def _headings(document: QTextDocument) -> list[QTextBlock]:
    blocks = map(document.findBlockByNumber, range(document.blockCount()))
    return [block for block in blocks if block.blockFormat().headingLevel()]


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Foldwise manual")
        self.resize(QSize(1000, 680).boundedTo(self.screen().availableSize() - QSize(40, 70)))
        self.pages = QListWidget()
        self.pages.setAccessibleName("Pages")
        self.pages.setFixedWidth(210)
        self.page = ""
        self._items: dict[str, QListWidgetItem] = {}
        self.pages.currentItemChanged.connect(self._load)
        self.text = QTextBrowser()
        self.text.setAccessibleName("Page")
        self.text.setOpenLinks(False)
        self.text.anchorClicked.connect(self._follow)
        self.search = QLineEdit(placeholderText="Search, then press Enter")
        self.search.setFixedWidth(210)
        self.search.setAccessibleName("Search the manual")
        self.search.returnPressed.connect(self._find_next)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        side = parts.column(self.search, self.pages)
        card = parts.holder(parts.row(side, self.text, margin=8), "card")
        self.setLayout(parts.column(card, margin=14))
        self.ensurePolished()  # Or the list would keep the heights that its rows have unstyled.
        self._list("Guide", GUIDE)
        self._list("Reference", REFERENCE)
        self.turn_to(GUIDE[0])

    def _list(self, title: str, pages: tuple[str, ...]) -> None:
        heading, font = QListWidgetItem(title, self.pages), self.pages.font()
        font.setBold(True)
        heading.setFont(font)
        heading.setForeground(self.palette().text())
        heading.setFlags(Qt.ItemFlag.NoItemFlags)
        for page in pages:
            item = QListWidgetItem(page_text(page).split("\n")[0].lstrip("# "), self.pages)
            item.setData(Qt.ItemDataRole.UserRole, page)
            self._items[page] = item

    def _find_next(self) -> None:
        """Find the text further down this page, or else on the next page that has it."""
        wanted, after = self.search.text().strip(), PAGES.index(self.page) + 1
        if not wanted or self.text.find(wanted):
            return
        for page in (*PAGES[after:], *PAGES[:after]):
            if wanted.casefold() in page_text(page).casefold():
                self.turn_to(page)
                self.text.moveCursor(QTextCursor.MoveOperation.Start)
                if self.text.find(wanted):
                    return

    def turn_to(self, key: str) -> None:
        """Show a page, or a heading on it: "reference/steps#formulas"."""
        page, _, anchor = key.partition("#")
        item = self._items.get(page)
        if item is None:
            return
        self.pages.setCurrentItem(item)
        document = self.text.document()
        blocks = (block for block in _headings(document) if anchor_of(block.text()) == anchor)
        block = next(blocks, document.begin())
        self.text.setTextCursor(QTextCursor(block))
        top = document.documentLayout().blockBoundingRect(block).top()
        self.text.verticalScrollBar().setValue(int(top - document.documentMargin()))

    def _follow(self, link: QUrl) -> None:
        page = _beside(self.page, link.path().removesuffix(".md")) if link.path() else self.page
        self.turn_to(f"{page}#{link.fragment()}")

    def _load(self, item: QListWidgetItem) -> None:
        self.page = item.data(Qt.ItemDataRole.UserRole)
        document, text = self.text.document(), page_text(self.page)
        document.setMarkdown(text)
        document.setDocumentMargin(14)
        for name in re.findall(r"!\[[^]]*]\(([^)]+)\)", text):
            image = self._image(_beside(self.page, name))
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
        self._space_out(document)
        document.markContentsDirty(0, document.characterCount())  # The pictures now have sizes.
        self.text.moveCursor(QTextCursor.MoveOperation.Start)

    def _image(self, name: str) -> QImage:
        image, ratio = QImage(str(DOCS / name)), self.devicePixelRatioF()
        room = self.width() - self.pages.width() - _BESIDE_THE_TEXT
        width = round(min(image.width(), max(room, _LEAST_IMAGE_WIDTH)) * ratio)
        image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image

    def _space_out(self, document: QTextDocument) -> None:
        """Qt sets Markdown tight, and its tables without padding."""
        for block in _headings(document):
            look = block.blockFormat()
            look.setTopMargin(16)
            look.setBottomMargin(6)
            QTextCursor(block).setBlockFormat(look)
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                grid = frame.format()
                grid.setCellPadding(5)
                grid.setTopMargin(6)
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
    manual.show()  # First, since a heading's place depends on the width of the page.
    manual.turn_to(page or GUIDE[0])
    manual.raise_()
