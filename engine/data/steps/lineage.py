"""Which columns were made from which, by each one's name after the last step."""

from collections.abc import Iterable

from engine.data.steps.kinds import Rename
from engine.data.steps.stage import StepOutcome


def parents(outcomes: Iterable[StepOutcome]) -> dict[str, tuple[str, ...]]:
    """For each column that a step added, those that it read."""
    made: dict[str, tuple[str, ...]] = {}
    for outcome in outcomes:
        step = outcome.step
        if isinstance(step, Rename):
            change = {outcome.reads[0]: step.name}
            made = {
                change.get(name, name): tuple(change.get(each, each) for each in read)
                for name, read in made.items()
            }
        else:
            made |= dict.fromkeys(step.makes, outcome.reads)
    return made


def ancestors(outcomes: Iterable[StepOutcome]) -> dict[str, set[str]]:
    """For each column that a step added, all that went into it, however indirectly."""
    found: dict[str, set[str]] = {}
    for name, read in parents(outcomes).items():
        found[name] = set(read).union(*(found.get(each, ()) for each in read))
    return found


def final_names(names: Iterable[str], later: Iterable[StepOutcome]) -> tuple[str, ...]:
    current = tuple(names)
    for outcome in later:
        if isinstance(outcome.step, Rename):
            new = outcome.step.name
            current = tuple(new if name == outcome.reads[0] else name for name in current)
    return current
