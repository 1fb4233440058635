"""A paper's "Table 1": each raw column described by class, or in two cohorts."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.class_words import UNNAMED, labels
from engine.common.table import NumericHeading, Table, table_of
from engine.common.wording import Wording
from engine.data.dataset import Column
from engine.data.naming import wording_of
from engine.data.privacy import are_common, fewest_rows, is_answer
from engine.data.problem import Problem
from engine.data.steps.event_within import EventWithin
from engine.jobs.control import Control
from engine.profiling.columns import column_title
from engine.profiling.raw_columns import in_other_rows, raw_columns
from engine.profiling.summary_lines import INDENT, Average, Line, Part, column_lines, count_cells
from engine.stats.censoring import Ending, FollowUp
from engine.stats.sample import Sample

_MOST_CLASSES = 12
_MOST_COLUMNS = 500
_MOST_GRADES = 5  # Whole numbers with no more values than this are counted like categories,
_ROWS_PER_GRADE = 10  # given this many rows for each.
_RARE = "(rare categories)"


class Cohort(NamedTuple):
    problem: Problem
    groups: Array | None = None  # Of its rows, where they are not independent.

    @property
    def whole(self) -> Part:
        """All the rows that have a sampling weight. Censored rows are as well known as any."""
        problem = self.problem
        sample = problem.sample
        if problem.follow_up:
            sample = Sample(problem.y_true, sample.n_classes).weighted_by(problem.sampling_weights)
        return _counted(Part("Overall", problem.rows, sample, is_compared=False))

    @property
    def is_grouped(self) -> bool:
        cut_offs = self.problem.cut_offs
        repeats = self.groups is not None and len(np.unique(self.groups)) < len(self.groups)
        return repeats or bool(cut_offs and cut_offs.count > 1)


@dataclass(frozen=True)
class SummaryStyle:
    use_labels: bool = False
    average: Average = "automatic"
    p_values: bool = False
    pools_rare: bool = False  # As a file for others must.
    wording: Wording = UNNAMED  # What the user has said. The rest is guessed.


def summary_table(cohort: Cohort, style: SummaryStyle, control: Control) -> Table:
    """Summarise the rows in use, overall and by class."""
    problem, whole = cohort.problem, cohort.whole
    wording = wording_of(problem, style.wording)
    known = _counted(Part("", problem.rows, problem.sample))
    shown = np.sort(np.argsort(-known.sample.class_counts, kind="stable")[:_MOST_CLASSES])
    parts = [whole] + [
        known.take(known.sample.y_true == code)._replace(name=name, is_shown=code in shown)
        for code, name in enumerate(labels(wording, problem.classes))
    ]
    lines = [
        Line(
            f"{words.opening(wording.rows)}, n",
            [f"{len(part.rows):,}" for part in parts if part.is_shown],
        )
    ]
    notes = ["SMD is the absolute standardised difference between the classes."]
    if len(problem.classes) > 2:
        notes = [f"{notes[0][:-1]}, averaged over their pairs."]
    if len(problem.classes) > _MOST_CLASSES:
        notes.append(f"Only the {_MOST_CLASSES} largest of {len(parts) - 1} classes are shown.")
    if known.sample.is_weighted:
        shares = [1, *known.sample.class_shares[shown]]
        lines.append(Line("Weighted share", list(map(words.percent, shares))))
    if whole.sample.is_weighted:
        notes.append(f"Each n is {wording.rows}, and all other figures are weighted.")
    if weightless := len(problem) - len(whole.rows):
        notes.append(f"Left out, with no weight: {wording.counted(weightless)}.")
    if censored := len(whole.rows) - len(known.rows):
        notes.append(
            f"Overall includes {wording.counted(censored)} with censored follow-up. Within a "
            "class, the others are weighted to stand in for them."
        )
    lines += (
        line._replace(cells=[*line.cells, *[""] * len(shown)])
        for line in _follow_up_lines([cohort], notes)
    )
    is_tested = _is_tested(style, [cohort], parts, notes)
    columns = _prepared(raw_columns(problem), problem.rows, cohort.groups, style, notes)
    lines += _lines(problem, columns, parts, style, is_tested, control)
    target = column_title(problem.dataset, problem.selection.target, style.use_labels)
    return _table(f"Summary by {target}", target, parts, lines, is_tested, notes)


def cohorts_table(own: Cohort, other: Cohort, style: SummaryStyle, control: Control) -> Table:
    """Summarise the rows of a separate test beside those that the model was developed on."""
    problem, start = own.problem, len(own.problem.dataset)
    first, second, wording = own.whole, other.whole, wording_of(problem, style.wording)
    parts = [
        Part("Development", first.rows, first.sample),
        Part("Separate test", second.rows + start, second.sample),
    ]
    names = [words.quoted(each.problem.dataset.name) for each in (own, other)]
    notes = ["SMD is the absolute standardised difference between the cohorts."]
    if any(part.sample.is_weighted for part in parts):
        notes.append(f"Each n is {wording.rows}, and all other figures follow a cohort's weights.")
    is_tested = _is_tested(style, [own, other], parts, notes)
    raw = raw_columns(problem)
    found = in_other_rows(problem, raw, other.problem.dataset)
    if absent := [each.name for each in raw if each.name not in found]:
        notes.append(f"{names[1]} has no {words.named(absent)}.")
    size = len(other.problem.dataset)
    stacked = [_stacked(each, found.get(each.name), size) for each in raw]
    rows = np.r_[problem.rows, other.problem.rows + start]
    groups = None
    if own.groups is not None:
        later = np.arange(len(other.problem)) if other.groups is None else other.groups
        groups = np.r_[own.groups, later + own.groups.max() + 1]
    columns = _prepared(stacked, rows, groups, style, notes)
    if problem.follow_up is None:
        codes = np.full(start + size, -1, np.int32)
        codes[rows] = np.r_[problem.y_true, other.problem.y_true]
        classes = labels(wording, problem.classes)
        columns.append(Column(problem.selection.target, "category", codes, classes))
    lines = [Line(f"{words.opening(wording.rows)}, n", [f"{len(part.rows):,}" for part in parts])]
    lines += _lines(problem, columns, parts, style, is_tested, control)
    lines += _follow_up_lines([own, other], notes)
    title = f"The development cohort, {names[0]}, and that of the separate test, {names[1]}"
    return _table(title, "Characteristic", parts, lines, is_tested, notes)


def _counted(part: Part) -> Part:
    return part.take(np.flatnonzero(part.sample.weighed(np.ones(len(part.rows)))))


def _stacked(own: Column, other: Column | None, size: int) -> Column:
    """Return the column with the other cohort's cells below its own."""
    levels, below = own.levels, np.full(size, -1 if own.is_coded else np.nan)
    if other and own.is_coded:
        levels = tuple(dict.fromkeys((*own.levels, *other.levels)))
        places = {name: at for at, name in enumerate(levels)}
        below = np.array([*(places[name] for name in other.levels), -1])[other.values]
    elif other:
        below = other.values
    return Column(own.name, own.kind, np.r_[own.values, below], levels, notation=own.notation)


