"""Appends and joins as format 2 stored and applied them."""

from engine.data.steps.base import Step
from engine.data.steps.stage import Stage
from engine.storage.archive import Json

_NEW_FIELDS: dict[str, Json] = {"append": {}, "join": {"more_keys": []}}


def upgrade(step: Json) -> Json:
    """Return a stored step with the fields that format 3 gave it."""
    return step | _NEW_FIELDS[step["step"]]


def may_differ(step: Step, before: Stage) -> bool:
    """Tell whether the step may give other values on this table than it did in format 2."""
    return False
