"""What a check reports, and what it may look at."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from engine.common.arrays import Array
from engine.data.problem import Problem

Action = Literal[
    "include", "exclude", "as-category", "as-scores", "grouped", "time-ordered", "folds",
    "drop-classes", "merge-classes", "rank-by",
]  # fmt: skip


class Weight(IntEnum):
    """How much a Finding matters. A warning means that the scores may be too good."""

    NOTE = 0
    ADVICE = 1
    WARNING = 2


@dataclass(frozen=True)
class Remedy:
    label: str
    action: Action
    names: tuple[str, ...] = ()
    number: int = 0


@dataclass(frozen=True)
class Finding:
    code: str
    seen: str
    why: str = ""
    columns: tuple[str, ...] = ()
    remedies: tuple[Remedy, ...] = ()
    weight: Weight = Weight.ADVICE
    leaves_out: bool = False  # Its columns are not fitted unless the user insists.

    @property
    def message(self) -> str:
        return f"{self.seen} {self.why}".strip()


@dataclass(frozen=True)
class Scene:
    """The problem, less what earlier checks left out, and how its rows will be divided."""

    problem: Problem
    folds: int = 10
    groups: Array | None = None
    time_ordered: bool = False

    def insisted(self, column: str) -> bool:
        return column in self.problem.selection.included


def use_anyway(*columns: str) -> Remedy:
    return Remedy("Use it anyway" if len(columns) == 1 else "Use them anyway", "include", columns)


def leave_out(*columns: str) -> Remedy:
    return Remedy("Leave it out" if len(columns) == 1 else "Leave them out", "exclude", columns)
