"""Applies a list of steps. Each stage is cached, so an edit redoes only what follows it."""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from weakref import WeakKeyDictionary

from engine.common import words
from engine.common.errors import InputError
from engine.data.dataset import Dataset, Kind
from engine.data.names import name_key
from engine.data.steps.base import Step
from engine.data.steps.lineage import follow_renames
from engine.data.steps.rebuilding import first_case_step
from engine.data.steps.stage import Stage, StepContext

Kinds = tuple[tuple[str, Kind], ...]
_Key = tuple[tuple[Step, Kinds], ...]
_SPARE_STAGES = 4  # Beyond those of the present list. Stages share the columns that are unchanged.
_caches: WeakKeyDictionary[Dataset, OrderedDict[_Key, Stage]] = WeakKeyDictionary()
_lock = threading.Lock()


class StepError(InputError):
    def __init__(self, position: int, step: Step, cause: InputError) -> None:
        super().__init__(position, step, cause)
        self.position = position
        self.step = step
        self.cause = cause

    def __str__(self) -> str:
        description = words.clipped(self.step.describe(), 120)
        return f"Step {self.position + 1} cannot be done: {description}. {self.cause}"


def apply_steps(
    source: Dataset, steps: Sequence[Step], kinds: Iterable[tuple[str, Kind]] = ()
) -> Stage:
    """Apply all the steps. `kinds` are those that the user chose, by each column's final name."""
    return stage_before(source, steps, len(steps), kinds)


def stage_before(
    source: Dataset, steps: Sequence[Step], position: int, kinds: Iterable[tuple[str, Kind]] = ()
) -> Stage:
    """Apply the steps that come before `position`."""
    pairs = tuple(zip(steps, kinds_by_step(steps, kinds), strict=True))
    stage = Stage.of(source)
    for index, (step, step_kinds) in enumerate(pairs[:position]):
        key = pairs[: index + 1]
        with _lock:
            cache = _caches.setdefault(source, OrderedDict())
            cached = cache.get(key)
        stage = cached or apply_step(stage, step, step_kinds, index)
        with _lock:
            cache[key] = stage
            cache.move_to_end(key)
    with _lock:
        while position and len(cache) > len(steps) + _SPARE_STAGES:
            cache.popitem(last=False)
    return stage


def apply_step(
    stage: Stage, step: Step, kinds: Kinds, position: int, is_strict: bool = True
) -> Stage:
    """Apply one step, or raise a StepError that names it by its position."""
    chosen = {column.name: kind for name, kind in kinds if (column := stage.dataset.find(name))}
    try:
        return step.apply(stage, StepContext(chosen, is_strict))
    except InputError as error:
        raise StepError(position, step, error) from None


def count_reshaping(steps: Sequence[Step]) -> int:
    """Return how many steps at the start of the list go to make the table of cases."""
    start = first_case_step(steps)
    return start + len(list(takewhile(lambda step: step.is_reshaping, steps[start:])))


def count_adding(steps: Sequence[Step]) -> int:
    """Return how many steps at the start of the list come before any further rows."""
    return len(list(takewhile(lambda s: s.is_reshaping and not s.rows_are_distinct, steps)))


def kinds_by_step(steps: Sequence[Step], kinds: Iterable[tuple[str, Kind]]) -> list[Kinds]:
    """Return, for each step, the kinds that the user chose for the columns that it reads."""
    chosen = {name_key(name): kind for name, kind in kinds}
    result = []
    for position, step in enumerate(steps):
        names = step.reads_in_chosen_kind if chosen else ()
        found = ((name, _chosen_kind(name, steps[position + 1 :], chosen)) for name in names)
        result.append(tuple((name, kind) for name, kind in found if kind))
    return result


def _chosen_kind(name: str, later: Sequence[Step], chosen: Mapping[str, Kind]) -> Kind | None:
    """Return the kind chosen for a column, unless a later step changes its values.

    A choice is about the column as the last step leaves it.
    """
    *names, final_name = follow_renames(name, later, key=name_key)
    for step, current_name in zip(later, names, strict=True):
        if any(name_key(altered) == name_key(current_name) for altered in step.alters):
            return None
    return chosen.get(name_key(final_name))
