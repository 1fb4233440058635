"""Takes a new table to a model's inputs, by way of the cases where it is a log or the like."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.data.checks.finding import Finding
from engine.data.dataset import Dataset
from engine.data.schema import ColumnSchema
from engine.data.steps.join import Join
from engine.data.steps.rebuilding import Rebuilding
from engine.data.steps.sequence import apply_step
from engine.data.steps.stage import KEPT, Stage
from engine.model.apply_recipe import JUDGED_LAST, PreparedRows, apply_recipe, required_columns
from engine.model.recipe import Recipe
from engine.model.required_columns import RequiredColumns

Names = Mapping[str, str]
Tables = Mapping[str, Dataset]
_OF_FILTERS = ("outside-filter",)  # The rows that a filter sets aside are simply not summed up.


def _levels(required: RequiredColumns) -> list[RequiredColumns]:
    """Return what is required of the cases and, unless the table has them, of each rawer table."""
    recipe = required.recipe
    if recipe.earlier is None:
        return [required]
    link = recipe.links[recipe.start - 1]
    assert isinstance(link.step, Rebuilding)
    sources = required.of_inputs.sources
    made = [name for name in sources if name not in link.reads]
    if 2 * sum(required.find(name) is not None for name in made) > len(made):
        return [required]
    needed = link.step.sources_of(sources)
    inputs = [each for each in link.inputs if each.name in needed]
    raw = required_columns(
        recipe.earlier, inputs, required.dataset, required.renamed, required.tables
    )
    return [required, *_levels(raw)]


def missing_columns(
    recipe: Recipe, inputs: Sequence[ColumnSchema], dataset: Dataset, renamed: Names, tables: Tables
) -> list[str]:
    required = _levels(required_columns(recipe, inputs, dataset, renamed, tables))[-1]
    return required.missing_columns(required.of_inputs)


def missing_joins(
    recipe: Recipe, inputs: Sequence[ColumnSchema], dataset: Dataset, tables: Tables
) -> list[Join]:
    levels = _levels(required_columns(recipe, inputs, dataset, {}, tables))
    return [join for each in reversed(levels) for join in each.missing_joins(each.of_inputs)]


def prepare_rows(
    recipe: Recipe,
    inputs: Sequence[ColumnSchema],
    dataset: Dataset,
    renamed: Names,
    tables: Tables,
    as_of: str = "",
) -> PreparedRows:
    """Return the model's inputs. From a log, the rows are its cases as of one cut-off."""
    *later, required = _levels(required_columns(recipe, inputs, dataset, renamed, tables))
    findings: list[Finding] = []
    for level in reversed(later):
        cases = _rebuild(level.recipe, required, as_of, findings)
        required = replace(level, dataset=cases, renamed={})
    if not recipe.start:  # Otherwise a history goes by the cut-off that the cases were given.
        required = replace(required, as_of=as_of)
    prepared = apply_recipe(required)
    return replace(prepared, findings=(*findings, *prepared.findings))


def _rebuild(recipe: Recipe, raw: RequiredColumns, as_of: str, findings: list[Finding]) -> Dataset:
    """Mend the raw table, and make the cases of it, with any columns that it has to spare."""
    link = recipe.links[recipe.start - 1]
    assert isinstance(link.step, Rebuilding)
    whole = replace(raw, inputs=link.inputs)
    inputs = [each for each in link.inputs if each in raw.inputs or whole.can_make(each.name)]
    mended = apply_recipe(replace(raw, inputs=inputs))
    findings += [each for each in mended.findings if each.code not in (*JUDGED_LAST, *_OF_FILTERS)]
    table = replace(mended.dataset, columns=mended.inputs, notes=())
    stage = Stage(table, np.where(mended.outside, 0, KEPT))
    after = apply_step(stage, link.step.on_day(as_of), (), recipe.start - 1, is_strict=False)
    outcome = after.outcomes[-1]
    findings += outcome.step.findings(outcome)
    return after.dataset
