"""The report's sections on the data."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.common import words
from engine.common.table import FieldHeading, NumericHeading, Table, table_of
from engine.data.checks.personal import steps_without_people
from engine.data.dataset import CREDIT, Column, date_text
from engine.data.privacy import are_common, fewest_rows, rough_range
from engine.data.problem import Problem
from engine.data.steps.base import RowEffect
from engine.jobs.control import Control
from engine.profiling import overview
from engine.profiling.level_order import level_order
from engine.profiling.summary_table import (
    Cohort,
    SummaryStyle,
    cohorts_table,
    summary_table,
    with_rare_pooled,
)
from engine.reporting import statements
from engine.reporting.charts.columns import column_profile
from engine.reporting.inputs import ReportInputs
from engine.reporting.report.items import Illustration, SectionItem, catalogue_items
from engine.reporting.writers.outline import Paragraph
from engine.validation.checked_plan import CheckedPlan
from engine.validation.run import Run

_MOST_CHARTS = 20
_KINDS = {"number": "Number", "category": "Category", "date": "Date", "text": "Free text"}


def rows(inputs: ReportInputs) -> Iterator[SectionItem]:
    selection, problem = inputs.selection, inputs.analysis.run.problem
    rule = statements.inclusion_rule(problem, selection.target, inputs.wording)
    yield (
        f"{rule} The classes of the {inputs.wording.counted_cases(len(problem))} analysed are "
        f"{words.listed(overview.class_shares(problem), 30)}."
    )
    yield from (f"Source: {n.message}" for n in problem.dataset.notes if n.topic == CREDIT)
    yield flow_table(inputs.analysis.run)
    if steps := steps_without_people(problem):
        yield "These steps were taken on the table, in this order:"
        yield from (f"{number}. {text}." for number, text in enumerate(steps, 1))


def flow_table(run: Run) -> Table:
    problem = run.problem
    left = len(problem.source)
    flow = [(f"Read from {words.quoted(problem.source.name)}", "", left)]
    for outcome in problem.outcomes:
        if outcome.step.row_effect is RowEffect.REPLACES:
            left = outcome.changed
            flow.append((outcome.step.describe(), "", left))
        elif outcome.step.row_effect is RowEffect.ADDS:
            left += outcome.changed
            flow.append((outcome.step.describe(), f"+{outcome.changed:,}", left))
    for each in problem.set_aside:
        left -= each.count
        flow.append((f"Set aside: {each.describe()}", f"−{each.count:,}", left))
    flow.append(("Analysed", "", len(problem)))
    tested = len(run.folds.once)
    if tested < len(problem):
        flow.append(("Used only for training", f"−{len(problem) - tested:,}", tested))
    flow.append(("Scored", "", tested))
    note, rows = "", run.wording.rows
    if run.folds.groups is not None:
        groups = words.counted(len(np.unique(run.folds.groups)), "group")
        note = f"The {rows} analysed form {groups}."
    if problem.follow_up and (censored := int(problem.follow_up.is_censored.sum())):
        note = f"{note} Of those analysed, {censored:,} were censored before the limit.".strip()
    headings: list[FieldHeading] = ["Stage", NumericHeading("Change"), ("Rows", words.tally)]
    table = table_of("Flow of rows from the file to the analysis", headings, flow, note)
    has_changes = any(change for _, change, _ in flow)
    return table if has_changes else replace(table, fields=table.fields[::2])


def predictors(inputs: ReportInputs) -> Iterator[SectionItem]:
    selection, problem = inputs.selection, inputs.analysis.run.problem
    scores = [each.column for each in problem.selection.scores]
    if scores:
        yield f"Evaluated as existing scores: {words.named(map(selection.title, scores), 20)}."
    if not any(each.result.source in ("fitted", "model") for each in inputs.analysis.ranked):
        return
    listed = []
    for column in problem.inputs:
        blank = column.blank[problem.rows]
        values = _values(column, inputs.analysis.run)
        count = f"{blank.sum():,} ({words.percent(blank.mean())})"
        listed.append((selection.title(column.name), _KINDS[column.kind], values, count))
    title = f"The {words.counted(len(listed), 'predictor')}"
    yield table_of(title, ["Predictor", "Kind", "Values", NumericHeading("Blank, n (%)")], listed)
    yield from catalogue_items(selection, "column-sets")
    if unused := [name for name in problem.unused if name not in scores]:
        yield f"Not used: {words.named(map(selection.title, unused), 30)}."


def _values(column: Column, run: Run) -> str:
    """Return its common categories or its rough range, which are no one row's own."""
    values, fewest = column.values[run.problem.rows], fewest_rows(len(run.problem))
    if column.kind == "category":
        is_common = are_common(values + 1, len(column.levels) + 1, fewest, run.folds.groups)[1:]
        order = level_order(column.levels, column.notation.labels)
        names = [words.clipped(column.levels[code], 30) for code in order if is_common[code]]
        if rare := len(np.unique(values[values >= 0])) - len(names):
            names.append(words.counted(rare, "rare category", "rare categories"))
        return words.listed(names)
    ends = None if column.is_coded else rough_range(values[~np.isnan(values)], fewest)
    if ends is None:
        return ""
    least, most = (
        date_text(np.floor(e)) if column.kind == "date" else words.brief(e) for e in ends
    )
    if np.array_equal(np.unique(values[~np.isnan(values)]), ends) and least != most:
        return f"{least} or {most} {column.notation.unit}".strip()
    return f"About {least} to {most} {column.notation.unit}".strip()


def table_one(inputs: ReportInputs) -> Iterator[SectionItem]:
    """Beside another cohort, one with follow-up is not described again by its uncertain classes."""
    run, test = inputs.analysis.run, inputs.test
    own = Cohort(run.problem, run.folds.groups)
    style = SummaryStyle(
        run.plan.use_labels, p_values=run.plan.p_values, pools_rare=True, wording=run.plan.wording
    )
    if test:
        yield cohorts_table(own, Cohort(test.run.problem, test.run.folds.groups), style, Control())
    if not (test and run.problem.follow_up):
        yield summary_table(own, style, Control())


def _with_rare_levels_pooled(run: Run) -> Problem:
    problem = run.problem
    pooled = (with_rare_pooled(each, problem.rows, run.folds.groups) for each in problem.columns)
    return replace(problem, columns=tuple(pooled))


def columns(inputs: ReportInputs) -> Iterator[SectionItem]:
    selection, run = inputs.selection, inputs.analysis.run
    checked = CheckedPlan(run.plan, _with_rare_levels_pooled(run), run.findings, run.folds)
    drawn = [column for column in run.problem.inputs if column.kind != "text"]
    for column in drawn[:_MOST_CHARTS]:
        chart = column_profile(checked, column.name, selection.code)
        yield Illustration({chart.title: chart})
    if len(drawn) > _MOST_CHARTS:
        note = f"Only the first {_MOST_CHARTS} of {len(drawn):,} columns are drawn."
        yield Paragraph(note, is_note=True)
