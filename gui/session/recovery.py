"""Keeps a copy of the last finished run, which outlives a crash and nothing else."""

import secrets
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject

from engine.common.files import PROJECT_SUFFIX
from gui.session.state import Session
from gui.widgets import preferences
from gui.worker import Task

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

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._root = preferences.home() / "recovery"
        self._folder = self._root / secrets.token_hex(6)
        self._lock = _lock(self._folder)

    def keep(self) -> None:
        from engine.documents.project import save_project

        work, path = self._session.work, self._folder / _NAME
        with suppress(OSError):
            self._root.mkdir(parents=True, exist_ok=True)
        if work and (self._lock.isLocked() or self._lock.tryLock(0)):
            task = Task(lambda _: save_project(work, path), failed=lambda _: None)
            self._session.tasks.start("recovery", task)

    def abandoned(self) -> Path | None:
        """The newest copy left by a crash. Half-written ones are cleared away."""
        found = []
        for folder in (each for each in self._root.glob("*") if each.is_dir()):
            lock = _lock(folder)
            if folder != self._folder and lock.tryLock(0):
                if (folder / _NAME).is_file():
                    found.append(folder / _NAME)
                else:
                    _remove(folder)
                lock.unlock()
        return max(found, key=lambda path: path.stat().st_mtime, default=None)

    def take_over(self, path: Path) -> None:
        self._folder, self._lock = path.parent, _lock(path.parent)
        self._lock.tryLock(0)

    def discard(self, path: Path) -> None:
        _remove(path.parent)

    def close(self) -> None:
        _remove(self._folder)
        self._lock.unlock()
