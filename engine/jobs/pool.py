"""Worker processes that can be killed one by one, so a fit stops at once and a crash is small."""

import logging
import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import wait
from typing import Any, Self, TypeVar

from engine.common.errors import InputError
from engine.jobs import wire
from engine.jobs.control import Control
from engine.jobs.serve import serve

T = TypeVar("T")
SKIPPED = "Skipped at your request."
CRASHED = "Its worker process was stopped, most likely for lack of memory."
MOST_WORKERS = 60  # Windows lets a process wait on no more than 63 others.


@dataclass(frozen=True, eq=False)
class Job:
    """A call to make in a worker. When one job fails, the rest of its group is dropped."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    group: str = ""


@dataclass(frozen=True)
class Outcome:
    job: Job
    value: Any = None
    error: str | None = None
    seconds: float = 0.0


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class _Worker:
    def __init__(self, warm: Sequence[str], low_priority: bool) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, far_end = context.Pipe()
        self.process = context.Process(
            target=serve, args=(far_end, warm, low_priority), daemon=True
        )
        self.process.start()
        far_end.close()
        self.ready = False
        self.has_shared = False
        self.job: Job | None = None

    def has_died(self) -> bool:
        return self.ready and not self.process.is_alive()

    def give(self, job: Job, shared: tuple[Any, ...], control: Control) -> None:
        self.job = job
        try:
            if shared and not self.has_shared:
                wire.send(self.connection, (None, shared), control.check)
                self.has_shared = True
            wire.send(self.connection, (job.function, job.arguments), control.check)
        except OSError:
            self.process.kill()  # The next read finds it dead and reports the job.

    def forget_shared(self) -> None:
        self.has_shared = False
        try:
            wire.send(self.connection, (None, ()))
        except OSError:
            self.process.kill()

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.process.close()
        self.connection.close()


class Pool:
    """Runs one batch of jobs at a time. Workers stay warm between batches."""

    def __init__(
        self, size: int | None = None, warm: Sequence[str] = (), low_priority: bool = False
    ) -> None:
        """Workers that give way run at a lower priority, so that a window stays quick."""
        self.size = min(size or core_count(), MOST_WORKERS)
        self.low_priority = low_priority
        self._start_worker = partial(_Worker, tuple(warm), low_priority)
        self._workers: list[_Worker] = []
        self._lock = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def warm_up(self, count: int = 4) -> None:
        """Start workers now, so that they load their libraries while the user is busy."""
        with self._lock:
            self._stop(_Worker.has_died)
            while len(self._workers) < min(count, self.size):
                self._workers.append(self._start_worker())

    def close(self) -> None:
        with self._lock:
            self._stop(lambda worker: True)

    def call(
        self, function: Callable[..., T], *arguments: Any, control: Control | None = None
    ) -> T:
        """Make one call in a worker. Its failure is raised here as an InputError."""
        outcomes: list[Outcome] = []
        self.run([Job(function, arguments)], outcomes.append, control or Control())
        if outcomes[0].error is not None:
            raise InputError(outcomes[0].error)
        return outcomes[0].value

    def run(
        self,
        jobs: Iterable[Job],
        deliver: Callable[[Outcome], None],
        control: Control,
        shared: tuple[Any, ...] = (),
        most_workers: int | None = None,
    ) -> None:
        """Run jobs in order. `shared` goes to each worker once, and leads every job's arguments.

        Raises Cancelled, with the busy workers killed, as soon as `control` says so.
        """
        waiting = deque(jobs)
        limit = most_workers or self.size
        while not self._lock.acquire(timeout=0.05):
            control.check()
        try:
            self._stop(_Worker.has_died)
            while waiting or self._busy():
                control.check()
                self._drop(control.skipped, waiting, deliver)
                self._hand_out(waiting, shared, limit, control)
                for outcome in self._collect():
                    deliver(outcome)
                    if outcome.error is not None:
                        self._drop({outcome.job.group}, waiting, lambda _: None)
        except BaseException:
            self._stop(lambda worker: worker.job is not None or not worker.ready)
            raise
        finally:
            for worker in self._workers:
                if worker.has_shared:
                    worker.forget_shared()
            self._lock.release()

    def _busy(self) -> list[Job]:
        return [worker.job for worker in self._workers if worker.job]

    def _hand_out(
        self, waiting: deque[Job], shared: tuple[Any, ...], limit: int, control: Control
    ) -> None:
        while len(self._workers) < min(self.size, limit, len(waiting) + len(self._busy())):
            self._workers.append(self._start_worker())
        for worker in self._workers[:limit]:
            if waiting and worker.ready and not worker.job:
                worker.give(waiting.popleft(), shared, control)

    def _collect(self) -> list[Outcome]:
        """Wait briefly, then read from every worker that has spoken or died."""
        spoken = wait([worker.connection for worker in self._workers], timeout=0.05)
        outcomes = []
        for worker in [each for each in self._workers if each.connection in spoken]:
            job, worker.job = worker.job, None
            try:
                answer = wire.receive(worker.connection)
            except (EOFError, OSError):
                self._bury(worker)
                answer = (None, CRASHED, "", 0.0)
            worker.ready = True
            if job:
                value, error, details, seconds = answer
                if details:
                    logging.getLogger("foldwise").error(details)
                outcomes.append(Outcome(job, value, error, seconds))
        return outcomes

    def _bury(self, worker: _Worker) -> None:
        """Clear away a dead worker. One that failed by itself while loading would again."""
        worker.process.join(1)
        broken = not worker.ready and worker.process.exitcode == 1
        self._stop(lambda each: each is worker)
        if broken:
            raise InputError("Foldwise could not start a worker process. Try installing it again.")

    def _drop(
        self, groups: Iterable[str], waiting: deque[Job], deliver: Callable[[Outcome], None]
    ) -> None:
        """End every job of these groups, and report each group that had any as skipped."""
        ended = {job.group: job for job in (*waiting, *self._busy()) if job.group in groups}
        for job in [job for job in waiting if job.group in ended]:
            waiting.remove(job)
        self._stop(lambda worker: worker.job is not None and worker.job.group in ended)
        for job in ended.values():
            deliver(Outcome(job, error=SKIPPED))

    def _stop(self, chosen: Callable[[_Worker], bool]) -> None:
        for worker in [each for each in self._workers if chosen(each)]:
            self._workers.remove(worker)
            worker.stop()
