"""Rows that repeat a subject, or each other."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.common import words
from engine.common.arrays import Array, draw_rows
from engine.data import groups
from engine.data.checks.context import CheckContext
from engine.data.checks.finding import Finding, Remedy, Severity
from engine.data.checks.identifiers import is_identifier, is_named_as_id, is_whole
from engine.data.dataset import Column
from engine.data.problem import Problem


def _kept_together(context: CheckContext, members: Array) -> bool:
    if context.groups is None:
        return False
    some_row = np.zeros(members.max() + 1, int)
    some_row[members] = np.arange(len(members))
    return bool((context.groups == context.groups[some_row[members]]).mean() > 0.99)


def _one_class_each(column: Column, problem: Problem) -> bool:
    """Recognise subjects whatever the column's name: many small groups, each of one class."""
    if column.kind == "date" or not is_whole(column, problem):
        return False
    members = groups.by_value(column, problem.rows)
    count = int(members.max()) + 1
    if not 8 <= count <= len(problem) / 2:
        return False
    classes = problem.sample.counts_by(members, count)
    strays = len(problem) - classes.max(axis=1).sum()
    if strays > 0.03 * (len(problem) - problem.counts.max()):
        return False
    in_blocks = np.count_nonzero(np.diff(members)) < count
    # Where the class changes only once or twice along the values, it is a measure that leaks.
    scattered = np.count_nonzero(np.diff(classes.argmax(axis=1))) >= 8
    return bool(in_blocks or (count >= 20 and scattered))


def _subjects(column: Column, problem: Problem) -> tuple[Array, bool] | None:
    """Return each row's subject, if this column tells it, and whether by its cells' prefixes."""
    if not is_identifier(column, problem):
        found = _one_class_each(column, problem)
        return (groups.by_value(column, problem.rows), False) if found else None
    members = groups.by_value(column, problem.rows)
    share = groups.repeated_share(members)
    if share < groups.HARDLY_REPEATED:
        prefixes = groups.by_prefix(column, problem.rows)
        return None if prefixes is None else (prefixes, True)
    # Free text repeats a little by chance.
    return (members, False) if share >= 0.4 or is_named_as_id(column.name) else None


@dataclass(frozen=True)
class RepeatedSubjects(Finding, code="repeated-subjects"):
    rows: int
    subjects: int
    by_prefix: bool
    is_named_as_id: bool

    @property
    def seen(self) -> str:
        where = words.named(self.columns)
        if self.by_prefix:
            where = f"The start of {where}"
        what = "subjects" if self.is_named_as_id else "subjects or groups"
        return f"{where} repeats: {self.rows:,} rows come from {self.subjects:,} {what}."

    @property
    def why(self) -> str:
        return "One seen in training is easy to recognise in testing, which flatters the scores."


def find_repeated_subjects(context: CheckContext) -> Iterator[Finding]:
    """Report only the likeliest column, since several would be the same warning again."""
    problem = context.problem
    candidates = []
    for column in problem.columns:
        if context.outlines[column].blanks > 0.2 * len(problem):
            continue
        if subjects := _subjects(column, problem):
            rank = is_named_as_id(column.name), groups.repeated_share(subjects[0])
            candidates.append((*rank, column, *subjects))
    if not candidates:
        return
    named, share, column, members, prefixed = max(candidates, key=lambda each: each[:2])
    if not _kept_together(context, members):
        yield RepeatedSubjects(
            len(problem),
            int(members.max()) + 1,
            prefixed,
            named,
            columns=(column.name,),
            remedies=(Remedy("Use grouped folds", "grouped", (column.name,)),),
            severity=Severity.WARNING if share >= 0.3 else Severity.ADVICE,
        )


def _repeat_by_nature(problem: Problem) -> bool:
    """Return whether rows would repeat even with each column shuffled, as few values must."""
    shuffle, columns = np.random.default_rng(0).permutation, groups.compared_columns(problem)
    rows = problem.rows[draw_rows(len(problem), 200_000)]
    apart = groups.same_rows((c.floats(shuffle(rows)) for c in columns), len(rows)).max() + 1
    together = groups.by_copies(columns, rows).max() + 1
    return bool(
        together > 0.75 * apart and len(rows) - apart + 1 > 0.5 * (len(rows) - together + 1)
    )


@dataclass(frozen=True)
class Duplicates(Finding, code="duplicates"):
    copies: int
    share: float
    dates_aside: bool
    across_groups: bool

    @property
    def seen(self) -> str:
        where = "the columns used, dates aside" if self.dates_aside else "the columns used"
        share = words.percent(self.share, 0)
        return f"{self.copies:,} rows ({share}) are copies of another row in {where}."

    @property
    def why(self) -> str:
        if self.across_groups:
            return "Those in different groups are taken as separate cases that happen to agree."
        return (
            "Unless they are separate cases that happen to agree, testing on a copy of a training "
            "row flatters the scores."
        )


def find_duplicates(context: CheckContext) -> Iterator[Finding]:
    problem, columns = context.problem, groups.compared_columns(context.problem)
    if not columns:
        return
    members = groups.by_copies(columns, problem.rows)
    extra = len(problem) - int(members.max()) - 1
    share = extra / len(problem)
    if extra < 2 or share < 0.02 or _kept_together(context, members) or _repeat_by_nature(problem):
        return
    dates_aside = len(columns) < len(problem.inputs)
    if context.groups is not None and share < 0.4:
        # Grouping by copies would undo the grouping by subject, which matters more.
        yield Duplicates(extra, share, dates_aside, across_groups=True, severity=Severity.NOTE)
        return
    yield Duplicates(
        extra,
        share,
        dates_aside,
        across_groups=False,
        remedies=(Remedy("Keep copies in one fold", "grouped"),),
        severity=Severity.WARNING if share >= 0.1 else Severity.ADVICE,
    )
