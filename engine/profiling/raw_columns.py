"""The measurements behind a problem's inputs: mended by its steps, but not banded or rescaled."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from engine.common.errors import InputError
from engine.data.dataset import Column, Dataset
from engine.data.problem import Problem
from engine.data.reading.conform.table import conform_table
from engine.data.schema import ColumnSchema
from engine.data.steps.cut import Cut
from engine.data.steps.lineage import final_names, follow_renames, parents
from engine.data.steps.sequence import apply_step, count_reshaping, kinds_by_step, stage_before
from engine.data.steps.stage import Stage


def raw_columns(problem: Problem) -> list[Column]:
    """Return the inputs and existing scores, but for free text, in the table's order.

    What was made from one number alone gives way to that number. What was made from several
    columns, as a body mass index is, or from a log, is a measurement of its own.
    """
    by_name = {column.name: column for column in problem.columns} | _before_cuts(problem)
    start = count_reshaping(problem.selection.steps)
    made_from = parents([e for e in problem.outcomes[start:] if not e.step.attachments])

    def source(name: str) -> str:
        read = set(made_from.get(name, ()))
        only = by_name.get(read.pop()) if len(read) == 1 else None
        return source(only.name) if only and only.kind == "number" and only.name != name else name

    wanted = {source(column.name) for column in problem.inputs}
    wanted |= {score.column for score in problem.selection.scores}
    return [each for name, each in by_name.items() if name in wanted and each.kind != "text"]


def _before_cuts(problem: Problem) -> dict[str, Column]:
    """Return the numbers whose place bands have taken, by their final names."""
    selection, found = problem.selection, {}
    for position, outcome in enumerate(problem.outcomes):
        if isinstance(outcome.step, Cut) and outcome.alters:
            (name,) = final_names(outcome.alters, problem.outcomes[position:])
            stage = stage_before(problem.source, selection.steps, position, selection.kinds)
            column = stage.column(outcome.alters[0])
            is_whole = len(column.values) == len(problem.dataset)
            if column.kind == "number" and is_whole and name != selection.target:
                found[name] = replace(column, name=name)
    return found


def in_other_rows(problem: Problem, columns: Sequence[Column], other: Dataset) -> dict[str, Column]:
    """Return those of the raw columns that another table has, read and mended in the same way."""
    selection = problem.selection
    start = count_reshaping(selection.steps)
    own = stage_before(problem.source, selection.steps, start, selection.kinds).dataset
    outcomes = problem.outcomes[start:]
    needed = {follow_renames(each.name, outcomes, backwards=True)[-1] for each in columns}
    needed.update(name for outcome in outcomes for name in outcome.reads)
    stage = Stage.of(_read_like([c for c in own.columns if c.name in needed], other))
    kinds = kinds_by_step(selection.steps, selection.kinds)[start:]
    uncut = _before_cuts(problem)
    for position, outcome in enumerate(outcomes):
        step = outcome.fitted or outcome.step
        is_undone = isinstance(step, Cut) and any(
            name in uncut for name in final_names(outcome.alters, outcomes[position:])
        )
        if not (is_undone or step.is_reshaping or step.is_filter or step.attachments):
            with suppress(InputError):  # The table lacks a column that no model asked for.
                stage = apply_step(stage, step, kinds[position], position, is_strict=False)
    return {each.name: each for each in _read_like(columns, stage.dataset).columns}


def _read_like(columns: Sequence[Column], other: Dataset) -> Dataset:
    """Return the other table's columns of these names, in the same kinds, units and spellings."""
    schemas = [ColumnSchema.of(each) for each in columns if other.find(each.name)]
    return replace(other, columns=conform_table(schemas, other).columns)
