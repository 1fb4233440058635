"""What a step's form shows: the values to choose from, and what the step would do."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from engine.common import words
from engine.common.arrays import Array
from engine.common.table import Field, Table, table_of
from engine.data.checks.context import CheckContext
from engine.data.checks.leaks import find_derived_leaks
from engine.data.dataset import Column, Dataset
from engine.data.fields import column_field
from engine.data.problem import Problem, build_problem, likely_target
from engine.data.selection import Selection
from engine.data.steps.base import RowEffect
from engine.data.steps.cases import Cases
from engine.data.steps.formula import BlankCondition, BlanksInDoubt, ExpressionStep
from engine.data.steps.formulas.differences import FormulaReading
from engine.data.steps.rebuilding import first_case_step
from engine.data.steps.sequence import apply_steps, kinds_by_step, stage_before
from engine.data.steps.stage import Stage, StepContext, StepOutcome
from engine.data.target import ContinuousTarget
from engine.data.texts import texts_of
from engine.profiling.cases import CaseCounts, count_cases

MOST_VALUES = 1000
_MOST_ROWS = 200
_MOST_COLUMNS = 30


@dataclass(frozen=True)
class Preview:
    effect: str
    warnings: tuple[str, ...]
    table: Table
    remarks: tuple[str, ...] = ()  # How a formula was read, where a spreadsheet might differ.
    blanks: BlanksInDoubt | None = None
    cases: CaseCounts | None = None


def value_counts(column: Column, rows: Array) -> dict[str, int]:
    """Count each value, in the column's order and with "" for a blank.

    Of very many values, only the commonest and the extremes are given.
    """
    part = replace(column, values=column.values[rows])
    distinct, first, counts = np.unique(
        part.values[~part.blank], return_index=True, return_counts=True
    )
    shown = np.arange(len(distinct))
    if len(distinct) > MOST_VALUES:
        ends = np.r_[shown[:10], shown[-10:]]
        shown = np.union1d(ends, np.argsort(-counts, kind="stable")[: MOST_VALUES - len(ends)])
    if column.kind == "text":
        names = [column.text(row) for row in rows[~part.blank][first[shown]]]
    else:
        names = [column.label(value) for value in distinct[shown].tolist()]
    found = dict(zip(names, counts[shown].tolist(), strict=True))
    if blanks := int(part.blank.sum()):
        found[""] = blanks
    return found


def preview(source: Dataset, selection: Selection, start: int, count: int) -> Preview:
    """Preview `count` steps from `start` on. Raise InputError if the selection cannot be used."""
    before = stage_before(source, selection.steps, start, selection.kinds)
    after = stage_before(source, selection.steps, start + count, selection.kinds)
    outcomes = after.outcomes[start:]
    findings = [finding for each in outcomes for finding in each.step.findings(each)]
    findings = [each for each in findings if not isinstance(each, BlankCondition)]  # It is asked.
    findings += [remark for each in outcomes for remark in each.remarks]
    remarks = [
        each for each in findings if isinstance(each, FormulaReading) and not each.is_doubtful
    ]
    warnings = [each.message for each in findings if each not in remarks]
    if cases := count_cases(after):
        cases.require_testable()
    if problem := _problem(source, selection):
        made = {name for outcome in outcomes for name in outcome.step.makes}
        leaks = find_derived_leaks(CheckContext(problem.leaving_out(())))
        warnings += [each.message for each in leaks if made.intersection(each.columns)]
    effect = cases.sentence if cases else _effect(outcomes)
    if problem and problem.follow_up and problem.event_outcome in outcomes:
        effect += f" The risk is {words.percent(problem.sample.mean(problem.follow_up.has_event))}."
    return Preview(
        effect,
        tuple(warnings),
        _table(before, after, outcomes),
        tuple(each.message for each in remarks),
        _blanks_in_doubt(before, selection, start),
        cases,
    )


def _problem(source: Dataset, selection: Selection) -> Problem | None:
    """Return None where there is no target of classes yet, which the window asks about next."""
    if not selection.target:
        stage = apply_steps(source, selection.steps, selection.kinds)
        if first_case_step(selection.steps) or not likely_target(stage):
            return None
    with suppress(ContinuousTarget):
        return build_problem(source, selection)
    return None


def _blanks_in_doubt(before: Stage, selection: Selection, position: int) -> BlanksInDoubt | None:
    step = selection.steps[position]
    if not isinstance(step, ExpressionStep):
        return None
    kinds = kinds_by_step(selection.steps, selection.kinds)[position]
    chosen = {before.column(name).name: kind for name, kind in kinds}
    return step.blanks_in_doubt(before, StepContext(chosen))


def _effect(outcomes: tuple[StepOutcome, ...]) -> str:
    if outcomes[0].renames:
        return f"{words.counted(len(outcomes), 'column')} renamed."
    if len(outcomes) == 1:
        return f"{outcomes[0].effect}."
    each = (f"{outcome.changed:,} in {words.quoted(outcome.reads[0])}" for outcome in outcomes)
    return f"Rows changed: {words.listed(each, 8)}."


def _table(before: Stage, after: Stage, outcomes: tuple[StepOutcome, ...]) -> Table:
    step, dataset = outcomes[0].step, after.dataset
    rows = np.flatnonzero(after.kept)
    if step.levels:
        counts = value_counts(after.column(outcomes[0].writes[0]), rows)
        bands = [(band, counts.get(band, 0)) for band in step.levels]
        return table_of("", ["Band", ("Rows", words.tally)], bands)
    if step.row_effect is RowEffect.ADDS:
        return _rows(dataset, rows[rows >= len(before.dataset)], list(dataset.columns))
    if isinstance(step, Cases) and step.target:  # It would be out of sight at the far end.
        key, cut_off, *rest, target = dataset.columns
        return _rows(dataset, rows, [key, cut_off, target, *rest])
    if step.renames or step.is_reshaping:
        return _rows(dataset, rows, list(dataset.columns))
    read = [after.column(name) for outcome in outcomes for name in outcome.reads]
    if step.is_filter:
        return _rows(dataset, rows, list(dict.fromkeys([*read, *dataset.columns])))
    if step.makes:
        return _rows(dataset, rows, [*read[:4], *map(after.column, step.makes)])
    return _changes(before, read, rows)


def _numbers(dataset: Dataset, rows: Array) -> Field:
    return Field("Row", dataset.row_numbers[rows], str)


def _rows(dataset: Dataset, rows: Array, columns: list[Column]) -> Table:
    rows = rows[:_MOST_ROWS]
    fields = [column_field(column, rows) for column in columns[:_MOST_COLUMNS]]
    return Table("", [_numbers(dataset, rows), *fields])


def _changes(before: Stage, columns: list[Column], rows: Array) -> Table:
    """List the first cells that are no longer what they were."""
    lines = []
    for new in columns:
        old = before.column(new.name)
        for row in rows[_differs(old, new)[rows]][:_MOST_ROWS].tolist():
            was, now = old.text(row) or "(blank)", _shown(new, row) or "(blank)"
            lines.append((before.dataset.row_numbers[row], new.name, was, now))
    return table_of("", [("Row", str), "Column", "Was", "Becomes"], sorted(lines)[:_MOST_ROWS])


def _shown(column: Column, row: int) -> str:
    return column.text(row) if column.kind == "text" else column.label(column.values[row])


def _differs(old: Column, new: Column) -> Array:
    if not old.is_coded and not new.is_coded:
        return (old.values != new.values) & ~(old.blank & new.blank)
    differs = pc.not_equal(texts_of(old).cells(), texts_of(new).cells())
    return differs.to_numpy(zero_copy_only=False)
