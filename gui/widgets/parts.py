"""Makers of small widgets. Text is plain unless asked otherwise: Qt would guess at markup."""

import re
from collections.abc import Callable, Iterable
from html import escape
from typing import Any

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from engine.common import words
from gui.widgets import theme

_LONGEST_UNBROKEN_LINK = 26
_MOST_MEASURED, _WIDEST_LIST = 200, 520
STRETCH = None
Item = QWidget | QLayout | None
_Policy = Qt.ScrollBarPolicy


def tip(text: str) -> str:
    """Return a tooltip as markup, so that it wraps, with the text itself escaped."""
    return f"<qt>{escape(text)}</qt>" if text else ""


def literal(text: str) -> str:
    """Escape text for a button or a menu, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def describe(widget: QWidget, name: str, meaning: str = "") -> None:
    widget.setAccessibleName(name)
    widget.setToolTip(tip(meaning))


def set_look(widget: QWidget, look: str) -> None:
    if widget.property("look") != look:
        widget.setProperty("look", look)
        widget.setStyleSheet("" if widget.styleSheet() else "/**/")  # Any change restyles it.


def readable(text: str) -> str:
    """Cut any huge name short, so that the sentence around it stays in view."""
    text = re.sub(r"“[^”]{90,}”", lambda name: words.clipped(name[0], 90), text)
    return re.sub(r"\S{48,}", lambda word: words.clipped(word[0], 48), text)


class Label(QLabel):
    """No word of its text can widen the panel that holds it."""

    def setText(self, text: str) -> None:
        super().setText(text if self.textFormat() == Qt.TextFormat.RichText else readable(text))

    def minimumSizeHint(self) -> QSize:
        size = super().minimumSizeHint()
        return QSize(min(size.width(), 120 if self.wordWrap() else 420), size.height())


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    made = Label()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    made.setProperty("look", look)
    return made


def button(text: str, act: Callable[[], object], meaning: str = "", look: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setProperty("look", look)
    made.setAutoDefault(False)
    made.setToolTip(tip(meaning))
    made.clicked.connect(lambda: act())
    return made


def menu_button(text: str, menu: QMenu, meaning: str = "") -> QPushButton:
    made = button(text, lambda: None, meaning)
    made.setMenu(menu)
    return made


def search_box(name: str, changed: Callable[[], object]) -> QLineEdit:
    made = QLineEdit(placeholderText=name, clearButtonEnabled=True)
    made.setAccessibleName(name)
    made.textChanged.connect(lambda _: changed())
    return made


def _filled(layout: QBoxLayout, items: Iterable[Item], margin: int, spacing: int) -> Any:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def row(*items: Item, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin, spacing)


def column(*items: Item, margin: int = 0, spacing: int = 6) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


def form(*fields: tuple[str, QWidget]) -> QFormLayout:
    made = QFormLayout()
    made.setContentsMargins(0, 0, 0, 0)
    made.setVerticalSpacing(4)
    for name, field in fields:
        made.addRow(name, field)
    return made


def holder(layout: QLayout, name: str = "") -> QFrame:
    made = QFrame()
    made.setObjectName(name)
    made.setLayout(layout)
    return made


class Card(QFrame):
    def __init__(self, title: str, page: str) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setProperty("help", page)
        self.body = column(label(title, "heading"), margin=10, spacing=5)
        self.setLayout(self.body)


def _link(name: str) -> str:
    wrapping = "nowrap" if len(name) < _LONGEST_UNBROKEN_LINK else "normal"
    style = f"color:{theme.colours().link}; white-space:{wrapping}"
    return f'<a href="{escape(name)}" style="{style}">{escape(name)}</a>'


class Notice(Label):
    """A tinted message with bold opening words, and links that act."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setProperty("look", "good")
        self.setWordWrap(True)
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self.linkActivated.connect(self.follow)
        self.lead, self.message = "", ""
        self.stacks_links = False  # Whether each is on a line of its own.
        self.links: dict[str, Callable[[], object]] = {}

    def say(
        self,
        message: str,
        look: str = "good",
        links: dict[str, Callable[[], object]] | None = None,
        lead: str = "",
    ) -> None:
        self.lead, self.message, self.links = lead, message, links or {}
        set_look(self, look)
        self._write()
        self.setVisible(bool(lead or message or links))

    def follow(self, link: str) -> None:
        self.links[link]()

    def _write(self) -> None:
        links = " · ".join(map(_link, self.links))
        if self.stacks_links:
            links = "".join(f'<div style="margin-top:4px">{_link(n)}</div>' for n in self.links)
        lead, message = (escape(readable(text)) for text in (self.lead, self.message))
        self.setText(f"<b>{lead}</b>{message} {links}")

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and hasattr(self, "links"):
            self._write()
        super().changeEvent(event)


class Picker(QComboBox):
    """A combo box of values. Only the user's picks call back, and long texts never widen it."""

    def __init__(self, name: str, meaning: str, picked: Callable[[Any], object], width: int = 10):
        super().__init__()
        describe(self, name, meaning)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(width)
        self.setMaxVisibleItems(20)
        self.setStyleSheet("combobox-popup: 0;")  # A list that scrolls, however many columns.
        self.view().setUniformItemSizes(True)  # type: ignore[attr-defined]
        self._options: dict[Any, str] = {}
        self.currentIndexChanged.connect(lambda index: index >= 0 and picked(self.value))

    @property
    def value(self) -> Any:
        return list(self._options)[self.currentIndex()] if self.currentIndex() >= 0 else None

    def offer(self, options: dict[Any, str], current: Any) -> None:
        with QSignalBlocker(self):
            if list(options.items()) != list(self._options.items()):
                self._options = options
                self.clear()
                self.addItems(list(options.values()))
            self.setCurrentIndex(list(options).index(current) if current in options else -1)

    def showPopup(self) -> None:
        """The list is as wide as its texts, however narrow the box."""
        texts = list(self._options.values())[:_MOST_MEASURED]
        widest = max(map(self.fontMetrics().horizontalAdvance, texts), default=0)
        self.view().setMinimumWidth(min(widest + 40, _WIDEST_LIST))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling the panel must not change the column to predict.


def spin(
    name: str,
    meaning: str,
    bounds: tuple[float, float],
    changed: Callable[[Any], object],
    decimals: int = 0,
    suffix: str = "",
) -> Any:
    made: Any = QDoubleSpinBox() if decimals else QSpinBox()
    describe(made, name, meaning)
    if decimals:
        made.setDecimals(decimals)
    made.setRange(*(bounds if decimals else map(int, bounds)))
    made.setSuffix(suffix)
    made.setKeyboardTracking(False)
    made.valueChanged.connect(changed)
    return made


def show_value(widget: Any, value: float | bool) -> None:
    """Set a spin box, slider or check box without it calling back."""
    with QSignalBlocker(widget):
        (widget.setChecked if isinstance(value, bool) else widget.setValue)(value)


class Scroller(QScrollArea):
    """Qt would keep a scroll bar that is only needed because text wraps to make room for it."""

    def __init__(self, content: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self.setWidget(content)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(_Policy.ScrollBarAlwaysOff)

    def event(self, event: QEvent) -> bool:
        content = self.widget()
        if content and event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            fits = content.heightForWidth(self.width()) <= self.height()
            self.setVerticalScrollBarPolicy(
                _Policy.ScrollBarAlwaysOff if fits else _Policy.ScrollBarAsNeeded
            )
        return super().event(event)
