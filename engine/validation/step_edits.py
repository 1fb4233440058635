"""Adding, changing and removing a Plan's steps, with all else in it kept in agreement."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from engine.data.names import match_label, name_key
from engine.data.selection import Selection
from engine.data.steps.base import RowEffect, Step
from engine.data.steps.sequence import count_reshaping
from engine.validation.plan import Plan, Scheme


def position_for(steps: Sequence[Step], step_type: type[Step]) -> int:
    """Return where a new step goes. Reshaping goes first, so that every step covers its rows."""
    if step_type.row_effect is RowEffect.REPLACES:
        return 0
    if step_type.row_effect is RowEffect.ADDS:
        return count_reshaping(steps)
    return len(steps)


def adding(plan: Plan, step: Step, position: int | None = None) -> Plan:
    if position is None:
        position = position_for(plan.selection.steps, type(step))
    if step.row_effect is RowEffect.REPLACES:
        plan = _without_column_choices(plan)
    if step.renames:
        plan = _with_column_renamed(plan, position, *step.renames)
    for column in step.alters:
        plan = _with_classes_renamed(plan, column, dict(step.replacements))
    for column in step.retypes:
        kinds = tuple(pair for pair in plan.selection.kinds if not _same(pair[0], column))
        plan = replace(plan, selection=replace(plan.selection, kinds=kinds))
    steps = plan.selection.steps
    return plan_with_steps(plan, (*steps[:position], step, *steps[position:]))


def remove_step(plan: Plan, position: int) -> Plan:
    steps = plan.selection.steps
    step = steps[position]
    plan = plan_with_steps(plan, (*steps[:position], *steps[position + 1 :]))
    if step.row_effect is RowEffect.REPLACES:
        plan = _without_column_choices(plan)
    if step.renames:
        old, new = step.renames
        plan = _with_column_renamed(plan, position, new, old)
    counts = Counter(new for _, new in step.replacements)
    reversible = {new: old for old, new in step.replacements if counts[new] == 1}
    for column in step.alters:
        plan = _with_classes_renamed(plan, column, reversible)
    return plan


def replace_step(plan: Plan, position: int, step: Step) -> Plan:
    old = plan.selection.steps[position]
    if step == old:
        return plan
    if old.derives and step.makes:
        plan = _with_column_renamed(plan, position + 1, old.derives, step.makes[0])
    return adding(remove_step(plan, position), step, position)


def plan_with_steps(plan: Plan, steps: Sequence[Step]) -> Plan:
    """Return the plan with these steps, and nothing else changed."""
    return replace(plan, selection=replace(plan.selection, steps=tuple(steps)))


def _same(one: str, other: str) -> bool:
    return name_key(one) == name_key(other)


def _without_column_choices(plan: Plan) -> Plan:
    """Forget all that names a column, the target included, since the columns are other ones now."""
    selection = Selection("", steps=plan.selection.steps)
    scheme = Scheme() if plan.scheme.by else plan.scheme
    return replace(plan.with_positive(None), selection=selection, scheme=scheme)


def _with_classes_renamed(plan: Plan, column: str, names: dict[str, str]) -> Plan:
    """Keep the same positive class under its new name, if the column is the target."""
    if not plan.positive or not _same(column, plan.selection.target):
        return plan
    old = match_label(plan.positive, names)
    return replace(plan, positive=names[old]) if old and names[old] else plan


def _with_column_renamed(plan: Plan, start: int, old: str, new: str) -> Plan:
    """Use a column's new name in whatever speaks of it, from step `start` on."""
    steps = list(plan.selection.steps)
    for position in range(start, len(steps)):
        step = steps[position]
        steps[position] = step.with_column_renamed(old, new)
        if step.renames and _same(step.renames[0], old):  # From there on it has a third name.
            return plan_with_steps(plan, steps)

    def name(each: str) -> str:
        return new if _same(each, old) else each

    selection = plan.selection
    selection = replace(
        selection,
        target=name(selection.target),
        included=tuple(map(name, selection.included)),
        excluded=tuple(map(name, selection.excluded)),
        left_out=tuple(map(name, selection.left_out)),
        kinds=tuple((name(column), kind) for column, kind in selection.kinds),
        scores=tuple(replace(score, column=name(score.column)) for score in selection.scores),
        steps=tuple(steps),
        column_sets=tuple(
            replace(each, columns=tuple(map(name, each.columns))) for each in selection.column_sets
        ),
    )
    scores = {score.column for score in selection.scores}
    thresholds = tuple((name(key) if key in scores else key, each) for key, each in plan.thresholds)
    scheme = replace(plan.scheme, by=plan.scheme.by and name(plan.scheme.by))
    if plan.primary:
        first, second = (name(key) if key in scores else key for key in plan.primary)
        plan = replace(plan, primary=(first, second))
    bands = tuple((name(column), edges) for column, edges in plan.bands)
    return replace(plan, selection=selection, scheme=scheme, thresholds=thresholds, bands=bands)