def _prepared(
    columns: list[Column], rows: Array, groups: Array | None, style: SummaryStyle, notes: list[str]
) -> list[Column]:
    if len(columns) > _MOST_COLUMNS:
        notes.append(f"Only the first {_MOST_COLUMNS} of {len(columns):,} columns are shown.")
    columns = columns[:_MOST_COLUMNS]
    if style.average == "automatic":
        columns = [_as_grades(each, rows) for each in columns]
    return [with_rare_pooled(c, rows, groups) for c in columns] if style.pools_rare else columns


def _as_grades(column: Column, rows: Array) -> Column:
    """Return a flag, or a few whole numbers such as a tumour's grades, as a category."""
    if column.kind != "number" or len(np.unique(column.values[rows[:200]])) > _MOST_GRADES + 1:
        return column
    values = column.values[rows][~column.blank[rows]]
    grades = np.unique(values)
    is_few = len(grades) <= min(_MOST_GRADES, len(values) / _ROWS_PER_GRADE)
    if not (np.isin(grades, (0, 1)).all() or (is_few and (grades == grades.round()).all())):
        return column
    codes = np.where(np.isin(column.values, grades), np.searchsorted(grades, column.values), -1)
    labels = dict(column.notation.labels)
    levels = tuple(labels.get(each) or words.number(each) for each in grades.tolist())
    return replace(column, kind="category", values=codes, levels=levels)


def with_rare_pooled(column: Column, rows: Array, groups: Array | None) -> Column:
    """Gather the categories that so few of these rows have that they might name someone."""
    if column.kind != "category" or len(column.levels) < 2:
        return column
    codes, size = column.values[rows] + 1, len(column.levels)
    is_named = are_common(codes, size + 1, fewest_rows(len(rows)), groups)[1:]
    is_named |= list(map(is_answer, column.levels))
    places = np.r_[np.where(is_named, np.arange(size), size), -1].astype(np.int32)
    return replace(column, values=places[column.values], levels=(*column.levels, _RARE))


