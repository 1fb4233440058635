"""Tabs whose contents are built when first wanted, and kept up to date only while on show."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from gui.widgets import parts


class View(QWidget):
    """A page or a tab."""

    def refresh(self) -> None:
        """Catch up. This is called when it comes into view, and on any change while there."""

    def export(self) -> None:
        """Export its chart or table."""


class Tabs(QTabWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.tabBar().setAccessibleName(name)
        self._makers: dict[str, Callable[[], View]] = {}
        self._built: dict[str, View] = {}
        self.currentChanged.connect(self._turned)

    def add(self, key: str, name: str, make: Callable[[], View]) -> None:
        self._makers[key] = make
        self.addTab(parts.holder(parts.column()), name)

    def set_corner(self, *items: parts.Item) -> None:
        self.setCornerWidget(parts.holder(parts.row(*items)), Qt.Corner.TopRightCorner)

    def _place(self, key: str) -> int:
        return list(self._makers).index(key)

    def view(self, key: str) -> View:
        if key not in self._built:
            self._built[key] = self._makers[key]()
            holder = self.widget(self._place(key))
            layout = holder.layout() if holder else None
            assert layout is not None
            layout.addWidget(self._built[key])
        return self._built[key]

    @property
    def key(self) -> str:
        return list(self._makers)[self.currentIndex()]

    @property
    def current(self) -> View:
        return self.view(self.key)

    def turn_to(self, key: str) -> None:
        self.setCurrentIndex(self._place(key))

    def offer(self, key: str, is_offered: bool) -> None:
        if self.isTabVisible(self._place(key)) != is_offered:
            self.setTabVisible(self._place(key), is_offered)

    def turn_on(self) -> None:
        later = range(self.currentIndex() + 1, self.count())
        self.setCurrentIndex(next(filter(self.isTabVisible, later), 0))

    def _turned(self) -> None:
        if self.isVisible():
            self.current.refresh()


class Page(View):
    """Opens with a band, and keeps its depth behind tabs."""

    def __init__(self, name: str, help_page: str) -> None:
        super().__init__()
        self.setProperty("help", help_page)
        self.tabs = Tabs(name)

    def arrange(self, band: QWidget, body: QWidget | None = None) -> None:
        layout = parts.column(band, body or self.tabs, spacing=3)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def export(self) -> None:
        self.tabs.current.export()
