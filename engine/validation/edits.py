"""Changes to a Plan, with all else in it kept in agreement: columns, steps, sets and remedies."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

from engine.data.checks.finding import Remedy
from engine.data.dataset import Kind
from engine.data.selection import ColumnSet, ScoreColumn, Selection
from engine.validation.plan import Plan
from engine.validation.schemes import scheme_of, with_folds
from engine.validation.step_edits import adding


def using(selection: Selection, names: Iterable[str], used: bool) -> Selection:
    """Return the selection with these columns used, or left out, whatever the checks say."""
    chosen = dict.fromkeys(names)
    selection = replace(selection, column_sets=_sets_using(selection, tuple(chosen), used))
    included = tuple(name for name in selection.included if name not in chosen)
    excluded = tuple(name for name in selection.excluded if name not in chosen)
    if used:
        return replace(selection, included=(*included, *chosen), excluded=excluded)
    return replace(selection, included=included, excluded=(*excluded, *chosen))


def _sets_using(selection: Selection, names: tuple[str, ...], used: bool) -> tuple[ColumnSet, ...]:
    """Add the columns to the last set if they come into use, or else take them out of all sets."""
    sets = selection.column_sets
    if used and sets:
        new = (name for name in names if name not in selection.set_columns)
        return (*sets[:-1], replace(sets[-1], columns=(*sets[-1].columns, *new)))
    gone = set(names)
    left = (ColumnSet(s.name, tuple(n for n in s.columns if n not in gone)) for s in sets)
    return tuple(each for each in left if each.columns)


def with_kind(selection: Selection, names: Iterable[str], kind: Kind) -> Selection:
    kinds = dict(selection.kinds) | dict.fromkeys(names, kind)
    return replace(selection, kinds=tuple(kinds.items()))


def with_target(plan: Plan, target: str) -> Plan:
    """Predict another column. The steps stay, since they are about the table."""
    old = plan.selection
    selection = Selection(
        target,
        old.included,
        old.excluded,
        kinds=tuple(pair for pair in old.kinds if pair[0] != old.target),
        steps=old.steps,
    )
    scheme = scheme_of("k-fold") if plan.scheme.by == target else plan.scheme
    return replace(plan.with_positive(None), selection=selection, scheme=scheme, primary=None)


def remedied(plan: Plan, remedy: Remedy) -> Plan:
    selection, names = plan.selection, remedy.names
    match remedy.action:
        case "include" | "exclude":
            selection = using(selection, names, remedy.action == "include")
        case "as-category":
            selection = with_kind(selection, names, "category")
        case "as-words":
            selection = with_kind(selection, names, "text")
        case "as-date":
            selection = with_kind(selection, names, "date")
        case "as-scores":
            selection = replace(selection, scores=(*selection.scores, *map(ScoreColumn, names)))
        case "reverse-score":
            scores = list(selection.scores)
            for index, score in enumerate(scores):
                if score.column in names:
                    scores[index] = replace(score, lower_is_positive=not score.lower_is_positive)
            selection = replace(selection, scores=tuple(scores))
            for name in names:
                plan = plan.with_threshold(name, None)
        case "add-steps":
            new = [step for step in remedy.steps if step not in selection.steps]
            return reduce(adding, new, plan)
        case "grouped" | "time-ordered":
            return replace(plan, scheme=scheme_of(remedy.action, names[0] if names else None))
        case "folds":
            return replace(plan, scheme=with_folds(plan.scheme, remedy.number))
        case "rank-by":
            return replace(plan, ranking=names[0])
    return replace(plan, selection=selection)
