"""Columns that give the target away, by their values or by how they were made."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from engine.common import words
from engine.common.arrays import Array, draw_rows
from engine.data.checks.context import CheckContext, blocks
from engine.data.checks.finding import Finding, Severity, leave_out, use_anyway
from engine.data.dataset import Column
from engine.data.dependence.copies import find_copies
from engine.data.dependence.subjects import find_subjects
from engine.data.following import columns_read
from engine.data.problem import Problem
from engine.data.steps.base import OnNewData
from engine.data.steps.lineage import ancestors
from engine.jobs.control import Control
from engine.stats.sample import Sample

# A column's balanced accuracy on its own.
LEFT_OUT_FROM = 0.995
NAMED_FROM = 0.97
_SUSPECT_FROM = 0.9
_ROWS_PER_CLASS = 3000
_FEWEST_PER_CLASS = 8
_AFTERWARDS = "If it is only known after the outcome, new cases will not have it."
_N_FOLDS = 10
_N_BINS = 32
_MOST_NAMED = 8
Suspect = tuple[Column, float, bool]  # With its balanced accuracy, and whether its blanks give it.


@dataclass(frozen=True)
class Leak(Finding, code="leak"):
    target: str
    balanced_accuracy: float
    by_blanks: bool
    is_unused: bool

    @property
    def seen(self) -> str:
        how = ", just by being blank or not" if self.by_blanks else ""
        outcome = ", so it is left out" if self.is_unused else ""
        return (
            f"{words.named(self.columns)} nearly gives {words.quoted(self.target)} away{how}: "
            f"a possible leak{outcome}."
        )

    @property
    def why(self) -> str:
        score = words.percent(self.balanced_accuracy)
        return f"Alone it reaches {score} balanced accuracy. {_AFTERWARDS}"


@dataclass(frozen=True)
class LeakByBlanks(Finding, code="leak", variant="blanks"):
    is_blank: bool
    class_name: str
    rows: int
    other_rows: int = 0

    @property
    def seen(self) -> str:
        state = "blank" if self.is_blank else "filled in"
        how, rows = "only ever", f"{self.rows:,}"
        if self.other_rows:
            how, rows = "mostly", f"{self.rows:,} of {self.rows + self.other_rows:,} such"
        return (
            f"{words.named(self.columns)} is {how} {state} for "
            f"{words.quoted(self.class_name)} ({rows} rows): a possible leak."
        )

    @property
    def why(self) -> str:
        return _AFTERWARDS


def find_leaks(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    classes = _testable_classes(problem)
    if len(classes) < 2:
        return
    shuffle = np.random.default_rng(0).permutation
    members = [np.flatnonzero(problem.y_true == code) for code in classes]
    most = max(100, 2 * _ROWS_PER_CLASS // len(classes))
    members = [shuffle(each[draw_rows(len(each), most)]) for each in members]
    entries = np.concatenate(members)
    rows = problem.rows[entries]
    y_true = np.repeat(np.arange(len(classes)), [len(each) for each in members])
    sample = Sample(y_true, len(classes))
    scores = {score.column for score in problem.selection.scores}
    inputs = {column.name for column in problem.inputs} - scores - context.named
    columns = [c for c in problem.columns if c.name in inputs or _is_unfitted_text(c, context)]
    suspects = []
    for column in _candidates(columns, rows, y_true):
        if result := _leak_probe(column, rows, sample, problem.counts[classes]):
            suspects.append((column, *result))
    if suspects:
        kin, subject_column = _kin(context, [column for column, _, _ in suspects])
        if kin is not None:
            grouped, sizes = replace(sample, groups=kin[entries]), problem.counts[classes]
            suspects = list(_judged_by_group(suspects, subject_column, rows, grouped, sizes))
    certain = {column.name for column, score, _ in suspects if score >= LEFT_OUT_FROM}
    others_remain = bool(inputs - certain)
    for rank, (column, score, by_blank) in enumerate(sorted(suspects, key=lambda each: -each[1])):
        leaves_out = column.name in certain and others_remain and not context.insisted(column.name)
        if leaves_out or rank < _MOST_NAMED:
            yield _finding(column, problem, score, by_blank, leaves_out)
    others = inputs - {column.name for column, _, _ in suspects}
    lesser = (_leak_by_blanks(each, problem) for each in problem.inputs if each.name in others)
    yield from islice(filter(None, lesser), _MOST_NAMED)


def _kin(context: CheckContext, suspects: list[Column]) -> tuple[Array | None, Column | None]:
    """Return the groups of rows that belong together, and any column found to tell them."""
    if context.groups is not None:
        return context.groups, None
    problem = context.problem
    subjects = find_subjects(problem)
    if subjects and subjects.matter:
        return subjects.members, subjects.column
    copies = find_copies(problem, Control())
    return (copies.members if copies else None), None


def _judged_by_group(
    suspects: list[Suspect],
    subject_column: Column | None,
    rows: Array,
    sample: Sample,
    sizes: Array,
) -> Iterator[Suspect]:
    """Clear the columns that only tell who a row is, as an age does in a table of visits."""
    for column, score, by_blank in suspects:
        # The subjects' own names stay a leak. So does all else where a class has a group or two,
        # since nothing then tells a leak from a group's trait.
        if (column is subject_column and column.is_coded) or sample.units_per_class.min() < 3:
            yield column, score, by_blank
        elif by_group := _leak_probe(column, rows, sample, sizes):
            yield column, *by_group


def _testable_classes(problem: Problem) -> Array:
    """Return the classes with so many rows that no column singles them out by chance."""
    rows = min(len(problem), _ROWS_PER_CLASS)
    for fewest in range(_FEWEST_PER_CLASS, 1, -1):
        classes = np.flatnonzero(problem.counts >= fewest)
        if len(classes) > 1:
            chance = rows * len(problem.inputs) / math.comb(rows, fewest)
            return classes if fewest == _FEWEST_PER_CLASS or chance < 0.002 else classes[:0]
    return classes


def _leak_by_blanks(column: Column, problem: Problem) -> Finding | None:
    """Find a column that is filled in, or blank, almost only for one class: a cause of death."""
    blank = column.blank[problem.rows]
    if not blank.any():
        return None
    by_state = problem.sample.counts_by(blank.astype(int), 2)
    for is_blank, counts in zip((False, True), by_state, strict=True):
        code, total = int(counts.argmax()), int(counts.sum())
        inside = counts[code] / problem.counts[code]
        outside = (total - counts[code]) / (len(problem) - problem.counts[code])
        is_lopsided = inside >= 0.05 and inside >= 20 * outside
        is_lopsided = is_lopsided or (inside >= 0.3 and inside >= 6 * outside)
        if is_lopsided and _beyond_chance(counts[code], total, problem.sample.class_shares[code]):
            return LeakByBlanks(
                is_blank,
                problem.classes[code],
                int(counts[code]),
                total - int(counts[code]),
                columns=(column.name,),
                remedies=(leave_out(column.name),),
                severity=Severity.WARNING,
            )
    return None


def _beyond_chance(count: int, total: int, share: float) -> bool:
    from scipy.special import bdtrc

    return bool(bdtrc(count - 1, total, share) < 1e-7)


def _is_unfitted_text(column: Column, context: CheckContext) -> bool:
    return column.kind == "text" and column.name not in context.problem.selection.excluded


def _finding(
    column: Column, problem: Problem, score: float, blank: bool, leaves_out: bool
) -> Finding:
    name, unused = column.name, leaves_out or column not in problem.inputs
    return Leak(
        problem.selection.target,
        float(score),
        blank,
        unused,
        columns=(name,),
        remedies=(use_anyway(name) if unused else leave_out(name),),
        severity=Severity.ADVICE if unused else Severity.WARNING,
        leaves_out=leaves_out,
    )


def _leak_probe(
    column: Column, rows: Array, sample: Sample, sizes: Array
) -> tuple[float, bool] | None:
    """Return a suspect column's balanced accuracy alone, and whether its blanks give that."""
    values = column.floats(rows)
    blank = np.isnan(values)
    by_blank = _by_lookup(blank.astype(int), sample).mean() if blank.any() else 0.0
    by_value, agreement = 0.0, 0.0
    could_tell = column.is_coded or _seldom_changes(values[None], sample.y_true)[0]
    if could_tell and column.kind != "text":
        codes = np.unique(values, return_inverse=True)[1]
        recalls = [_by_lookup(codes, sample), _by_lookup(codes, sample, sizes)]
        if not column.is_coded:
            bins = np.where(blank, _N_BINS, codes * _N_BINS // (codes.max() + 1))
            recalls += [_by_lookup(bins, sample), _by_neighbour(values, sample)]
        by_value = max(recall.mean() for recall in recalls)
        agreement = max(np.average(recall, weights=sizes) for recall in recalls)
    if by_blank >= _SUSPECT_FROM:
        return max(by_blank, by_value), True
    # High plain agreement counts too, unless one class is so large that it comes for free.
    is_balanced = sizes.max() < 0.9 * sizes.sum()
    agrees = is_balanced and agreement >= NAMED_FROM and by_value >= _SUSPECT_FROM
    return (by_value, False) if by_value >= NAMED_FROM or agrees else None


def _candidates(columns: list[Column], rows: Array, y_true: Array) -> Iterator[Column]:
    """Yield the columns that a quick look does not clear, which saves time on wide tables."""
    for some, values in blocks(columns, rows):
        is_candidate = np.isnan(values).any(axis=1) | _seldom_changes(values, y_true)
        yield from (c for c, keep in zip(some, is_candidate, strict=True) if keep or c.is_coded)


def _seldom_changes(values: Array, y_true: Array) -> Array:
    """Return whether the class seldom changes along each row of `values`, once it is sorted."""
    along = y_true[np.argsort(values, axis=1, kind="stable")]
    return np.count_nonzero(np.diff(along), axis=1) < 0.1 * len(y_true) + y_true.max() + 2


def _by_lookup(codes: Array, sample: Sample, weights: Array | int = 1) -> Array:
    """Return each class's recall if a row gets the class of other units' rows with its value."""
    y_true = sample.y_true
    counts = sample.counts_by(codes, codes.max() + 1)[codes]
    own = np.unique(codes * sample.n_units + sample.unit_ids, return_inverse=True)[1]
    counts -= sample.counts_by(own, own.max() + 1)[own]
    predicted = (counts * weights / sample.class_counts).argmax(axis=1)
    return sample.mean_by(y_true, (predicted == y_true) & counts.any(axis=1))


def _by_neighbour(values: Array, sample: Sample) -> Array:
    """Return each class's recall if a row gets the class of the nearest value in other folds."""
    y_true = sample.y_true
    values = np.where(np.isnan(values), 1e200, values)
    fold, is_correct = sample.unit_ids % _N_FOLDS, np.zeros(len(y_true), bool)
    order = np.argsort(values)
    for is_test in (fold == index for index in range(_N_FOLDS)):
        train = order[~is_test[order]]
        nearest = np.searchsorted((values[train][1:] + values[train][:-1]) / 2, values[is_test])
        is_correct[is_test] = y_true[train][nearest] == y_true[is_test]
    return sample.mean_by(y_true, is_correct)


@dataclass(frozen=True)
class MadeFromTarget(Finding, code="leak", variant="made-from-target"):
    target: str

    @property
    def seen(self) -> str:
        outcome = ", so it is left out" if self.leaves_out else ""
        return (
            f"{words.named(self.columns)} is worked out from {words.quoted(self.target)}, the "
            f"column to predict: a leak{outcome}."
        )

    @property
    def why(self) -> str:
        return "New cases have no known class, so it could not be worked out for them."


@dataclass(frozen=True)
class BehindTarget(Finding, code="leak", variant="behind-target"):
    target: str

    @property
    def seen(self) -> str:
        outcome = ", so it is left out" if self.leaves_out else ""
        return (
            f"{words.named(self.columns)} holds what {words.quoted(self.target)} is worked out "
            f"from: a possible leak{outcome}."
        )

    @property
    def why(self) -> str:
        return "A classifier would only rediscover the step that made the classes."


def find_derived_leaks(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    target, made_from = problem.selection.target, ancestors(problem.outcomes)
    # A class that is looked up by a key is no more worked out from it than the other columns are.
    computed = [each for each in problem.outcomes if each.step.on_new_data is not OnNewData.LOOK_UP]
    worked_from = ancestors(computed)
    behind = worked_from.get(target, set())
    # Of several columns behind a target, such as a weight before and after, some may be fair.
    has_one_source = len(behind - set(worked_from)) == 1
    behind = behind.difference(columns_read(problem.outcomes, target)[2:])  # Known from the start.
    scores = {score.column for score in problem.selection.scores}
    for name in dict.fromkeys([*(column.name for column in problem.inputs), *sorted(scores)]):
        sources = made_from.get(name, set())
        if target not in sources and behind.isdisjoint({name, *sources}):
            continue
        kind = MadeFromTarget if target in sources else BehindTarget
        is_certain = target in sources or has_one_source
        if is_certain and not context.insisted(name) and name not in scores:
            yield kind(target, columns=(name,), remedies=(use_anyway(name),), leaves_out=True)
        else:
            remedies = (leave_out(name),)
            yield kind(target, columns=(name,), remedies=remedies, severity=Severity.WARNING)


@dataclass(frozen=True)
class PartsOfTarget(Finding, code="leak", variant="choices"):
    target: str

    @property
    def seen(self) -> str:
        return f"The columns made from the choices in {words.quoted(self.target)} are left out."

    @property
    def why(self) -> str:
        return "Together they are the answer."


def find_parts_of_target(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    target = problem.dataset.column(problem.selection.target)
    if target.notation.choices and not target.notation.choice:
        made = (each for each in problem.inputs if each.notation.choices == target.notation.choices)
        if names := tuple(each.name for each in made if each.notation.choice):
            yield PartsOfTarget(target.name, columns=names, leaves_out=True)
