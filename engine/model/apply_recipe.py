"""Repeats a model's steps on a raw new table. Every row comes through."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.checks.finding import Finding, Severity
from engine.data.dataset import Column, Dataset, Notation
from engine.data.kinds import as_kind
from engine.data.reading.conform.table import conform_table
from engine.data.schema import ColumnSchema
from engine.data.steps.keep import Keep, OutsideFilter, UncheckedFilter
from engine.data.steps.sequence import applied, kinds_by_step
from engine.data.steps.stage import Stage, StepOutcome
from engine.model.recipe import Recipe
from engine.model.required_columns import RequiredColumns, file_columns

# What a step is there to mend is no news before it has run. These are judged after the steps.
_JUDGED_LAST = ("unseen-category", "out-of-range", "blank-column")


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


def required_columns(
    recipe: Recipe,
    inputs: Sequence[ColumnSchema],
    dataset: Dataset,
    renamed: Mapping[str, str],
    tables: Mapping[str, Dataset],
) -> RequiredColumns:
    """A model that turned its table turns this one too, unless its cases are already rows."""
    needs = RequiredColumns(recipe, inputs, dataset, renamed, tables)
    if recipe.is_turned and len(needs.lacking(needs.of_inputs)) * 2 > len(needs.of_inputs.sources):
        asked = replace(dataset.asked, model_columns=file_columns(recipe, inputs))
        dataset = replace(dataset, asked=asked)
        for step in recipe.steps:
            dataset = step.reshape_new_data(dataset)
        return replace(needs, dataset=dataset)
    return needs


def apply_recipe(needs: RequiredColumns) -> PreparedRows:
    _require_columns(needs)
    dataset, findings, stage = _read_sources(needs)
    stage, outside = _run_steps(needs, stage, findings)
    inputs = _conformed(needs, stage, findings)
    findings += _unchecked(needs)
    findings.sort(key=lambda each: not isinstance(each, OutsideFilter))  # It explains the others.
    target = stage.column(needs.recipe.target) if needs.has_target else None
    used = tuple(column.name for column in map(needs.find, needs.of_inputs.sources) if column)
    return PreparedRows(dataset, inputs, target, outside, used, tuple(findings))


def _require_columns(needs: RequiredColumns) -> None:
    name = words.quoted(needs.dataset.name)
    for join in needs.lacking_joins(needs.of_inputs):
        raise TableNeeded(
            f"The model looks {words.named(join.makes, 4)} up by {words.quoted(join.key)} in a "
            f"table such as {words.quoted(join.table.name)}, and {name} has no such columns. "
            f"Give it that table too (on the command line, --join FILE {join.key})."
        )
    if missing := needs.lacking(needs.of_inputs):
        raise InputError(
            f"The model needs {words.named(missing, 12)}, which {name} lacks. Add or rename the "
            "column, or match it to another one."
        )


def _read_sources(needs: RequiredColumns) -> tuple[Dataset, list[Finding], Stage]:
    found = {name: column for name in needs.whole.sources if (column := needs.find(name))}
    known = [needs.known[name] for name in found if name in needs.known]
    places = {each.source: found[each.name].name for each in known}
    reading = conform_table(known, needs.dataset, places)
    others = [replace(found[name], name=name) for name in found if name not in needs.known]
    altered = {each.name for each in needs.recipe.sources}
    findings = [
        each
        for each in reading.findings
        if each.code not in _JUDGED_LAST or altered.isdisjoint(each.columns)
    ]
    table = replace(needs.dataset, columns=(*reading.columns, *others), notes=())
    return reading.dataset, findings, Stage.of(table)


def _run_steps(
    needs: RequiredColumns, stage: Stage, findings: list[Finding]
) -> tuple[Stage, Array]:
    """Each step sees all rows, since a filter only marks them."""
    recipe = needs.recipe
    kinds = kinds_by_step(recipe.steps, recipe.kinds)
    outside = np.zeros(len(stage.dataset), bool)
    for position in sorted(needs.whole.positions):
        link, before = recipe.links[position], Stage.of(stage.dataset)
        if position in recipe.joins:
            stage = _joined(needs, before, position, findings)
        else:
            stage = applied(before, link.step, kinds[position], position, is_strict=False)
        outcome = stage.outcomes[0]
        if position in recipe.filters:
            removed = ~stage.kept & ~outside & ~_unlabelled(needs, position)
            findings += _outside(recipe.filters[position], removed, stage)
            outside |= removed
        elif link.kind:
            column = stage.column(link.writes[0])
            stage = stage.replace_column(column, as_kind(column, link.kind, stage.dataset), outcome)
        if position in needs.of_inputs.positions:
            findings += outcome.step.findings(outcome)
    return stage, outside


def _unlabelled(needs: RequiredColumns, position: int) -> Array:
    """A row whose class is still to be found cannot be outside a filter on the class."""
    blank = np.zeros(len(needs.dataset), bool)
    if needs.is_about_target(position):
        for column in filter(None, map(needs.find, needs.of_target.sources)):
            blank |= column.blank
    return blank


def _outside(step: Keep, removed: Array, stage: Stage) -> Iterator[Finding]:
    if removed.any():
        yield OutsideFilter(
            step.expression,
            int(removed.sum()),
            tuple(stage.dataset.row_numbers[removed][:6].tolist()),
            columns=stage.outcomes[0].reads,
        )


def _unchecked(needs: RequiredColumns) -> Iterator[Finding]:
    for position, step in needs.recipe.filters.items():
        if position not in needs.filters and not needs.is_about_target(position):
            columns = needs.recipe.links[position].reads
            yield UncheckedFilter(step.expression, columns=columns, severity=Severity.NOTE)


def _joined(needs: RequiredColumns, stage: Stage, position: int, findings: list[Finding]) -> Stage:
    step = needs.recipe.joins[position]
    known = [
        replace(each, notation=replace(each.notation, choice=None))
        for each in needs.recipe.links[position].brought
        if (position, each.name) in needs.whole.brought
    ]
    if position in needs.without_table:
        found = {each.name: needs.find_brought(each.name) for each in known}
        places = {name: column.name for name, column in found.items() if column}
        reading = conform_table(known, replace(needs.dataset, notes=()), places)
        joined = stage.add_columns(reading.columns, StepOutcome(step, (), len(stage.dataset), 0))
    else:
        table = needs.tables[step.table.digest]
        reading = conform_table(known, table, {here: there for there, here in step.brought})
        joined = applied(stage, step.with_new_table(table, reading.columns), (), position, False)
    findings += [each for each in reading.findings if each.code not in _JUDGED_LAST]
    return joined


def _conformed(needs: RequiredColumns, stage: Stage, findings: list[Finding]) -> tuple[Column, ...]:
    """The inputs, in their kinds and with their categories numbered as in training."""
    columns = {each.name: stage.column(each.name) for each in needs.inputs}
    made = [each for each in needs.inputs if needs.recipe.plain_source(each.name) is None]
    if made:
        known, given = zip(*(_for_reading(each, columns[each.name]) for each in made), strict=True)
        reading = conform_table(known, replace(stage.dataset, columns=given, notes=()))
        columns |= {column.name: column for column in reading.columns}
        findings += reading.findings
    return tuple(columns.values())


def _for_reading(known: ColumnSchema, column: Column) -> tuple[ColumnSchema, Column]:
    """Cells that have been read as the right kind are not read again: only their values go on."""
    if column.kind != known.kind or known.kind == "text":
        return replace(known, notation=replace(known.notation, choice=None)), column
    bare = replace(column, written=None, typed=None, notation=Notation())
    return replace(known, notation=Notation(), smallest=None), bare
