"""Appends and joins as format 2 stored and applied them."""

from engine.common.errors import InputError
from engine.data.steps.append import AppendOutcome
from engine.data.steps.attachments import table_of
from engine.data.steps.base import Step
from engine.data.steps.join import Join, JoinOutcome
from engine.data.steps.stage import Stage, StepContext
from engine.storage.archive import Json

_NEW_FIELDS: dict[str, Json] = {"append": {"is_accepted": True}, "join": {"more_keys": []}}


def upgrade(step: Json) -> Json:
    """Return a stored step with the fields that format 3 gave it."""
    return step | _NEW_FIELDS[step["step"]]


def may_differ(step: Step, before: Stage) -> bool:
    """Tell whether the step may give other values on this table than it did in format 2."""
    from engine.data.steps.matching import is_padded

    try:
        outcome = step.apply(before, StepContext(is_strict=False)).outcomes[-1]
    except InputError:
        return True
    if isinstance(outcome, AppendOutcome):
        return outcome.is_reread
    assert isinstance(outcome, JoinOutcome) and isinstance(step, Join)
    # An exact key finds the row that it did. Leading zeros were passed over more freely.
    key = table_of(step.table).column(step.key)
    return outcome.loose > 0 or (outcome.failed > 0 and is_padded(key))
