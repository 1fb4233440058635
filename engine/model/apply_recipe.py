"""Repeats a model's steps on a raw new table. Every row comes through."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.checks.finding import Finding, Severity
from engine.data.dataset import Column, Dataset, Notation
from engine.data.following import CutOffNeeded, event_position
from engine.data.reading.conform.table import ConformedTable, conform_table
from engine.data.schema import ColumnSchema
from engine.data.steps.categories import as_trained_kind
from engine.data.steps.event_within import EventOutcome, EventWithin
from engine.data.steps.formula import OutdatedStep
from engine.data.steps.history import History
from engine.data.steps.keep import Keep, OutsideFilter, UncheckedFilter
from engine.data.steps.sequence import apply_step, kinds_by_step
from engine.data.steps.stage import Stage, StepOutcome
from engine.model.recipe import Recipe
from engine.model.required_columns import RequiredColumns, file_columns

# What a step is there to mend is no news before it has run. These are judged after the steps.
JUDGED_LAST = ("unseen-category", "out-of-range", "blank-column")


class TableNeeded(InputError):
    """The model looks columns up in a table that it was not given."""


@dataclass(frozen=True, eq=False)
class PreparedRows:
    dataset: Dataset  # The new table under its own names, to write the predictions beside.
    inputs: tuple[Column, ...]
    target: Column | None
    outside: Array  # For each row, whether a filter would have set it aside.
    used: tuple[str, ...]  # The table's columns that the inputs were made from.
    findings: tuple[Finding, ...]
    event: EventOutcome | None = None  # Where the target was made from follow-up.


def required_columns(
    recipe: Recipe,
    inputs: Sequence[ColumnSchema],
    dataset: Dataset,
    renamed: Mapping[str, str],
    tables: Mapping[str, Dataset],
    as_of: str = "",
) -> RequiredColumns:
    """Look for the model's columns. If it turned its table, turn this one too where needed."""
    required = RequiredColumns(recipe, inputs, dataset, renamed, tables, as_of)
    if recipe.is_turned and len(required.missing_columns(required.of_inputs)) * 2 > len(
        required.of_inputs.sources
    ):
        asked = replace(dataset.asked, model_columns=file_columns(recipe, inputs))
        dataset = replace(dataset, asked=asked)
        for step in recipe.steps:
            dataset = step.reshape_new_data(dataset)
        return replace(required, dataset=dataset)
    return required


def apply_recipe(required: RequiredColumns) -> PreparedRows:
    _require_columns(required)
    dataset, findings, stage = _read_sources(required)
    stage, outside, event = _run_steps(required, stage, findings)
    inputs = _conform_inputs(required, stage, findings)
    findings += _unchecked_filters(required)
    explaining = (OutdatedStep, OutsideFilter)  # These account for the others.
    findings.sort(key=lambda each: [not isinstance(each, kind) for kind in explaining])
    target = stage.column(required.recipe.target) if required.has_target else None
    if event and _lacks_cut_off(required, event):
        target, event = None, None
        findings.append(CutOffNeeded())
    used = tuple(column.name for column in map(required.find, required.of_inputs.sources) if column)
    return PreparedRows(dataset, inputs, target, outside, used, tuple(findings), event)


def _lacks_cut_off(required: RequiredColumns, event: EventOutcome) -> bool:
    """Whether follow-up began on a day that a history does not stop at in a new log."""
    assert isinstance(event.step, EventWithin)
    days = {each.as_of for each in required.recipe.joins.values() if isinstance(each, History)}
    return not required.as_of and any(each.day not in days for each in event.step.landmarks)


def _require_columns(required: RequiredColumns) -> None:
    name = words.quoted(required.dataset.name)
    for join in required.missing_joins(required.of_inputs):
        if isinstance(join, History):
            raise TableNeeded(
                f"The model sums up a log such as {words.quoted(join.table.name)}. Give it that "
                f"log too (on the command line, --history FILE {join.key} {join.time})."
            )
        raise TableNeeded(
            f"The model looks {words.named(join.makes, 4)} up by {words.named(join.keys)} in a "
            f"table such as {words.quoted(join.table.name)}, and {name} has no such columns. "
            f"Give it that table too (on the command line, --join FILE {','.join(join.keys)})."
        )
    if missing := required.missing_columns(required.of_inputs):
        raise InputError(
            f"The model needs {words.named(missing, 12)}, which {name} lacks. Add or rename the "
            "column, or match it to another one."
        )


def _read_sources(required: RequiredColumns) -> tuple[Dataset, list[Finding], Stage]:
    found = {name: column for name in required.of_all.sources if (column := required.find(name))}
    schemas = [required.schemas[name] for name in found if name in required.schemas]
    file_names = {each.source: found[each.name].name for each in schemas}
    reading = conform_table(schemas, required.dataset, file_names)
    others = [replace(found[name], name=name) for name in found if name not in required.schemas]
    altered = {each.name for each in required.recipe.sources}
    findings = [
        each
        for each in reading.findings
        if each.code not in JUDGED_LAST or altered.isdisjoint(each.columns)
    ]
    table = replace(required.dataset, columns=(*reading.columns, *others), notes=())
    return reading.dataset, findings, Stage.of(table)


