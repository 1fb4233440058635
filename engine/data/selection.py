"""The steps that mend a dataset, and which of its columns are then used."""

from dataclasses import dataclass

from engine.data.dataset import Kind
from engine.data.steps.kinds import Step


@dataclass(frozen=True)
class ScoreColumn:
    """A column that already scores each row, to be evaluated with no fitting."""

    column: str
    lower_is_positive: bool = False


@dataclass(frozen=True)
class Selection:
    """Columns are named as the steps leave them."""

    target: str  # Empty where it is still to be guessed.
    included: tuple[str, ...] = ()  # Used whatever the checks say.
    excluded: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()  # By the checks, and not by the user.
    kinds: tuple[tuple[str, Kind], ...] = ()
    scores: tuple[ScoreColumn, ...] = ()
    steps: tuple[Step, ...] = ()
