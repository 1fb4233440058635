"""The QThread that drives the engine, and the lanes that keep late answers from landing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal

from engine.common.errors import Cancelled, InputError
from engine.jobs.control import Control, Progress
from engine.jobs.serve import OUT_OF_MEMORY


@dataclass(frozen=True)
class Task:
    work: Callable[[Control], Any]  # Runs off the GUI thread. The rest run on it.
    done: Callable[[Any], object] = lambda value: None
    news: Callable[[Any], object] = lambda news: None
    failed: Callable[[InputError], object] | None = None  # None: show the message.
    label: str = ""  # Shown in the status bar, with a way to cancel.
    stopped: Callable[[], object] = lambda: None  # First, if it is cancelled or fails in any way.
    writes: bool = False  # A file that the user asked for: only its own Cancel may stop it.


class Worker(QThread):
    reported = Signal(object)
    ended = Signal(object)

    def __init__(self, lane: str, task: Task) -> None:
        super().__init__()
        self.lane, self.task = lane, task
        self.control = Control()
        self.value: Any = None
        self.error: Exception | None = None

    def run(self) -> None:
        self.control.report = lambda news: self.reported.emit((self, news))
        try:
            self.value = self.task.work(self.control)
        except MemoryError:
            self.error = InputError(OUT_OF_MEMORY)
        except Exception as error:  # Raised again on the GUI thread, where it can be shown.
            self.error = error
        self.control.report = lambda news: None
        self.ended.emit(self)


class Tasks(QObject):
    """One task to a lane. Starting another cancels the first, whose answer is then ignored."""

    changed = Signal()
    progressed = Signal(str, object)
    refused = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._current: dict[str, Worker] = {}
        self._alive: list[Worker] = []
        self._waiting: list[tuple[Callable[[], bool], Callable[[], object]]] = []
        self._failed_writes = 0
        self.changed.connect(self._wake)

    def start(self, lane: str, task: Task) -> None:
        self.cancel(lane)
        worker = self._current[lane] = Worker(lane, task)
        self._alive.append(worker)
        worker.reported.connect(self._reported)
        worker.ended.connect(self._ended)
        worker.start()
        self.changed.emit()

    def busy(self, lane: str | None = None) -> bool:
        return lane in self._current if lane else bool(self._alive)

    def labelled(self) -> dict[str, str]:
        return {lane: each.task.label for lane, each in self._current.items() if each.task.label}

    @property
    def is_writing(self) -> bool:
        return any(each.task.writes for each in self._current.values())

    def when(self, condition: Callable[[], bool], then: Callable[[], object]) -> None:
        """Call `then` as soon as the condition holds: now, or when a task starts or ends."""
        self._waiting.append((condition, then))
        self._wake()

    def after(self, lane: str, then: Callable[[], object]) -> None:
        self.when(lambda: not self.busy(lane), then)

    def after_writing(self, then: Callable[[], object]) -> None:
        """Call `then` once every file on its way is written, and never if one is not."""
        failed = self._failed_writes
        self.when(lambda: not self.is_writing, lambda: failed == self._failed_writes and then())

    def _wake(self) -> None:
        while due := next((each for each in self._waiting if each[0]()), None):
            self._waiting.remove(due)
            due[1]()

    def stop_labelled(self, writes_too: bool) -> None:
        for lane in self.labelled():
            if not self._current[lane].task.writes:
                self.drop(lane)
            elif writes_too:
                self.cancel(lane)

    def cancel(self, lane: str) -> None:
        """Ask the task to stop. What it still returns is delivered."""
        if lane in self._current:
            self._current[lane].control.cancel()

    def drop(self, *lanes: str) -> None:
        """Stop these tasks, and hear no more of them."""
        if self.forget(*lanes):
            self.changed.emit()

    def forget(self, *lanes: str) -> bool:
        """Drop without a signal, which is safe while widgets are being destroyed."""
        running = [lane for lane in lanes if lane in self._current]
        for lane in running:
            self._current.pop(lane).control.cancel()
        return bool(running)

    def skip(self, lane: str, group: str) -> None:
        if lane in self._current:
            self._current[lane].control.skip(group)

    def close(self) -> None:
        """Destroying a running QThread would abort the process, so wait for each."""
        self._current.clear()
        self._waiting.clear()
        for worker in self._alive:
            worker.control.cancel()
        while self._alive:
            self._alive.pop().wait()

    def _reported(self, message: tuple[Worker, object]) -> None:
        worker, news = message
        if self._current.get(worker.lane) is worker:
            if isinstance(news, Progress):
                self.progressed.emit(worker.lane, news)
            else:
                worker.task.news(news)

    def _ended(self, worker: Worker) -> None:
        if worker not in self._alive:
            return
        worker.wait()
        self._alive.remove(worker)
        if self._current.get(worker.lane) is not worker:
            return
        del self._current[worker.lane]
        error, worker.error = worker.error, None
        try:
            if error is None:
                worker.task.done(worker.value)
                return
            if worker.task.writes:
                self._failed_writes += 1
            worker.task.stopped()
            if isinstance(error, InputError):
                (worker.task.failed or (lambda each: self.refused.emit(str(each))))(error)
            elif not isinstance(error, Cancelled):
                raise error
        finally:
            self.changed.emit()
