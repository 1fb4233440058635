"""What a column is called in charts and reports: its name or, if the plan says so, its label."""

from collections import Counter
from weakref import WeakKeyDictionary

from engine.data.dataset import Dataset
from engine.data.problem import Problem
from engine.validation.plan import Plan

_counted: WeakKeyDictionary[Dataset, Counter[str]] = WeakKeyDictionary()


def label_counts(dataset: Dataset) -> Counter[str]:
    if dataset not in _counted:
        _counted[dataset] = Counter(c.description for c in dataset.columns if c.description)
    return _counted[dataset]


def column_title(problem: Problem, plan: Plan, name: str) -> str:
    """A label that several columns share is followed by the name, to tell them apart."""
    column = problem.dataset.find(name) if plan.use_labels else None
    if column is None or not column.description:
        return name
    if label_counts(problem.dataset)[column.description] > 1:
        return f"{column.description} ({name})"
    return column.description
