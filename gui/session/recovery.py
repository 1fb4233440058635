"""Keeps a copy of the unsaved work, which outlives a crash and nothing else."""

import secrets
import time
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from engine import workflows
from engine.common.files import PROJECT_SUFFIX, Guard
from gui.session.runs import EarlierRuns
from gui.session.state import CHECK, Session
from gui.widgets import preferences
from gui.worker import Task

_LANE = "recovery"
_LEAST_WAIT = 0.3  # Seconds.
_NAME = f"last run{PROJECT_SUFFIX}"


def _lock(folder: Path) -> QLockFile:
    lock = QLockFile(str(folder.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # Stale only when its process has gone, however long it has run.
    return lock


def _remove(folder: Path) -> None:
    with suppress(OSError):
        for path in folder.iterdir():
            path.unlink()
        folder.rmdir()


class Recovery(QObject):
    """Each window has a locked folder of its own. One that is not locked was left by a crash."""

    def __init__(self, session: Session, earlier: EarlierRuns) -> None:
        super().__init__(session)
        self._session = session
        self._earlier = earlier
        self._root = preferences.home() / "recovery"
        self._folder = self._root / secrets.token_hex(6)
        self._lock = _lock(self._folder)
        self._recovered: list[Path] = []  # Left by a crash, and kept until this copy is written.
        self._wait = _LEAST_WAIT
        self._is_closed = False
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self.keep)
        session.changed.connect(self._keep_soon)

    @property
    def is_current(self) -> bool:
        return not (self._soon.isActive() or self._session.tasks.busy(_LANE))

    def _keep_soon(self) -> None:
        if not (self._is_closed or self._soon.isActive()):
            self._soon.start(round(1000 * self._wait))

    def keep(self) -> None:
        session, path = self._session, self._folder / _NAME
        self._soon.stop()
        if session.tasks.busy(_LANE) or session.tasks.busy(CHECK):
            self._keep_soon()
            return
        if not session.is_unsaved:
            _remove(self._folder)
            return
        project = self._earlier.whole_project()
        with suppress(OSError):
            self._root.mkdir(parents=True, exist_ok=True)
        if self._lock.isLocked() or self._lock.tryLock(0):
            start, recovered = time.monotonic(), list(self._recovered)
            task = Task(
                lambda _: workflows.save(project, path, Guard()),
                done=lambda _: self._kept(time.monotonic() - start, recovered),
                failed=lambda _: None,
            )
            session.tasks.start(_LANE, task)

    def _kept(self, seconds: float, recovered: list[Path]) -> None:
        self._wait = max(_LEAST_WAIT, 10 * seconds)  # Large data is copied less often.
        for path in recovered:
            self.discard(path)

    def abandoned(self) -> Path | None:
        """Return the newest copy left by a crash. Half-written ones are cleared away."""
        found = []
        for folder in (each for each in self._root.glob("*") if each.is_dir()):
            lock = _lock(folder)
            is_ours = folder == self._folder or folder / _NAME in self._recovered
            if not is_ours and lock.tryLock(0):
                if (folder / _NAME).is_file():
                    found.append(folder / _NAME)
                else:
                    _remove(folder)
                lock.unlock()
        return max(found, key=lambda path: path.stat().st_mtime, default=None)

    def take_over(self, path: Path) -> None:
        self._recovered.append(path)
        self.keep()

    def discard(self, path: Path) -> None:
        _remove(path.parent)

    def close(self) -> None:
        self._is_closed = True
        self._soon.stop()
        for folder in (self._folder, *(path.parent for path in self._recovered)):
            _remove(folder)
        self._lock.unlock()
