"""Adding, changing and removing a Plan's steps, with all else in it kept in agreement."""

from collections.abc import Sequence
from dataclasses import replace

from engine.data.names import match_label, name_key
from engine.data.selection import Selection
from engine.data.steps.kinds import Append, Cut, Formula, Recode, Rename, Step, Transpose
from engine.validation.plan import Plan, Scheme


def place_for(steps: Sequence[Step], kind: type[Step]) -> int:
    """Where the window puts a new step. More rows go first, so that every step covers them."""
    if kind is Transpose:
        return 0
    if kind is Append:
        others = (p for p, each in enumerate(steps) if not isinstance(each, Transpose | Append))
        return next(others, len(steps))
    return len(steps)


def adding(plan: Plan, step: Step, position: int | None = None) -> Plan:
    steps = plan.selection.steps
    if position is None:
        position = place_for(steps, type(step))
    if isinstance(step, Transpose):
        plan = _afresh(plan)
    elif isinstance(step, Rename):
        plan = _following(plan, position, step.column, step.name)
    elif isinstance(step, Recode):
        plan = _with_classes_renamed(plan, step.column, dict(step.pairs))
    if isinstance(step, Cut) and not step.name:
        kinds = (pair for pair in plan.selection.kinds if not _same(pair[0], step.column))
        plan = replace(plan, selection=replace(plan.selection, kinds=tuple(kinds)))
    steps = plan.selection.steps
    return _with_steps(plan, (*steps[:position], step, *steps[position:]))


def removing(plan: Plan, position: int) -> Plan:
    steps = plan.selection.steps
    step = steps[position]
    plan = _with_steps(plan, (*steps[:position], *steps[position + 1 :]))
    if isinstance(step, Transpose):
        return _afresh(plan)
    if isinstance(step, Rename):
        return _following(plan, position, step.name, step.column)
    if isinstance(step, Recode):
        news = [new for _, new in step.pairs]
        back = {new: old for old, new in step.pairs if news.count(new) == 1}
        return _with_classes_renamed(plan, step.column, back)
    return plan


def replacing(plan: Plan, position: int, step: Step) -> Plan:
    old = plan.selection.steps[position]
    if step == old:
        return plan
    if isinstance(old, Formula | Cut) and old.makes and step.makes:
        plan = _following(plan, position + 1, old.makes[0], step.makes[0])
    return adding(removing(plan, position), step, position)


def _same(one: str, other: str) -> bool:
    return name_key(one) == name_key(other)


def _with_steps(plan: Plan, steps: Sequence[Step]) -> Plan:
    return replace(plan, selection=replace(plan.selection, steps=tuple(steps)))


def _afresh(plan: Plan) -> Plan:
    """Every column is another one now, so the target is guessed again."""
    selection = Selection("", steps=plan.selection.steps)
    scheme = Scheme() if plan.scheme.by else plan.scheme
    return replace(plan.with_positive(None), selection=selection, scheme=scheme)


def _with_classes_renamed(plan: Plan, column: str, names: dict[str, str]) -> Plan:
    """The class to detect stays the same one."""
    if not plan.positive or not _same(column, plan.selection.target):
        return plan
    old = match_label(plan.positive, names)
    return replace(plan, positive=names[old]) if old and names[old] else plan


def _following(plan: Plan, start: int, old: str, new: str) -> Plan:
    """With whatever speaks of a column, from this step on, using its new name."""
    steps = list(plan.selection.steps)
    for position in range(start, len(steps)):
        step = steps[position]
        steps[position] = step.following(old, new)
        if isinstance(step, Rename) and _same(step.column, old):
            return _with_steps(plan, steps)

    def name(each: str) -> str:
        return new if _same(each, old) else each

    chosen = plan.selection
    selection = replace(
        chosen,
        target=name(chosen.target),
        included=tuple(map(name, chosen.included)),
        excluded=tuple(map(name, chosen.excluded)),
        left_out=tuple(map(name, chosen.left_out)),
        kinds=tuple((name(column), kind) for column, kind in chosen.kinds),
        scores=tuple(replace(score, column=name(score.column)) for score in chosen.scores),
        steps=tuple(steps),
        column_sets=tuple(
            replace(each, columns=tuple(map(name, each.columns))) for each in chosen.column_sets
        ),
    )
    scores = {score.column for score in chosen.scores}
    thresholds = tuple((name(key) if key in scores else key, each) for key, each in plan.thresholds)
    scheme = replace(plan.scheme, by=plan.scheme.by and name(plan.scheme.by))
    if plan.primary:
        first, second = (name(key) if key in scores else key for key in plan.primary)
        plan = replace(plan, primary=(first, second))
    bands = tuple((name(column), edges) for column, edges in plan.bands)
    return replace(plan, selection=selection, scheme=scheme, thresholds=thresholds, bands=bands)
