"""Which columns, rows and classes of a dataset are used."""

from dataclasses import dataclass

from engine.data.dataset import Kind


@dataclass(frozen=True)
class Filter:
    """Keeps rows with one of these values ('' for a blank), or else within these bounds."""

    column: str
    values: tuple[str, ...] | None = None
    least: float | None = None
    most: float | None = None


@dataclass(frozen=True)
class ScoreColumn:
    """A column that already scores each row, to be evaluated with no fitting."""

    column: str
    lower_is_positive: bool = False


@dataclass(frozen=True)
class Selection:
    target: str
    included: tuple[str, ...] = ()  # Used whatever the checks say.
    excluded: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()  # By the checks, and not by the user.
    kinds: tuple[tuple[str, Kind], ...] = ()
    cuts: tuple[float, ...] = ()  # Turn a number target into classes.
    merges: tuple[tuple[str, str], ...] = ()  # A class, and the name that it takes.
    dropped: tuple[str, ...] = ()  # Classes, as named before merging, whose rows are set aside.
    filters: tuple[Filter, ...] = ()
    scores: tuple[ScoreColumn, ...] = ()
