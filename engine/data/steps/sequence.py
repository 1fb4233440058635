"""Applies a list of steps. Each stage is remembered, so an edit redoes only what follows it."""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary

from engine.common import words
from engine.common.errors import InputError
from engine.data.dataset import Dataset, Kind
from engine.data.names import name_key
from engine.data.steps.kinds import ColumnStep, ExpressionStep, Join, Rename, Step
from engine.data.steps.stage import Stage, StepContext

Kinds = tuple[tuple[str, Kind], ...]
_Key = tuple[tuple[Step, Kinds], ...]
_SPARE_STAGES = 4  # Beyond those of the present list. Stages share the columns that are unchanged.
_remembered: WeakKeyDictionary[Dataset, OrderedDict[_Key, Stage]] = WeakKeyDictionary()
_lock = threading.Lock()


class StepError(InputError):
    def __init__(self, position: int, step: Step, trouble: InputError) -> None:
        super().__init__(position, step, trouble)
        self.position = position
        self.step = step
        self.trouble = trouble

    def __str__(self) -> str:
        said = words.clipped(self.step.describe(), 120)
        return f"Step {self.position + 1} cannot be done: {said}. {self.trouble}"


def apply_steps(
    source: Dataset, steps: Sequence[Step], kinds: Iterable[tuple[str, Kind]] = ()
) -> Stage:
    """`kinds` are those that the user chose, by each column's name after the last step."""
    return stage_before(source, steps, len(steps), kinds)


def stage_before(
    source: Dataset, steps: Sequence[Step], position: int, kinds: Iterable[tuple[str, Kind]] = ()
) -> Stage:
    whole = tuple(zip(steps, kinds_seen(steps, kinds), strict=True))
    stage = Stage.of(source)
    for place, (step, seen) in enumerate(whole[:position]):
        with _lock:
            known = _remembered.setdefault(source, OrderedDict())
            found = known.get(whole[: place + 1])
        stage = found or applied(stage, step, seen, place)
        with _lock:
            known[whole[: place + 1]] = stage
            known.move_to_end(whole[: place + 1])
    with _lock:
        while position and len(known) > len(steps) + _SPARE_STAGES:
            known.popitem(last=False)
    return stage


def applied(stage: Stage, step: Step, kinds: Kinds, position: int, is_strict: bool = True) -> Stage:
    from engine.data.steps.catalogue import STEPS

    chosen = {found.name: kind for name, kind in kinds if (found := stage.dataset.find(name))}
    try:
        return STEPS[type(step)].apply(stage, step, StepContext(chosen, is_strict))
    except InputError as error:
        raise StepError(position, step, error) from None


def kinds_seen(steps: Sequence[Step], kinds: Iterable[tuple[str, Kind]]) -> list[Kinds]:
    """For each step, the chosen kinds of the columns that its formula reads.

    A choice is about a column as the steps leave it, so it does not reach back past a step that
    changes the column's values.
    """
    chosen = {name_key(name): kind for name, kind in kinds}
    seen: list[Kinds] = []
    for step in reversed(steps):
        names = step.reads if isinstance(step, ExpressionStep) else ()
        seen.append(tuple((n, chosen[name_key(n)]) for n in names if name_key(n) in chosen))
        if isinstance(step, Rename):
            kind = chosen.pop(name_key(step.name), None)
            chosen.pop(name_key(step.column), None)
            if kind:
                chosen[name_key(step.column)] = kind
        elif isinstance(step, ColumnStep) and not isinstance(step, Join) and not step.makes:
            chosen.pop(name_key(step.column), None)
    return seen[::-1]
