"""The flags that add steps, in the order in which they were typed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from engine.cli.arguments import StepFlag
from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.names import name_key, tidy
from engine.data.steps import kinds
from engine.data.steps.attachments import joining, table_of
from engine.data.steps.sequence import apply_steps
from engine.data.target import parse_cuts
from engine.validation.plan import Plan
from engine.validation.step_edits import adding

Reader = Callable[[Path], kinds.Attachment]


def files_of(flags: Sequence[StepFlag]) -> list[Path]:
    return [Path(flag.values[0]) for flag in flags if flag.name in ("append", "join")]


def with_steps(plan: Plan, flags: Sequence[StepFlag], source: Dataset, read: Reader) -> Plan:
    """They follow the plan's own. A join by the same key as one of those gives it a new table."""
    stored = len(plan.selection.steps)
    for flag in flags:
        steps = plan.selection.steps
        place = _join_by(flag.values[1], steps[:stored]) if flag.name == "join" else None
        if place is not None:
            plan = _with_table(plan, place, read(Path(flag.values[0])))
        elif flag.name != "transpose" or kinds.Transpose() not in steps[:stored]:
            plan = adding(plan, _step(flag, plan, source, read), len(steps))
    return plan


def _step(flag: StepFlag, plan: Plan, source: Dataset, read: Reader) -> kinds.Step:
    match flag.name, flag.values:
        case "rename", (old, new):
            return kinds.Rename(old, tidy(new))
        case "blank", (column, value):
            return kinds.Blank(column, (tidy(value),))
        case "recode", (column, old, new):
            return kinds.Recode(column, ((tidy(old), tidy(new)),))
        case "cut", (column, edges):
            return kinds.Cut(column, parse_cuts(edges))
        case "formula", (name, expression):
            return kinds.Formula(expression, name=tidy(name))
        case "where", (expression,):
            return kinds.Keep(expression)
        case "append", (file,):
            return kinds.Append(read(Path(file)))
        case "join", (file, key):
            stage = apply_steps(source, plan.selection.steps, plan.selection.kinds)
            return _join(stage.dataset, stage.column(key).name, read(Path(file)), plan)
    return kinds.Transpose()


def _join(dataset: Dataset, column: str, table: kinds.Attachment, plan: Plan) -> kinds.Join:
    """The other file may still have the name that the key had before it was renamed."""
    other = table_of(table)
    key = column
    for step in reversed(plan.selection.steps):
        if isinstance(step, kinds.Rename) and step.name == key and not other.find(key):
            key = step.column
    return joining(dataset, column, table, key if other.find(key) else column)


def _join_by(key: str, steps: Sequence[kinds.Step]) -> int | None:
    places = [
        place
        for place, step in enumerate(steps)
        if isinstance(step, kinds.Join) and name_key(key) in map(name_key, (step.column, step.key))
    ]
    if len(places) > 1:
        raise InputError("The plan has several joins by this key. Change them in the window.")
    return places[0] if places else None


def _with_table(plan: Plan, place: int, table: kinds.Attachment) -> Plan:
    steps = list(plan.selection.steps)
    join = steps[place]
    assert isinstance(join, kinds.Join)
    steps[place] = replace(join, table=table)
    return replace(plan, selection=replace(plan.selection, steps=tuple(steps)))
