"""Changes to a Plan, with all else in it kept in agreement: columns, steps, sets and remedies."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce

from engine.classifiers.catalogue import CLASSIFIERS, named_columns
from engine.classifiers.entry import Choice
from engine.common import words
from engine.common.errors import InputError
from engine.data.checks.finding import Remedy
from engine.data.dataset import Kind
from engine.data.following import with_landmarks
from engine.data.names import match_label, name_key
from engine.data.selection import ColumnSet, ScoreColumn, Selection
from engine.data.steps.base import RowEffect, Step
from engine.data.steps.lineage import follow_renames
from engine.data.steps.rebuilding import Rebuilding, first_case_step
from engine.data.steps.repeat_rows import RepeatRows
from engine.data.steps.sequence import count_adding, count_reshaping
from engine.validation.plan import AUTOMATIC, Plan
from engine.validation.schemes import scheme_of, with_folds

MOST_SETS = 12
_LONGEST_NAME = 28


def with_columns_used(selection: Selection, names: Iterable[str], used: bool) -> Selection:
    """Return the selection with these columns used, or left out, whatever the checks say."""
    chosen = dict.fromkeys(name for name in names if name != selection.weights)
    selection = replace(
        selection, column_sets=_sets_with_columns_used(selection, tuple(chosen), used)
    )
    included = tuple(name for name in selection.included if name not in chosen)
    excluded = tuple(name for name in selection.excluded if name not in chosen)
    if used:
        return replace(selection, included=(*included, *chosen), excluded=excluded)
    return replace(selection, included=included, excluded=(*excluded, *chosen))


def _sets_with_columns_used(
    selection: Selection, names: tuple[str, ...], used: bool
) -> tuple[ColumnSet, ...]:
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


def with_weights(selection: Selection, name: str) -> Selection:
    """Weight the rows by this column, which stops being an input or a score, or by none."""
    if name and _same(name, selection.target):
        raise InputError(f"{words.quoted(name)} is the column to predict, so it cannot be weights.")
    return replace(
        selection,
        weights=name,
        included=tuple(each for each in selection.included if each != name),
        excluded=tuple(each for each in selection.excluded if each != name),
        scores=tuple(each for each in selection.scores if each.column != name),
        column_sets=_sets_with_columns_used(selection, (name,), False),
    )


def with_target(plan: Plan, target: str) -> Plan:
    """Predict another column. The steps stay, since they are about the table."""
    old = plan.selection
    selection = Selection(
        target,
        old.included,
        old.excluded,
        kinds=tuple(pair for pair in old.kinds if pair[0] != old.target),
        steps=old.steps,
        weights="" if _same(old.weights, target) else old.weights,
    )
    scheme = AUTOMATIC if plan.scheme.by == target or _needs_a_log(plan) else plan.scheme
    plan = replace(plan.with_positive(None), wording=replace(plan.wording, classes=(), target=""))
    return replace(plan, selection=selection, scheme=scheme, primary=None)


def _needs_a_log(plan: Plan) -> bool:
    """Return whether it asks for a single test, which only a log's cut-offs allow."""
    return plan.scheme.key == "auto" and plan.scheme.folds == 1


def apply_remedy(plan: Plan, remedy: Remedy) -> Plan:
    selection, names = plan.selection, remedy.names
    match remedy.action:
        case "include" | "exclude":
            selection = with_columns_used(selection, names, remedy.action == "include")
        case "as-category":
            selection = with_kind(selection, names, "category")
        case "as-words":
            selection = with_kind(selection, names, "text")
        case "as-date":
            selection = with_kind(selection, names, "date")
        case "as-weights":
            selection = with_weights(selection, names[0])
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
            return reduce(add_step, new, plan)
        case "grouped" | "time-ordered":
            return replace(plan, scheme=scheme_of(remedy.action, names[0] if names else None))
        case "automatic":
            return replace(plan, scheme=AUTOMATIC)
        case "folds":
            return replace(plan, scheme=with_folds(plan.scheme, remedy.number))
        case "rank-by":
            return replace(plan, ranking=names[0])
    return replace(plan, selection=selection)


def position_for(steps: Sequence[Step], step_type: type[Step]) -> int:
    """Return where a new step goes. Reshaping goes first, so that every step covers its rows."""
    if issubclass(step_type, Rebuilding):  # What the user has mended so far is its raw table.
        return len(steps)
    if step_type is RepeatRows:
        return count_reshaping(steps)
    if step_type.row_effect is RowEffect.REPLACES:
        return 0
    if step_type.row_effect is RowEffect.ADDS:
        return count_adding(steps)
    return len(steps)


def add_step(plan: Plan, step: Step, position: int | None = None) -> Plan:
    if position is None:
        position = position_for(plan.selection.steps, type(step))
    if step.row_effect is RowEffect.REPLACES:
        plan = _without_column_choices(plan)
    if step.target:
        plan = with_target(plan, step.target)
    if isinstance(step, RepeatRows):  # Its counts leave the table, so they cannot be the target.
        counts = _final_names(step.reads, plan, position)
        if any(_same(name, plan.selection.target) for name in counts):
            plan = with_target(plan, "")
    if step.has_labels:
        plan = replace(plan, use_labels=True)
    if step.renames:
        plan = _with_column_renamed(plan, position, *step.renames)
    for column in _final_names(step.alters, plan, position):
        plan = _with_classes_renamed(plan, column, dict(step.replacements))
    for column in _final_names(step.retypes, plan, position):
        kinds = tuple(pair for pair in plan.selection.kinds if not _same(pair[0], column))
        plan = replace(plan, selection=replace(plan.selection, kinds=kinds))
    steps = plan.selection.steps
    return plan_with_steps(plan, (*steps[:position], step, *steps[position:]))


