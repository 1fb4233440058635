"""The usual steps on a target's classes."""

from collections.abc import Sequence

from engine.data.steps.formulas.conditions import Condition
from engine.data.steps.kinds import Keep, Recode


def joint_name(classes: Sequence[str]) -> str:
    return " or ".join(classes) if len(classes) <= 3 else f"{classes[0]} or {len(classes) - 1} more"


def merging(column: str, classes: Sequence[str]) -> Recode:
    return Recode(column, tuple((each, joint_name(classes)) for each in classes))


def against_rest(column: str, chosen: Sequence[str], classes: Sequence[str]) -> Recode:
    name = joint_name(chosen)
    pairs = ((each, name if each in chosen else f"Not {name}") for each in classes)
    return Recode(column, tuple((old, new) for old, new in pairs if old != new))


def dropping(column: str, classes: Sequence[str]) -> Keep:
    return Keep(Condition(column, "none-of", tuple(classes)).expression())
