"""What changed from one run's set-up to another's, in words."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from engine.classifiers.catalogue import CLASSIFIERS
from engine.common import words
from engine.common.table import INTERVALS, FieldHeading, Table, table_of
from engine.evaluation.analysis import Analysis
from engine.evaluation.comparison import adjust_p_values, compare
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.history import (
    Mismatch,
    has_same_predictions,
    is_same_classifier,
    matched_results,
    mismatch,
)
from engine.reporting.results.comparisons import difference_reading, gap_interval_text, gap_text
from engine.validation.plan import Plan
from engine.validation.run import Run, choice_name
from engine.validation.schemes import describe

_MISMATCHES: dict[Mismatch, str] = {
    "classes": "they detect different classes",
    "rows": "they have different rows",
    "y_true": "their rows have different classes",
    "folds": "they have different folds",
}


def what_changed(old: Run, new: Run) -> str:
    changes = [*_data(old, new), *_classifiers(old.plan, new.plan), *_method(old, new)]
    text = "; ".join(changes) or "nothing that affects the fitting"
    return f"{text[0].upper()}{text[1:]}."


def _added_and_removed(
    old: Iterable[str], new: Iterable[str], added: str, removed: str
) -> Iterator[str]:
    before, after = dict.fromkeys(old), dict.fromkeys(new)
    if came := [name for name in after if name not in before]:
        yield f"{added} {words.listed(came, 4)}"
    if went := [name for name in before if name not in after]:
        yield f"{removed} {words.listed(went, 4)}"


def _data(old: Run, new: Run) -> Iterator[str]:
    before, after = old.plan.selection, new.plan.selection
    if old.problem.source is not new.problem.source:
        yield "the data was read again"
    if before.target != after.target:
        yield f"predicts {words.quoted(after.target)} in place of {words.quoted(before.target)}"
    old_steps, new_steps = ([f"({step.describe()})" for step in s.steps] for s in (before, after))
    yield from _added_and_removed(old_steps, new_steps, "added the step", "removed the step")
    if len(old.problem) != len(new.problem):
        yield f"{len(new.problem):,} rows in place of {len(old.problem):,}"
    kinds = {column.name: column.kind for column in old.problem.inputs}
    inputs = (words.quoted(column.name) for column in new.problem.inputs)
    yield from _added_and_removed(map(words.quoted, kinds), inputs, "now uses", "no longer uses")
    for column in new.problem.inputs:
        if kinds.get(column.name, column.kind) != column.kind:
            yield f"reads {words.quoted(column.name)} as {column.kind}"
    sets = {each.name: set(each.columns) for each in before.column_sets}
    names = (words.quoted(each.name) for each in after.column_sets)
    yield from _added_and_removed(
        map(words.quoted, sets), names, "now compares", "no longer compares"
    )
    for each in after.column_sets:
        if each.name in sets and sets[each.name] != set(each.columns):
            yield f"changed the columns of {words.quoted(each.name)}"
    yield from _added_and_removed(
        _scores(old.plan), _scores(new.plan), "added the score", "removed the score"
    )


def _scores(plan: Plan) -> Iterator[str]:
    for score in plan.selection.scores:
        name = words.quoted(score.column)
        yield f"{name} (lower is positive)" if score.lower_is_positive else name


def _classifiers(old: Plan, new: Plan) -> Iterator[str]:
    before = {choice.key: choice for choice in old.classifiers}
    after = {choice.key: choice for choice in new.classifiers}
    came = [choice_name(c, new.classifiers) for key, c in after.items() if key not in before]
    went = [choice_name(c, old.classifiers) for key, c in before.items() if key not in after]
    yield from _added_and_removed(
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
        yield "tuning on" if new.plan.tune else "tuning off"
    if old.plan.calibrate != new.plan.calibrate:
        yield "calibration on" if new.plan.calibrate else "calibration off"


def run_name(run: Run) -> str:
    return run.label or f"Run {run.number}"


def history_table(runs: Sequence[Run]) -> Table:
    """List the runs, each described against the one before it."""
    rows = []
    for before, run in zip((None, *runs), runs, strict=False):
        analysis = Analysis(run)
        best, metric = analysis.best, analysis.metric
        score = f"{metric.name} {metric.show(best.value(metric))}"
        changed = f"Predicts {words.quoted(run.plan.selection.target)}."
        if before:
            changed = what_changed(before, run)
        rows.append((run_name(run), changed, analysis.name(best), score))
    return table_of("Runs", ["Run", "What changed", "Best", "Score"], rows)


def _label(new: Analysis, first: Evaluation, old: Analysis, second: Evaluation) -> str:
    if not is_same_classifier(first, second):
        return "The best of each"
    choice = second.result.choice
    return old.name(second) if choice and choice.column_set else new.name(first)


def side_by_side(earlier: Run, later: Run) -> Table:
    """Compare two runs, by the later one's ranking score."""
    old, new = Analysis(earlier), Analysis(later)
    metric, pairs = new.metric, matched_results(new, old)
    rows: list[list[object]] = []
    for first, second in pairs:
        before, after = second.value(metric), first.value(metric)
        rows.append([_label(new, first, old, second), before, after, after - before])
    headings: list[FieldHeading] = ["Classifier", (run_name(earlier), metric.show)]
    headings += [(run_name(later), metric.show), ("Difference", partial(gap_text, metric))]
    title = f"{metric.name}: {run_name(later)} against {run_name(earlier)}"
    changed = f"What changed: {words.mid_sentence(what_changed(earlier, later))}"
    if reason := mismatch(earlier, later):
        note = f"The runs cannot be paired, since {_MISMATCHES[reason]}, so a gap may be luck."
        return table_of(title, headings, rows, f"{changed} {note}")
    differences = [compare(first, second, metric) for first, second in pairs]
    for row, each in zip(rows, adjust_p_values(differences, None), strict=True):
        if has_same_predictions(each):
            row += [words.DASH, math.nan, "the same predictions"]
        else:
            reading = difference_reading(metric, each)
            row += [gap_interval_text(metric, each), each.p_adjusted, reading]
    headings += [INTERVALS, ("Adjusted p", words.p_value), "Reading"]
    note = "The rows and folds match, so they are paired."
    return table_of(title, headings, rows, f"{changed} {note}")
