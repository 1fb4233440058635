"""Changes to a Plan that ask what some columns add, or whether a model improves on a score."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.entry import Choice
from engine.common import words
from engine.common.errors import InputError
from engine.data.names import name_key
from engine.data.selection import ColumnSet, ScoreColumn, Selection
from engine.validation.edits import using
from engine.validation.plan import Plan

MOST_SETS = 12
_LONGEST_NAME = 28


def with_column_sets(plan: Plan, sets: Sequence[ColumnSet]) -> Plan:
    """Use these sets. Raise InputError if they could not be told apart, or one is empty."""
    if len(sets) > MOST_SETS:
        raise InputError(f"There can be {MOST_SETS} column sets at most.")
    names = Counter(name_key(each.name) for each in sets)
    seen: dict[frozenset[str], str] = {}
    for each in sets:
        name = words.quoted(each.name)
        if not each.name.strip():
            raise InputError("Each column set needs a name.")
        if names[name_key(each.name)] > 1:
            raise InputError(f"Two column sets are called {name}. Give each its own name.")
        if not each.columns:
            raise InputError(f"The column set {name} has no columns. Choose at least one.")
        twin = seen.setdefault(frozenset(each.columns), name)
        if twin != name:
            raise InputError(f"The column sets {twin} and {name} have the same columns.")
    plan = replace(plan, selection=replace(plan.selection, column_sets=tuple(sets)))
    return plan if set(plan.primary or ()) <= set(plan.keys) else replace(plan, primary=None)


def simplest_choice(plan: Plan) -> Choice:
    order = list(CLASSIFIERS)
    return min(plan.fitted_choices, key=lambda each: (order.index(each.classifier), each.copy))


def improving_on(plan: Plan, column: str) -> Plan:
    """Learn from the score and the other columns, and test one model against the score alone."""
    if not plan.fitted_choices:
        plan = replace(plan, classifiers=(Choice("logistic"),))
    plan = replace(plan, selection=using(plan.selection, [column], True))
    model = simplest_choice(plan)
    if sets := plan.selection.column_sets:
        model = replace(model, column_set=sets[-1].name)
    return replace(plan, primary=(model.key, plan.score_key(column)))


def last_against_first(plan: Plan) -> tuple[str, str] | None:
    """Return the usual primary comparison of column sets, by the simplest classifier."""
    sets = plan.selection.column_sets
    if len(sets) < 2 or not plan.fitted_choices:
        return None
    choice = simplest_choice(plan)
    last, first = (replace(choice, column_set=each.name).key for each in (sets[-1], sets[0]))
    return last, first


def suggested_names(sets: Sequence[tuple[str, ...]]) -> list[str]:
    """Name each set by its columns where that is short, and otherwise by a number."""
    names: list[str] = []
    for place, columns in enumerate(sets, 1):
        first = set(sets[0])
        name = " + ".join(sorted(columns, key=lambda column: column not in first))
        if len(name) > _LONGEST_NAME and first < set(columns):
            name = " + ".join([names[0], *(column for column in columns if column not in first)])
        is_apt = 0 < len(name) <= _LONGEST_NAME and name not in names
        names.append(name if is_apt else f"Set {place}")
    return names


def with_scores(
    selection: Selection, scores: Sequence[ScoreColumn], learned: Sequence[str]
) -> Selection:
    """Use these existing scores. `learned` names those that classifiers learn from too."""
    apart = [score.column for score in scores if score.column not in learned]
    changed = using(using(selection, apart, False), learned, True)
    # A column that stops being a score goes back to what it was, so none is marked as left out.
    excluded = tuple(name for name in selection.excluded if name not in learned)
    return replace(changed, scores=tuple(scores), excluded=excluded)
