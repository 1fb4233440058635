"""What a model that is applied in the window can take from the data that it learned from."""

from collections.abc import Mapping

from engine.data.dataset import Dataset
from engine.data.problem import Problem
from engine.data.steps.join import joins_in
from engine.data.steps.sequence import apply_steps


def raw_rows(problem: Problem) -> Dataset:
    """Return the problem's rows before any step changed a cell, for a model to repeat the steps."""
    steps = [each for each in problem.selection.steps if each.is_reshaping]
    return apply_steps(problem.source, steps).dataset


def joined_tables(problem: Problem) -> Mapping[str, Dataset]:
    """Return the tables that the problem's own steps look columns up in."""
    tables = (join.table for join in joins_in(problem.selection.steps).values())
    return {table.digest: table.dataset for table in tables if table.dataset is not None}