def _is_tested(
    style: SummaryStyle, cohorts: Sequence[Cohort], parts: Sequence[Part], notes: list[str]
) -> bool:
    """Say whether there are p-values, and add the reason to the notes where they are withheld."""
    is_weighted = any(part.sample.is_weighted for part in parts)
    if style.p_values and (is_weighted or any(each.is_grouped for each in cohorts)):
        why = "are weighted" if is_weighted else "come in groups"
        notes.append(
            f"There are no p-values, because the rows {why}, and the usual tests would be wrong. "
            "The unadjusted odds ratios of plain logistic regression allow for that."
        )
        return False
    return style.p_values


def _lines(
    problem: Problem,
    columns: Iterable[Column],
    parts: Sequence[Part],
    style: SummaryStyle,
    is_tested: bool,
    control: Control,
) -> Iterator[Line]:
    for column in columns:
        control.check()
        title = column_title(problem.dataset, column.name, style.use_labels)
        yield from column_lines(column, title, parts, style.average, is_tested)


def _follow_up_lines(cohorts: Sequence[Cohort], notes: list[str]) -> list[Line]:
    outcome = cohorts[0].problem.event_outcome
    if outcome is None or not isinstance(step := outcome.step, EventWithin):
        return []
    followed = [each.problem.follow_up for each in cohorts]
    unit = "days" if step.start else step.time_unit
    lines = [Line(f"Outcome {step.within}, n (%)", [""] * len(cohorts))]
    cells = [_ending_cells(each) if each else [words.DASH] * 6 for each in followed]
    titles = [
        INDENT + each for each in ("Event", "Competing event", "Censored earlier", "No event")
    ]
    titles += [f"Risk {step.within}", f"Median follow-up{f', {unit}' if unit else ''}"]
    lines += (Line(title, list(own)) for title, *own in zip(titles, *cells, strict=True))
    competes = any(each and each.has_competing_event.any() for each in followed)
    if not competes:
        del lines[2]
    notes.append(
        f"Risk is by {'Aalen–Johansen' if competes else 'Kaplan–Meier'}, and median follow-up by "
        "reverse Kaplan–Meier."
    )
    return lines


def _ending_cells(follow_up: FollowUp) -> list[str]:
    if follow_up.sampling_weights is not None:
        follow_up = follow_up.take(np.flatnonzero(follow_up.sampling_weights))
    endings = [follow_up.has_event, follow_up.has_competing_event, follow_up.is_censored]
    codes = np.select(endings, [0, 1, 2], 3)
    sample = Sample.unlabelled(len(codes)).weighted_by(follow_up.sampling_weights)
    risk, median = follow_up.risk_curve()[1].max(initial=0), median_follow_up(follow_up)
    length = "not reached" if math.isnan(median) else f"{median:,.1f}".removesuffix(".0")
    return [*count_cells(sample, codes, 4), words.percent(risk), length]


def median_follow_up(follow_up: FollowUp) -> float:
    """Return the time by which half would have been censored, had none had an event."""
    times, step = np.unique(follow_up.times, return_inverse=True)
    given = follow_up.sampling_weights
    weights = np.ones(len(step)) if given is None else given
    at_risk = np.cumsum(np.bincount(step, weights)[::-1])[::-1]
    censored = np.bincount(step, weights * (follow_up.endings == Ending.CENSORED))
    reached = times[np.cumprod(1 - censored / at_risk) <= 0.5 + 1e-12]
    return float(reached[0]) if len(reached) else math.nan


def _table(
    title: str,
    corner: str,
    parts: Sequence[Part],
    lines: Sequence[Line],
    is_tested: bool,
    notes: Sequence[str],
) -> Table:
    names = [*(part.name for part in parts if part.is_shown), "SMD"]
    rows = [[line.title, *line.cells, line.smd] for line in lines]
    notes = [notes[0], "A category's percentage is of the cells that are not blank.", *notes[1:]]
    if is_tested:
        names.append("p")
        tests: dict[str, list[str]] = {}
        for row, line in zip(rows, lines, strict=True):
            row.append(words.p_value(line.difference.p) if line.difference else "")
            if line.difference and line.difference.test:
                tests.setdefault(line.difference.test, []).append(line.title.rpartition(", ")[0])
        used = [f"{test} for {words.named(own, 8)}" for test, own in tests.items()]
        notes += [f"The p-values are unadjusted, by {'; '.join(used)}."] if used else []
    return table_of(title, [corner, *map(NumericHeading, names)], rows, " ".join(notes))
