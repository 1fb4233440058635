"""A column's title, under its old signature."""

from typing import Any

from engine.data.problem import Problem
from engine.profiling import columns


def column_title(problem: Problem, plan: Any, name: str) -> str:
    return columns.column_title(problem.dataset, name, plan.use_labels)
