"""Columns that name rows, and rows that repeat a subject or each other."""

import re
from collections.abc import Iterator

import numpy as np

from engine.common import words
from engine.common.arrays import Array, draw_rows
from engine.data import groups
from engine.data.checks.finding import Finding, Remedy, Scene, Weight, leave_out, use_anyway
from engine.data.dataset import Column
from engine.data.names import name_words
from engine.data.problem import Problem

_ID_WORDS = {"id", "uuid", "guid", "mrn", "identifier", "pid", "rowid", "userid", "customerid"}
_SUBJECT_WORDS = {
    *("patient", "subject", "participant", "customer", "client", "user", "person", "student"),
    *("respondent", "member", "case", "record", "row", "sample", "account", "household", "name"),
}
_NUMBER_WORDS = {"no", "nr", "num", "number", "code", "key", "index", "ref", "serial"}


def is_identifier(column: Column, problem: Problem) -> bool:
    if column.kind in ("text", "date"):
        return column.kind == "text"
    values = column.values[problem.rows]
    if column.kind == "number" and (values[:50] % 1 > 0).any():
        return False
    values = values[~column.blank[problem.rows]]
    if len(values) < 4 or (values % 1 > 0).any():
        return False
    distinct, parts = len(np.unique(values)), name_words(column.name)
    share = distinct / len(values)
    sure = bool(parts) and not _ID_WORDS.isdisjoint((parts[0], parts[-1]))
    subject = bool(parts) and parts[0] in _SUBJECT_WORDS and set(parts[1:]) <= _NUMBER_WORDS
    if (sure or subject) and (share >= 0.5 or distinct > 15):
        return True
    if parts and parts[-1] in _NUMBER_WORDS and share >= 0.8 and distinct >= 10:
        return True
    if column.kind == "category":
        return distinct > 15 and share >= 0.02 and _are_serial_codes(column.levels)
    return _is_serial_number(values, distinct, column is problem.dataset.columns[0], problem.truth)


def _are_serial_codes(levels: tuple[str, ...]) -> bool:
    """P001, P002, P003: one word, with a padded count after it."""
    shapes = {re.sub(r"\d", "0", level) for level in levels[:500]}
    return len(shapes) == 1 and bool(re.fullmatch(r"[^\W\d]+[-_ ]?0{2,}", shapes.pop()))


def _is_serial_number(values: Array, distinct: int, first: bool, truth: Array) -> bool:
    if len(values) < 8 or distinct < 0.95 * len(values):
        return False
    steps = np.diff(values)
    in_order = (steps > 0).all() or (steps < 0).all()
    dense = np.ptp(values) < (1.5 if len(values) >= 30 else 1) * len(values)
    counts_on = (np.abs(steps) == 1).mean() > 0.8
    return bool(dense or counts_on or (in_order and first) or np.abs(values).min() >= 1e9)


def identifiers(scene: Scene) -> Iterator[Finding]:
    problem = scene.problem
    chosen = problem.selection
    settled = {*chosen.excluded, *(score.column for score in chosen.scores)}
    settled |= {name for name, kind in chosen.kinds if kind != "text"}
    for column in problem.columns:
        name = column.name
        if name in settled or not is_identifier(problem.dataset.column(name), problem):
            continue
        if scene.insisted(name):
            yield Finding(
                "identifier",
                f"{words.quoted(name)} looks like an ID, and is used at your request.",
                "If IDs follow the order of the classes, the scores will be too good.",
                (name,),
                (leave_out(name),),
                Weight.WARNING,
            )
            continue
        unique = groups.repeated_share(groups.by_value(column, problem.rows)) < 0.2
        what = "an ID" if unique or column.kind != "text" else "an ID or free text"
        yield Finding(
            "identifier",
            f"{words.quoted(name)} looks like {what}, so it is left out.",
            "It says nothing about new cases, and is kept for looking rows up.",
            (name,),
            (use_anyway(name),),
            leaves_out=True,
        )


def _kept_together(scene: Scene, members: Array) -> bool:
    if scene.groups is None:
        return False
    some_row = np.zeros(members.max() + 1, int)
    some_row[members] = np.arange(len(members))
    return bool((scene.groups == scene.groups[some_row[members]]).mean() > 0.99)


def repeated_subjects(scene: Scene) -> Iterator[Finding]:
    """Only the likeliest column is named: several would be the same warning again."""
    problem, candidates = scene.problem, []
    for column in problem.columns:
        if column.blank.mean() > 0.2 or not is_identifier(column, problem):
            continue
        members: Array | None = groups.by_value(column, problem.rows)
        prefixed = members is not None and groups.repeated_share(members) < 0.05
        if prefixed:
            members = groups.by_prefix(column, problem.rows)
        if members is not None:
            named = not (_ID_WORDS | _SUBJECT_WORDS).isdisjoint(name_words(column.name))
            candidates.append((named, groups.repeated_share(members), prefixed, column, members))
    if not candidates:
        return
    _, share, prefixed, column, members = max(candidates, key=lambda each: each[:2])
    if not _kept_together(scene, members):
        where = f"{'The start of ' * prefixed}{words.quoted(column.name)}"
        yield Finding(
            "repeated-subjects",
            f"{where} repeats: {len(problem):,} rows come from {members.max() + 1:,} subjects.",
            "A subject seen in training is easy to recognise in testing, which "
            "flatters the scores.",
            (column.name,),
            (Remedy("Use grouped folds", "grouped", (column.name,)),),
            Weight.WARNING if share >= 0.3 else Weight.ADVICE,
        )


def duplicates(scene: Scene) -> Iterator[Finding]:
    problem = scene.problem
    if not problem.inputs:
        return
    members = groups.copies(problem.inputs, problem.rows)
    extra = len(problem) - int(members.max()) - 1
    if extra < max(2, 0.02 * len(problem)) or _kept_together(scene, members):
        return
    # A few columns with few values must repeat. They would do so if shuffled apart, too.
    shuffle = np.random.default_rng(0).permutation
    rows = problem.rows[draw_rows(len(problem), 200_000)]
    apart = groups.same_rows((c.floats(shuffle(rows)) for c in problem.inputs), len(rows))
    together = groups.copies(problem.inputs, rows)
    if together.max() + 1 > 0.75 * (apart.max() + 1) and len(rows) - apart.max() > (
        0.5 * (len(rows) - together.max())
    ):
        return
    yield Finding(
        "duplicates",
        f"{extra:,} rows ({words.percent(extra / len(problem), 0)}) are copies of another row.",
        "Unless they are separate cases that happen to agree, testing on a copy of a training "
        "row flatters the scores.",
        remedies=(Remedy("Keep copies in one fold", "grouped"),),
        weight=Weight.WARNING if extra >= 0.1 * len(problem) else Weight.ADVICE,
    )
