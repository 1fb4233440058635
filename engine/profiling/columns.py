"""The list of a dataset's columns, and the sentence that sums them up."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.common import words
from engine.common.table import Field, Table
from engine.data.dataset import Column
from engine.jobs.control import Control
from engine.profiling import separation
from engine.profiling.labels import column_title
from engine.validation.checked_plan import CheckedPlan


@dataclass(frozen=True, eq=False)
class ColumnFacts:
    column: Column
    blank: float  # As a share of the rows that are used.
    is_used: bool = True
    is_target: bool = False
    separation: float = math.nan
    clearly_differs: bool = False

    def matches(self, search: str) -> bool:
        text = f"{self.column.name} {self.column.description}".casefold()
        return all(word in text for word in search.casefold().split())


def column_facts(reviewed: CheckedPlan, control: Control) -> list[ColumnFacts]:
    """The target first, then the others in the table's order."""
    problem = reviewed.problem
    groups = reviewed.folds.groups if reviewed.folds else None
    found = separation.separations(problem, groups, control)
    used = set(problem.inputs)
    target = problem.dataset.column(problem.selection.target)
    facts = [ColumnFacts(target, len(problem.unlabelled) / len(problem.dataset), is_target=True)]
    for column in problem.columns:
        control.check()
        value, p = found[column.name]
        facts.append(
            ColumnFacts(
                column,
                blank=np.count_nonzero(column.blank[problem.rows]) / len(problem),
                is_used=column in used,
                separation=value,
                clearly_differs=value > 0 and p * len(used) < 0.05,
            )
        )
    return facts


def _two_places(value: float) -> str:
    return words.DASH if math.isnan(value) else f"{value:.2f}"


def columns_table(facts: Sequence[ColumnFacts]) -> Table:
    names = [each.column.name for each in facts]
    kinds = ["target" if each.is_target else each.column.kind for each in facts]
    return Table(
        "Columns",
        [
            Field("Column", names, tip="Ticked columns are learned from."),
            Field("Kind", kinds),
            Field("Blank", [each.blank for each in facts], words.share),
            Field("Signal", [f.separation for f in facts], _two_places, separation.MEANING),
        ],
    )


def data_sentence(reviewed: CheckedPlan, facts: Sequence[ColumnFacts]) -> tuple[str, str]:
    """What the rows are, and which columns tell their classes apart."""
    problem, plan = reviewed.problem, reviewed.plan

    def title(name: str) -> str:
        return words.clipped(column_title(problem, plan, name), 40)

    rows, target = words.counted(len(problem), "row"), title(problem.selection.target)
    first = f"{rows}, in {len(problem.classes)} classes of {target}."
    if plan.positive in problem.classes:
        share = problem.counts[problem.classes.index(plan.positive)] / len(problem)
        positive = words.clipped(plan.positive, 40)
        first = f"{rows}, {words.percent(share)} of them {target} = {positive}."
    clear = [each for each in facts if each.is_used and each.clearly_differs]
    names = [title(f.column.name) for f in sorted(clear, key=lambda each: -each.separation)[:3]]
    if not names:
        return first, "No column on its own differs clearly between the classes."
    verb = "differs" if len(names) == 1 else "differ"
    return first, f"{words.named(names)} {verb} most between the classes."
