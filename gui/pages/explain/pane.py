"""A chart or table that is worked out off the GUI thread."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal

from engine.jobs.control import Control
from gui.pages.compare.display import Display, Shown
from gui.session.state import Session
from gui.widgets import parts
from gui.worker import Task

Build = Callable[[Control], Shown | str]  # Text says why there is nothing to show.
Offer = tuple[str, Callable[[], object]]  # A button's words, and what it does.


class Pane(Display):
    arrived = Signal()

    def __init__(self, name: str, session: Session, *beside_buttons: parts.Item) -> None:
        prompt = parts.column(margin=24)
        super().__init__(name, session.results, parts.holder(prompt), *beside_buttons)
        self._session = session
        self._lane = f"pane-{name}"
        self._asked: object = None
        self._next: Build | None = None
        self._offer: Offer | None = None
        self.message = parts.label(look="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.button = parts.button("", lambda: self._offer and self._offer[1]())
        middle = parts.row(parts.STRETCH, self.button, parts.STRETCH)
        prompt.addLayout(
            parts.column(parts.STRETCH, self.message, middle, parts.STRETCH, spacing=12)
        )
        self.setLayout(self.body)
        self._show("")

    def say(self, message: str, offer: Offer | None = None) -> None:
        self._asked = self._next = None
        self._session.tasks.drop(self._lane)
        self._show(message, offer)

    def ask(self, subject: object, build: Build) -> None:
        """Unless that subject is the one on show. Of requests in quick turn, the last is met."""
        if subject == self._asked:
            return
        self._asked = subject
        self._next = build
        if not self._session.tasks.busy(self._lane):
            self._start()

    def _start(self) -> None:
        build, self._next = self._next, None
        if build:
            task = Task(build, self._built, failed=lambda error: self._built(str(error)))
            self._session.tasks.start(self._lane, task)

    def _built(self, shown: Shown | str) -> None:
        if self._next:
            self._start()
        else:
            self._show(shown)
            self.arrived.emit()

    def _show(self, shown: Shown | str, offer: Offer | None = None) -> None:
        if isinstance(shown, str):
            self._offer = offer
            self.message.setText(shown)
            self.button.setText(parts.literal(offer[0]) if offer else "")
            self.button.setVisible(offer is not None)
        self.display(None if isinstance(shown, str) else shown)
