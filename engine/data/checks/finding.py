"""What a check reports: a Finding, and its remedies."""

from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar, Literal

from engine.data.steps.base import Step

RemedyAction = Literal[
    "include", "exclude", "as-category", "as-date", "as-scores", "grouped", "time-ordered",
    "folds", "add-steps", "rank-by", "reverse-score", "as-words", "automatic", "as-weights",
]  # fmt: skip


class Severity(IntEnum):
    """How much a Finding matters. A warning means that the scores may be too good."""

    NOTE = 0
    ADVICE = 1
    WARNING = 2


@dataclass(frozen=True)
class Remedy:
    label: str
    action: RemedyAction
    names: tuple[str, ...] = ()
    number: int = 0
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Finding:
    """What a check found. Each kind is a frozen subclass, whose own fields are its figures.

    Figures are plain values: numbers, text, and tuples of those. Kinds that share a code each
    name a variant, as in `class LeakByBlanks(Finding, code="leak", variant="blanks")`.
    """

    kinds: ClassVar[dict[tuple[str, str], type["Finding"]]] = {}
    _code: ClassVar[str] = ""
    variant: ClassVar[str] = ""

    columns: tuple[str, ...] = ()
    remedies: tuple[Remedy, ...] = ()
    severity: Severity = Severity.ADVICE
    leaves_out: bool = False  # Its columns are not fitted unless the user insists.

    def __init_subclass__(cls, code: str = "", variant: str = "") -> None:
        if not code:
            return
        if (code, variant) in Finding.kinds:
            raise TypeError(f"{cls.__name__} needs a variant: another finding has the code {code}.")
        cls._code = code
        cls.variant = variant
        Finding.kinds[code, variant] = cls

    @property
    def code(self) -> str:
        return self._code

    @property
    def seen(self) -> str:
        """What was found."""
        raise NotImplementedError

    @property
    def seen_without_cells(self) -> str:
        """What was found, for a file that others will read: it quotes nothing of one person."""
        return self.seen

    @property
    def why(self) -> str:
        """Why that matters, where it is not plain."""
        return ""

    @property
    def message(self) -> str:
        return f"{self.seen} {self.why}".strip()


@dataclass(frozen=True)
class WordedFinding(Finding):
    """A finding that was stored without figures, and so keeps its stored sentences."""

    stored_code: str
    stored_seen: str
    stored_why: str

    @property
    def code(self) -> str:
        return self.stored_code

    @property
    def seen(self) -> str:
        return self.stored_seen

    @property
    def why(self) -> str:
        return self.stored_why


def add_steps(label: str, *steps: Step) -> Remedy:
    return Remedy(label, "add-steps", steps=steps)


def use_anyway(*columns: str) -> Remedy:
    return Remedy("Use it anyway" if len(columns) == 1 else "Use them anyway", "include", columns)


def leave_out(*columns: str) -> Remedy:
    return Remedy("Leave it out" if len(columns) == 1 else "Leave them out", "exclude", columns)
