"""What changed from one run's set-up to another's, in words."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from engine.classifiers.catalogue import CLASSIFIERS
from engine.common import words
from engine.common.table import INTERVALS, FieldHeading, Table, span, table_of
from engine.evaluation.analysis import Analysis
from engine.evaluation.comparison import adjusted_but_primary, compare
from engine.evaluation.evaluation import Evaluation
from engine.reporting.results.added_value import gap_text, reading
from engine.validation.plan import Plan
from engine.validation.run import Run, choice_name
from engine.validation.schemes import describe

MOST_KEPT = 20
_MOST_PREDICTIONS = 25_000_000  # Numbers held by the earlier runs together, at 8 bytes each.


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


def run_name(run: Run) -> str:
    return run.label or f"Run {run.number}"


def kept_runs(earlier: Iterable[Run], current: Run) -> tuple[Run, ...]:
    """In the order tried. Where room runs out the oldest go, but never the last or a named one."""
    runs = {run.number: run for run in earlier if run.number != current.number}
    kept: list[Run] = []
    held = 0
    for run in sorted(runs.values(), key=lambda run: -run.number):
        held += sum(
            each.predictions.size for each in run.results[1:] if each.predictions is not None
        )
        if run.label or not kept or (len(kept) < MOST_KEPT and held <= _MOST_PREDICTIONS):
            kept.append(run)
    return tuple(reversed(kept))


def history_table(runs: Sequence[Run]) -> Table:
    """Each is described against the one before it."""
    rows = []
    for before, run in zip((None, *runs), runs, strict=False):
        analysis = Analysis(run)
        best, metric = (analysis.ranked or [analysis.baseline])[0], analysis.metric
        score = f"{metric.name} {metric.show(best.value(metric))}"
        changed = f"Predicts {words.quoted(run.plan.selection.target)}."
        if before:
            changed = what_changed(before, run)
        rows.append((run_name(run), changed, analysis.name(best), score))
    return table_of("Runs", ["Run", "What changed", "Best", "Score"], rows)


def why_unpaired(one: Run, other: Run) -> str:
    """Empty where the same rows were tested in the same folds."""
    first, second = one.problem, other.problem
    if first.classes != second.classes or one.plan.positive != other.plan.positive:
        return "they detect different classes"
    if len(first.dataset) != len(second.dataset) or not np.array_equal(first.rows, second.rows):
        return "they have different rows"
    if not np.array_equal(first.y_true, second.y_true):
        return "their rows have different classes"
    own, theirs = one.folds, other.folds
    pairs = [(own.rows, theirs.rows), (own.sizes, theirs.sizes)]
    is_same = all(np.array_equal(*pair) for pair in pairs)
    is_alike = own.in_time_order == theirs.in_time_order
    if own.groups is None or theirs.groups is None:
        is_alike &= own.groups is theirs.groups
    else:
        is_alike &= np.array_equal(own.groups, theirs.groups)
    return "" if is_same and is_alike else "they have different folds"


def _is_alike(first: Evaluation, second: Evaluation) -> bool:
    """A classifier of a run without column sets stands against itself on each set."""
    own, other = first.result.choice, second.result.choice
    if own and other and not (own.column_set and other.column_set):
        return (own.classifier, own.copy) == (other.classifier, other.copy)
    return first.key == second.key


def _label(new: Analysis, first: Evaluation, old: Analysis, second: Evaluation) -> str:
    choice = second.result.choice
    return old.name(second) if choice and choice.column_set else new.name(first)


def _matches(new: Analysis, old: Analysis) -> list[tuple[str, Evaluation, Evaluation]]:
    """Each classifier that both have, and the best of each where that is another pair."""
    matches = [
        (_label(new, first, old, second), first, second)
        for first in new.ranked
        for second in old.ranked
        if _is_alike(first, second)
    ]
    if new.ranked and old.ranked and not _is_alike(new.ranked[0], old.ranked[0]):
        matches.append(("The best of each", new.ranked[0], old.ranked[0]))
    return matches


def side_by_side(earlier: Run, later: Run) -> Table:
    """By the later one's ranking score."""
    old, new = Analysis(earlier), Analysis(later)
    metric = new.metric
    matches = _matches(new, old)

    def gap(value: float) -> str:
        return gap_text(metric, value)

    rows: list[list[object]] = [
        [
            name,
            second.value(metric),
            first.value(metric),
            first.value(metric) - second.value(metric),
        ]
        for name, first, second in matches
    ]
    headings: list[FieldHeading] = ["Classifier", (run_name(earlier), metric.show)]
    headings += [(run_name(later), metric.show), ("Difference", gap)]
    title = f"{metric.name}: {run_name(later)} against {run_name(earlier)}"
    changed = f"What changed: {words.mid_sentence(what_changed(earlier, later))}"
    if reason := why_unpaired(earlier, later):
        note = f"{changed} The runs cannot be paired, since {reason}, so a gap may be luck."
        return table_of(title, headings, rows, note)
    differences = [compare(first, second, metric) for _, first, second in matches]
    for row, each in zip(rows, adjusted_but_primary(differences, None), strict=True):
        is_same = np.array_equal(each.first.scored.scores(0), each.second.scored.scores(0))
        if is_same and not each.value:
            row += [words.DASH, math.nan, "the same predictions"]
        else:
            interval = span(each.interval, gap, " to ") if each.interval else words.DASH
            row += [interval, each.p_adjusted, reading(each, metric)]
    headings += [INTERVALS, ("Adjusted p", words.p_value), "Reading"]
    return table_of(
        title, headings, rows, f"{changed} The rows and folds match, so they are paired."
    )
