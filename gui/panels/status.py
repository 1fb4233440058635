"""The status bar: what is being read or saved, with a way to cancel it."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QProgressBar, QStatusBar

from engine.jobs.control import Progress
from gui.session.state import Session
from gui.widgets import parts


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._tasks = session.tasks
        self.activity, self.bar = parts.label(), QProgressBar(textVisible=False)
        self.bar.setFixedWidth(140)
        self.bar.setAccessibleName("Progress")
        self.cancel = parts.button("Cancel", self.cancel_all, look="link")
        self._busy = parts.holder(parts.row(self.activity, self.bar, self.cancel))
        self._exported = QUrl()
        self.open = parts.button(
            "Open it", lambda: QDesktopServices.openUrl(self._exported), look="link"
        )
        self.addPermanentWidget(self._busy)
        self.addPermanentWidget(self.open)
        self.open.hide()
        self.messageChanged.connect(lambda _: self.open.hide())
        session.exported.connect(self._offer_to_open)
        self.setMinimumHeight(self._busy.sizeHint().height() + 4)
        self.setSizeGripEnabled(False)
        session.tasks.changed.connect(self._refresh)
        session.tasks.progressed.connect(self._progressed)
        session.noticed.connect(lambda text: self.showMessage(text, 20_000))
        self._refresh()

    def cancel_all(self) -> None:
        self._tasks.stop_labelled(writes_too=True)

    def _offer_to_open(self, path: Path) -> None:
        self._exported = QUrl.fromLocalFile(path)
        self.open.show()

    def _refresh(self) -> None:
        labels = list(self._tasks.labelled().values())
        self._busy.setVisible(bool(labels))
        self.activity.setText(labels[-1] if labels else "")
        self.bar.setRange(0, 0)

    def _progressed(self, lane: str, progress: Progress) -> None:
        if lane in self._tasks.labelled():
            self.activity.setText(progress.label)
            self.bar.setRange(0, 100 if progress.share else 0)
            self.bar.setValue(round(100 * progress.share))