def _run_steps(
    required: RequiredColumns, stage: Stage, findings: list[Finding]
) -> tuple[Stage, Array, EventOutcome | None]:
    """Return the last stage, the rows outside a filter, and any follow-up. Steps see all rows."""
    recipe = required.recipe
    event, event_at = None, event_position(recipe.links, recipe.target)
    kinds = kinds_by_step(recipe.steps, recipe.kinds)
    outside = np.zeros(len(stage.dataset), bool)
    for position in sorted(required.of_all.positions):
        link, before = recipe.links[position], Stage.of(stage.dataset)
        if position in recipe.joins:
            stage = _look_up(required, before, position, findings)
        elif isinstance(link.step, EventWithin):
            stage = _follow_up(required, before, link.step, position)
        else:
            stage = apply_step(before, link.step, kinds[position], position, is_strict=False)
        outcome = stage.outcomes[0]
        if position in recipe.filters:
            removed = ~stage.kept & ~outside & ~_unlabelled(required, position)
            findings += _outside_filter(recipe.filters[position], removed, stage)
            outside |= removed
        elif link.kind:
            column = stage.column(link.writes[0])
            retyped = as_trained_kind(column, link.kind, stage.dataset)
            stage = stage.replace_column(column, retyped, outcome)
        if position == event_at and isinstance(outcome, EventOutcome):
            event = outcome
        if position in required.of_inputs.positions or outcome is event:
            findings += outcome.step.findings(outcome)
        if link.is_outdated:
            findings.append(
                OutdatedStep(
                    position + 1,
                    link.step.describe(),
                    columns=link.writes,
                    severity=Severity.WARNING,
                )
            )
    return stage, outside, event


def _follow_up(required: RequiredColumns, stage: Stage, step: EventWithin, position: int) -> Stage:
    if (cut_off := required.dataset.find(required.as_of)) and not stage.dataset.find(cut_off.name):
        stage = Stage.of(replace(stage.dataset, columns=(*stage.dataset.columns, cut_off)))
    step = step.on_day(required.as_of, stage.names)
    return apply_step(stage, step, (), position, is_strict=False)


def _unlabelled(required: RequiredColumns, position: int) -> Array:
    """Mark the rows whose class is still to be found, if this is a filter on the class."""
    blank = np.zeros(len(required.dataset), bool)
    if required.is_about_target(position):
        for column in filter(None, map(required.find, required.of_target.sources)):
            blank |= column.blank
    return blank


def _outside_filter(step: Keep, removed: Array, stage: Stage) -> Iterator[Finding]:
    if removed.any():
        yield OutsideFilter(
            step.expression,
            int(removed.sum()),
            tuple(stage.dataset.row_numbers[removed][:6].tolist()),
            columns=stage.outcomes[0].reads,
        )


def _unchecked_filters(required: RequiredColumns) -> Iterator[Finding]:
    for position, step in required.recipe.filters.items():
        if position not in required.filters and not required.is_about_target(position):
            columns = required.recipe.links[position].reads
            yield UncheckedFilter(step.expression, columns=columns, severity=Severity.NOTE)


def _look_up(
    required: RequiredColumns, stage: Stage, position: int, findings: list[Finding]
) -> Stage:
    step = required.recipe.joins[position]
    schemas = [
        each.without_choice()
        for each in required.recipe.links[position].brought
        if (position, each.name) in required.of_all.brought
    ]
    if position in required.without_table:
        found = {each.name: required.find_brought(each.name) for each in schemas}
        file_names = {name: column.name for name, column in found.items() if column}
        reading = conform_table(schemas, replace(required.dataset, notes=()), file_names)
        joined = stage.add_columns(reading.columns, StepOutcome(step, (), len(stage.dataset), 0))
    elif isinstance(step, History):
        reading = _read_log(required, step, position, [each.name for each in schemas])
        step = replace(step, table=replace(step.table, dataset=reading.dataset))
        step = step.on_day(required.as_of, required.dataset)
        if step.as_of_column and stage.dataset.find(step.as_of_column) is None:
            columns = (*stage.dataset.columns, required.dataset.column(step.as_of_column))
            stage = Stage.of(replace(stage.dataset, columns=columns))
        joined = apply_step(stage, step, (), position, is_strict=False)
    else:
        table = required.tables[step.table.digest]
        reading = conform_table(schemas, table, {here: there for there, here in step.brought})
        joined = apply_step(stage, step.with_new_table(table, reading.columns), (), position, False)
    findings += [each for each in reading.findings if each.code not in JUDGED_LAST]
    return joined


def _read_log(
    required: RequiredColumns, step: History, position: int, wanted: Sequence[str]
) -> ConformedTable:
    names = step.columns_behind(wanted)
    schemas = [each for each in required.recipe.links[position].inputs if each.name in names]
    log = required.tables[step.table.digest]
    reading = conform_table(schemas, log)
    return replace(reading, dataset=replace(log, columns=reading.columns, notes=()))


def _conform_inputs(
    required: RequiredColumns, stage: Stage, findings: list[Finding]
) -> tuple[Column, ...]:
    """Return the inputs, in their kinds and with their categories numbered as in training."""
    columns = {each.name: stage.column(each.name) for each in required.inputs}
    made = [each for each in required.inputs if required.recipe.plain_source(each.name) is None]
    if made:
        schemas, given = zip(
            *(_for_reading(each, columns[each.name]) for each in made), strict=True
        )
        reading = conform_table(schemas, replace(stage.dataset, columns=given, notes=()))
        columns |= {column.name: column for column in reading.columns}
        findings += reading.findings
    return tuple(columns.values())


def _for_reading(schema: ColumnSchema, column: Column) -> tuple[ColumnSchema, Column]:
    """Strip a column that has the right kind of its cells, so that they are not read again."""
    if column.kind != schema.kind or schema.kind == "text":
        return schema.without_choice(), column
    bare = replace(column, written=None, typed=None, notation=Notation())
    return replace(schema, notation=Notation(), smallest=None), bare
