"""What changed from one run's set-up to another's, in words."""

from collections.abc import Iterable, Iterator

from engine.classifiers.catalogue import CLASSIFIERS
from engine.common import words
from engine.validation.plan import Plan
from engine.validation.run import Run, choice_name
from engine.validation.schemes import describe


def what_changed(old: Run, new: Run) -> str:
    changes = [*_data(old, new), *_classifiers(old.plan, new.plan), *_method(old, new)]
    text = "; ".join(changes) or "nothing that affects the fitting"
    return f"{text[0].upper()}{text[1:]}."


def _apart(old: Iterable[str], new: Iterable[str], added: str, removed: str) -> Iterator[str]:
    before, after = dict.fromkeys(old), dict.fromkeys(new)
    if came := [name for name in after if name not in before]:
        yield f"{added} {words.listed(came, 4)}"
    if went := [name for name in before if name not in after]:
        yield f"{removed} {words.listed(went, 4)}"


def _data(old: Run, new: Run) -> Iterator[str]:
    before, after = old.plan.selection, new.plan.selection
    if before.target != after.target:
        yield f"predicts {words.quoted(after.target)} in place of {words.quoted(before.target)}"
    steps = ([f"({step.describe()})" for step in each.steps] for each in (before, after))
    yield from _apart(next(steps), next(steps), "added the step", "removed the step")
    if len(old.problem) != len(new.problem):
        yield f"{len(new.problem):,} rows in place of {len(old.problem):,}"
    kinds = {column.name: column.kind for column in old.problem.inputs}
    inputs = (words.quoted(column.name) for column in new.problem.inputs)
    yield from _apart(map(words.quoted, kinds), inputs, "now uses", "no longer uses")
    for column in new.problem.inputs:
        if kinds.get(column.name, column.kind) != column.kind:
            yield f"reads {words.quoted(column.name)} as {column.kind}"
    sets = {each.name: set(each.columns) for each in before.column_sets}
    names = (words.quoted(each.name) for each in after.column_sets)
    yield from _apart(map(words.quoted, sets), names, "now compares", "no longer compares")
    for each in after.column_sets:
        if each.name in sets and sets[each.name] != set(each.columns):
            yield f"changed the columns of {words.quoted(each.name)}"
    yield from _apart(_scores(old.plan), _scores(new.plan), "added the score", "removed the score")


def _scores(plan: Plan) -> Iterator[str]:
    for score in plan.selection.scores:
        name = words.quoted(score.column)
        yield f"{name} (lower is positive)" if score.lower_is_positive else name


def _classifiers(old: Plan, new: Plan) -> Iterator[str]:
    before = {choice.key: choice for choice in old.classifiers}
    after = {choice.key: choice for choice in new.classifiers}
    came = [choice_name(c, new.classifiers) for key, c in after.items() if key not in before]
    went = [choice_name(c, old.classifiers) for key, c in before.items() if key not in after]
    yield from _apart(
        map(words.mid_sentence, went), map(words.mid_sentence, came), "added", "removed"
    )
    for key, choice in after.items():
        if key in before and before[key] != choice:
            entry = CLASSIFIERS[choice.classifier]
            was, now = (entry.values(dict(each.settings)) for each in (before[key], choice))
            changed = {name: value for name, value in now.items() if was[name] != value}
            yield f"{words.mid_sentence(entry.name)} now has {entry.describe(changed)}"


def _method(old: Run, new: Run) -> Iterator[str]:
    if old.scheme != new.scheme:
        yield f"{describe(new.scheme)} in place of {describe(old.scheme)}"
    if old.plan.seed != new.plan.seed:
        yield f"random seed {new.plan.seed} in place of {old.plan.seed}"
    if old.plan.tune != new.plan.tune:
        yield f"tuning {'on' if new.plan.tune else 'off'}"
    if old.plan.calibrate != new.plan.calibrate:
        yield f"calibration {'on' if new.plan.calibrate else 'off'}"
