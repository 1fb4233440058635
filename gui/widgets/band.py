"""The band that opens a page: a headline, a line or two, links, and a few large figures.

Its height never changes, so nothing under it moves. What does not fit is behind "In full".
"""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QPushButton

from engine.common.wording import KeyFigure
from gui.widgets import parts
from gui.widgets.asking import tell
from gui.widgets.fitted import FittedText

Links = dict[str, Callable[[], object]]
IN_FULL = "In full"
_MOST_FIGURES = 3
_MARGIN, _GAP = 7, 8
_TILE_LETTERS, _LEAST_TEXT_LETTERS = 22, 58


class Tile(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.value = FittedText(1, "figure")
        self.meaning, self.note = FittedText(2, "small"), FittedText(1, "small muted")
        self.meaning.hugs_text = True
        for label in (self.value, self.meaning, self.note):
            label.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        lines = self.value, self.meaning, self.note
        layout = parts.column(*lines, parts.STRETCH, spacing=0)
        layout.setContentsMargins(5, 7, 5, 0)
        self.setLayout(layout)

    def show_figure(self, figure: KeyFigure) -> None:
        self.value.setText(figure.value)
        self.meaning.setText(figure.meaning)
        self.note.setText(figure.note)
        self.note.setVisible(bool(figure.note))
        self.setAccessibleName(" ".join([figure.value, figure.meaning, figure.note]).strip())


class Band(QFrame):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName("band")
        self.setAccessibleName(name)
        self.lead, self.message, self.full = "", "", ""
        self.links: Links = {}
        self.figures: tuple[KeyFigure, ...] = ()
        self._urges = False
        self._headline, self._detail = FittedText(2, "headline"), FittedText(2)
        self._buttons: list[QPushButton] = []
        self._link_row = parts.row(parts.STRETCH, spacing=2)
        self._in_full = parts.button(f"{IN_FULL} ›", self.show_in_full, look="link")
        self._link_row.insertWidget(0, self._in_full)
        self._tiles = [Tile() for _ in range(_MOST_FIGURES)]
        for label in (self._headline, self._detail):
            label.hugs_text = True
            label.setContentsMargins(7, 0, 0, 0)
        texts = self._headline, self._detail, parts.STRETCH, self._link_row
        layout = parts.row(parts.column(*texts, spacing=1), *self._tiles, margin=_MARGIN)
        layout.setSpacing(_GAP)
        layout.setStretch(0, 1)
        layout.setSizeConstraint(layout.SizeConstraint.SetNoConstraint)
        self.setLayout(layout)
        self.setMinimumWidth(300)
        self.setSizePolicy(self.sizePolicy().Policy.Ignored, self.sizePolicy().Policy.Fixed)
        self.setFixedHeight(round(6.3 * self.fontMetrics().height()) + 2 * _MARGIN)

    def text(self) -> str:
        return self.full or f"{self.lead} {self.message}".strip()

    def say(
        self,
        lead: str,
        message: str = "",
        look: str = "good",
        links: Links | None = None,
        figures: Sequence[KeyFigure] = (),
        full: str = "",
        urges: bool = False,
    ) -> None:
        """`full` is a longer account, and `urges` makes the first link the thing to press."""
        former = list(self.links), self._urges
        self.lead, self.message, self.full = lead, message.strip(), full
        self.links, self.figures, self._urges = links or {}, tuple(figures), urges
        parts.set_look(self, look)
        self.setAccessibleDescription(self.text())
        if former != (list(self.links), urges):
            self._make_buttons()
        self._fit()

    def follow(self, link: str) -> None:
        self.links[link]()

    def show_in_full(self) -> None:
        hidden = zip(self.links.items(), self._buttons, strict=True)
        others = {parts.literal(name): act for (name, act), own in hidden if own.isHidden()}
        tell(self, self.text(), others, "Close")

    def _make_buttons(self) -> None:
        for button in self._buttons:
            button.hide()
            button.deleteLater()  # Later: it may be what called this.
        self._buttons = []
        for place, name in enumerate(self.links):
            is_urged = self._urges and not place
            text = name if is_urged or name.endswith("…") else f"{name} ›"
            look = "urged" if is_urged else "link"
            button = parts.button(parts.literal(text), partial(self.follow, name), look=look)
            self._link_row.insertWidget(place, button)
            self._buttons.append(button)
        for earlier, later in zip(self._buttons, [*self._buttons[1:], self._in_full], strict=False):
            self.setTabOrder(earlier, later)

    def _fit(self) -> None:
        """Share the width out: the links and some text come first, and then the figures."""
        letter = self.fontMetrics().horizontalAdvance("n")
        tile, room = _TILE_LETTERS * letter, self.width() - 2 * _MARGIN
        widths = [each.sizeHint().width() + 2 for each in (self._in_full, *self._buttons)]
        needed = max(sum(widths), _LEAST_TEXT_LETTERS * letter)
        count = max(0, min(len(self.figures), (room - needed) // (tile + _GAP)))
        for place, own in enumerate(self._tiles):
            own.setFixedWidth(tile)
            own.setVisible(place < count)
            if place < count:
                own.show_figure(self.figures[place])
        room -= count * (tile + _GAP)
        for place, button in enumerate(self._buttons):
            button.setVisible(sum(widths[: place + 2]) <= room)
        height = self.height() - 2 * _MARGIN - self._in_full.sizeHint().height() - 3
        self._headline.setText(self.lead)
        height -= self._headline.fit(room) if self.lead else 0
        self._headline.setVisible(bool(self.lead))
        self._detail.lines = max(0, height // self.fontMetrics().lineSpacing())
        self._detail.setText(self.message)
        self._detail.fit(room)
        is_cut = self._headline.is_cut or self._detail.is_cut or sum(widths) > room
        self._in_full.setVisible(bool(self.full) or is_cut)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()
