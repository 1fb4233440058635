"""The flags that add steps, in the order in which they were typed."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from engine.cli.arguments import StepFlag
from engine.data.dataset import Dataset
from engine.data.steps.attachments import Attachment
from engine.data.steps.base import FlagContext
from engine.data.steps.catalogue import STEP_TYPES
from engine.data.steps.sequence import apply_steps
from engine.validation.edits import add_step, plan_with_steps
from engine.validation.plan import Plan

Reader = Callable[[Path], Attachment]


def files_of(flags: Sequence[StepFlag]) -> list[Path]:
    return [
        Path(value)
        for flag in flags
        for name, value in zip(STEP_TYPES[flag.name].flag_values, flag.values, strict=True)
        if name == "FILE"
    ]


def with_steps(plan: Plan, flags: Sequence[StepFlag], source: Dataset, read: Reader) -> Plan:
    """Add each flag's step after the plan's own, unless the flag is about one of those."""
    n_stored = len(plan.selection.steps)
    for flag in flags:
        step_type, steps = STEP_TYPES[flag.name], plan.selection.steps
        context = FlagContext(
            steps, partial(apply_steps, source, steps, plan.selection.kinds), read
        )
        amended = step_type.amend_stored(steps[:n_stored], flag.values, context)
        if amended is None:
            plan = add_step(plan, step_type.from_flag(flag.values, context), len(steps))
        else:
            plan = plan_with_steps(plan, (*amended, *steps[n_stored:]))
    return plan
