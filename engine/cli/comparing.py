"""Column sets and the primary comparison: their flags, and comparisons as JSON."""

import math
from argparse import Namespace
from dataclasses import replace
from typing import Any

from engine.common import words
from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.names import match_label
from engine.data.selection import ColumnSet
from engine.evaluation.analysis import Analysis
from engine.evaluation.comparison import Difference
from engine.reporting.results.added_value import added_values
from engine.reporting.results.sample_size import sample_size
from engine.validation.column_sets import with_column_sets
from engine.validation.plan import Plan


def with_comparisons(plan: Plan, asked: Namespace, dataset: Dataset) -> Plan:
    if asked.column_set:
        sets = [ColumnSet(name.strip(), _columns(text, dataset)) for name, text in asked.column_set]
        plan = with_column_sets(plan, sets)
        _require_heeded(plan, asked, dataset)
    if not asked.primary:
        return plan
    first, second = (_key(text, plan) for text in asked.primary)
    if first == second:
        raise InputError("--primary needs two different results.")
    return replace(plan, primary=(first, second))


def _require_heeded(plan: Plan, asked: Namespace, dataset: Dataset) -> None:
    if not plan.fitted_choices:
        raise InputError("--column-set needs a classifier. Add one with --classifiers.")
    named = plan.selection.set_columns
    if both := [name for name in asked.exclude if dataset.column(name).name in named]:
        raise InputError(f"{words.named(both)} is in a column set, and given to --exclude too.")
    if idle := [name for name in asked.include if dataset.column(name).name not in named]:
        raise InputError(f"{words.named(idle)} is given to --include, but is in no column set.")


def _columns(text: str, dataset: Dataset) -> tuple[str, ...]:
    """A column's own name may hold commas, so the longest run of pieces that names one is taken."""
    pieces = text.split(",")
    names = []
    while pieces:
        runs = (
            count for count in range(len(pieces), 1, -1) if dataset.find(",".join(pieces[:count]))
        )
        count = next(runs, 1)
        if name := ",".join(pieces[:count]).strip():
            names.append(dataset.column(name).name)
        del pieces[:count]
    return tuple(dict.fromkeys(names))


def _key(text: str, plan: Plan) -> str:
    key = text if text in plan.keys else match_label(text, plan.keys)
    if key is None:
        raise InputError(
            f"This run has no result {words.quoted(text)}. --primary takes two of "
            f"{words.named(plan.keys, 20)}."
        )
    return key


def _number(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _difference_json(each: Difference) -> dict[str, Any]:
    return {
        "first": each.first.key,
        "second": each.second.key,
        "difference": _number(each.value),
        "interval": each.interval and [float(end) for end in each.interval],
        "p": _number(each.p_value),
        "adjusted_p": _number(each.p_adjusted),
        "test": each.method or None,
        "primary": each.is_primary,
    }


def comparisons_json(analysis: Analysis) -> dict[str, Any]:
    answer: dict[str, Any] = {"comparisons": list(map(_difference_json, analysis.pairwise))}
    if sets := analysis.run.plan.selection.column_sets:
        answer["column_sets"] = {each.name: list(each.columns) for each in sets}
        answer["added_value"] = list(map(_difference_json, added_values(analysis)))
    if size := sample_size(analysis):
        answer["sample_size"] = {
            "rows": size.rows,
            "needed": size.needed,
            "enough": size.is_enough,
            "parameters": size.parameters,
            "r_squared": size.r_squared,
            "criteria": size.criteria._asdict(),
        }
    return answer
