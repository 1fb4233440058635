"""Appends and joins as format 2 stored and applied them."""

from engine.common.errors import InputError
from engine.data.steps.append import AppendOutcome
from engine.data.steps.base import Step
from engine.data.steps.join import JoinOutcome
from engine.data.steps.stage import Stage, StepContext
from engine.storage.archive import Json

_NEW_FIELDS: dict[str, Json] = {"append": {}, "join": {"more_keys": []}}


def upgrade(step: Json) -> Json:
    """Return a stored step with the fields that format 3 gave it."""
    return step | _NEW_FIELDS[step["step"]]


def may_differ(step: Step, before: Stage) -> bool:
    """Tell whether the step may give other values on this table than it did in format 2."""
    try:
        outcome = step.apply(before, StepContext(is_strict=False)).outcomes[-1]
    except InputError:
        return True
    if isinstance(outcome, AppendOutcome):
        return outcome.is_reread or outcome.is_repeat
    # Where every row has its exact key, format 2 found the same row, or refused the join.
    return isinstance(outcome, JoinOutcome) and outcome.loose > 0