def remove_step(plan: Plan, position: int) -> Plan:
    steps = plan.selection.steps
    step = steps[position]
    made = () if step.renames else _final_names(step.makes, plan, position + 1)
    if any(_same(name, plan.selection.weights) for name in made):
        plan = replace(plan, selection=with_weights(plan.selection, ""))
    plan = plan_with_steps(plan, (*steps[:position], *steps[position + 1 :]))
    if step.row_effect is RowEffect.REPLACES:
        plan = _without_column_choices(plan)
    if step.renames:
        old, new = step.renames
        plan = _with_column_renamed(plan, position, new, old)
    counts = Counter(new for _, new in step.replacements)
    reversible = {new: old for old, new in step.replacements if counts[new] == 1}
    for column in _final_names(step.alters, plan, position):
        plan = _with_classes_renamed(plan, column, reversible)
    return plan


def replace_step(plan: Plan, position: int, step: Step) -> Plan:
    old = plan.selection.steps[position]
    if step == old:
        return plan
    if isinstance(old, Rebuilding) and type(step) is type(old) and step.target == old.target:
        steps = plan.selection.steps  # The cases keep their columns, and the choices about them.
        return plan_with_steps(plan, (*steps[:position], step, *steps[position + 1 :]))
    if old.derives and step.makes:
        plan = _with_column_renamed(plan, position + 1, old.derives, step.makes[0])
    changed = add_step(remove_step(plan, position), step, position)
    weights = plan.selection.weights
    if any(_same(name, weights) for name in _final_names(step.makes, changed, position + 1)):
        changed = replace(changed, selection=with_weights(changed.selection, weights))
    return replace(changed, use_labels=plan.use_labels) if old.has_labels else changed


def plan_with_steps(plan: Plan, steps: Sequence[Step]) -> Plan:
    """Return the plan with these steps, among which follow-up starts at a history's cut-off."""
    return replace(plan, selection=replace(plan.selection, steps=with_landmarks(steps)))


def _final_names(names: Sequence[str], plan: Plan, start: int) -> list[str]:
    later = plan.selection.steps[start:]
    if first_case_step(later):  # The plan's choices are about the columns of another table.
        return []
    return [follow_renames(name, later, key=name_key)[-1] for name in names]


def _same(one: str, other: str) -> bool:
    return name_key(one) == name_key(other)


def _without_column_choices(plan: Plan) -> Plan:
    """Forget all that names a column, the target included, since the columns are other ones now."""
    selection = Selection("", steps=plan.selection.steps)
    scheme = AUTOMATIC if plan.scheme.by or _needs_a_log(plan) else plan.scheme
    return replace(plan.with_positive(None), selection=selection, scheme=scheme)


def _with_classes_renamed(plan: Plan, column: str, names: dict[str, str]) -> Plan:
    """Keep the same positive class under its new name, if the column is the target.

    A class keeps its words too, unless it is merged with another.
    """
    if not _same(column, plan.selection.target):
        return plan

    def renamed(name: str) -> str:
        old = match_label(name, names)
        return (old and names[old]) or name

    named = [(renamed(name), members) for name, members in plan.wording.classes]
    counts, sources = Counter(name for name, _ in named), Counter(names.values())
    kept = tuple(pair for pair in named if counts[pair[0]] == 1 and sources[pair[0]] < 2)
    wording = replace(plan.wording, classes=kept)
    return replace(plan, positive=plan.positive and renamed(plan.positive), wording=wording)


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
        weights=selection.weights and name(selection.weights),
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
    for choice in plan.classifiers:
        for key, names in named_columns(choice).items():
            plan = plan.with_setting(choice.key, key, "\n".join(map(name, names)))
    bands = tuple((name(column), edges) for column, edges in plan.bands)
    plan = replace(plan, references=tuple((name(each), level) for each, level in plan.references))
    plan = replace(plan, units=tuple((name(each), unit) for each, unit in plan.units))
    return replace(plan, selection=selection, scheme=scheme, thresholds=thresholds, bands=bands)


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
        if plan.selection.weights in each.columns:
            weights = words.quoted(plan.selection.weights)
            raise InputError(f"{weights} holds the weights, so it cannot be in the set {name}.")
        twin = seen.setdefault(frozenset(each.columns), name)
        if twin != name:
            raise InputError(f"The column sets {twin} and {name} have the same columns.")
    plan = replace(plan, selection=replace(plan.selection, column_sets=tuple(sets)))
    return plan if set(plan.primary or ()) <= set(plan.keys) else replace(plan, primary=None)


def simplest_choice(plan: Plan) -> Choice:
    order = list(CLASSIFIERS)
    return min(plan.fitted_choices, key=lambda each: (order.index(each.classifier), each.copy))


def with_score_comparison(plan: Plan, column: str) -> Plan:
    """Learn from the score and the other columns, and test one model against the score alone."""
    if not plan.fitted_choices:
        plan = replace(plan, classifiers=(Choice("logistic"),))
    plan = replace(plan, selection=with_columns_used(plan.selection, [column], True))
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
    changed = with_columns_used(with_columns_used(selection, apart, False), learned, True)
    # A column that stops being a score goes back to what it was, so none is marked as left out.
    excluded = tuple(name for name in selection.excluded if name not in learned)
    return replace(changed, scores=tuple(scores), excluded=excluded)
