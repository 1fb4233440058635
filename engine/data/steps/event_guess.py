"""First guesses for the form of follow-up, which the user sees and can change."""

import numpy as np

from engine.common.arrays import Array
from engine.data.durations import converted, unit_named_in
from engine.data.names import name_words
from engine.data.steps.statuses import Statuses

_CENSORED_WORDS = {
    *("0", "censored", "alive", "living", "lost", "withdrew", "withdrawn", "active", "ongoing"),
    *("no", "none", "free", "current"),
}
_EVENT_WORDS = {
    "relapse",
    "relapsed",
    "recurrence",
    "progression",
    "event",
    "died",
    "dead",
    "death",
}
_USUAL_LIMITS = (
    *((10, "years"), (5, "years"), (3, "years"), (2, "years"), (1, "years")),
    *((6, "months"), (90, "days"), (30, "days"), (7, "days")),
)


def likely_unit(name: str, times: Array) -> str:
    longest = np.nanmax(times, initial=0)
    return unit_named_in(name) or (
        "days" if longest > 250 else "months" if longest > 25 else "years"
    )


def likely_limit(times: Array, unit: str) -> tuple[float, str]:
    """Return the longest usual limit that a good share of the rows are followed to."""
    for limit, limit_unit in _USUAL_LIMITS:
        if np.mean(times >= converted(limit, limit_unit, unit)) >= (0.15 if limit != 10 else 0.5):
            return limit, limit_unit
    return 1, unit


def likely_statuses(statuses: Statuses) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the status that seems to mean the event, and those that seem to mean censoring."""
    names = statuses.names
    if names == ["0", "1"] and {"censor", "censored", "cnsr"} & set(name_words(statuses.name)):
        return ("0",), ("1",)
    said = {each[0]: {*name_words(each[0]), *each[1:], each[0]} for each in statuses.spellings}
    censored = [name for name in names if said[name] & _CENSORED_WORDS] or names[:1]
    others = [name for name in names if name not in censored]
    events = [name for name in others if said[name] & _EVENT_WORDS] or others
    return tuple(events[:1]), tuple(censored)
