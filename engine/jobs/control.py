"""The line between whoever waits for long work and whoever does it."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.common.errors import Cancelled


@dataclass(frozen=True)
class Progress:
    share: float
    label: str
    seconds_left: float | None = None
    group: str = ""  # The jobs now running, which `Control.skip` can drop.


class Control:
    """Carries Cancel and Skip to the work, and news back. Safe to use from any thread."""

    def __init__(self, report: Callable[[object], None] = lambda news: None) -> None:
        self.report = report
        self.cancelled = False
        self.skipped: frozenset[str] = frozenset()

    def cancel(self) -> None:
        self.cancelled = True

    def skip(self, group: str) -> None:
        self.skipped |= {group}

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled
