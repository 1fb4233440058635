"""Whether the study has enough cases for its columns."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.common import words
from engine.common.arrays import ratio
from engine.common.table import Table, table_of
from engine.data.dataset import Column
from engine.data.problem import Problem
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.risks import Risks
from engine.stats import sample_size as formulas
from engine.stats.sample_size import Criteria

_ASSUMED_SHARE = 0.15  # Of the largest R², where the rows show no signal to go by.
_MOST_PAIRED_CLASSES = 10
_DATE_PARAMETERS = 7


@dataclass(frozen=True)
class SampleSize:
    rows: int  # With groups, the independent rows that they are worth.
    parameters: int
    r_squared: float  # With many classes, that of the pair which needs most rows.
    is_assumed: bool
    criteria: Criteria

    @property
    def needed(self) -> int:
        return max(self.criteria)

    @property
    def is_enough(self) -> bool:
        return self.rows >= self.needed

    @property
    def may_overfit(self) -> bool:
        """The third criterion is the same however few the columns are."""
        return self.rows < max(self.criteria.shrinkage, self.criteria.optimism)


def _parameters(column: Column, problem: Problem) -> int:
    blank = column.blank[problem.rows]
    if column.kind == "text":
        return len(problem.classes) + 1
    own = _DATE_PARAMETERS if column.kind == "date" else 1
    if column.kind == "category":
        own = max(len(np.unique(column.values[problem.rows][~blank])) - 1, 0)
    return int(own + blank.any())


def _held_out_r_squared(each: Evaluation, first: int, second: int) -> float:
    """Of telling two classes apart, once the scale of the held-out predictions is mended."""
    scored = each.scored
    risks = scored.risks
    if risks is None:
        inside = np.isin(scored.y_true, (first, second))
        own, other = (scored.scores(code)[inside] for code in (first, second))
        risks = Risks(
            scored.y_true[inside] == first, np.nan_to_num(ratio(own, own + other), nan=0.5)
        )
    if not risks.hits.any() or risks.hits.all() or risks.line.weights[1] <= 0:
        return 0.0
    null = formulas.null_log_likelihood(float(risks.hits.mean()))
    return 1 - math.exp(2 * (null - risks.line.log_likelihood / len(risks.hits)))


def sample_size(analysis: Analysis, evaluation: Evaluation | None = None) -> SampleSize | None:
    """For this classifier's columns, or the leading one's. None where nothing was fitted.

    With many classes, every pair of them must have enough.
    """
    candidates = (evaluation or analysis.leader, *analysis.ranked)
    each = next((each for each in candidates if each.result.source == "fitted"), None)
    if each is None:
        return None
    problem, units = analysis.run.problem_of(each.result.choice), analysis.test_design.units
    parameters = sum(_parameters(column, problem) for column in problem.inputs)
    rows = len(problem)
    if analysis.run.folds.groups is not None:
        rows = round(rows * units.effective.sum() / units.rows_per_class.sum())
    shares = problem.counts / len(problem)
    is_known = analysis.has_signal and len(shares) <= _MOST_PAIRED_CLASSES
    overall = max(map(formulas.cases_for_risk, shares))
    sizes = []
    for first, second in combinations(np.flatnonzero(shares).tolist(), 2):
        both = shares[first] + shares[second]
        share = shares[first] / both
        seen = _held_out_r_squared(each, first, second) if is_known else 0.0
        is_assumed = seen < 1e-3
        r_squared = _ASSUMED_SHARE * formulas.largest_r_squared(share) if is_assumed else seen
        own = formulas.riley(parameters, share, r_squared)
        criteria = Criteria(
            math.ceil(own.shrinkage / both), math.ceil(own.optimism / both), overall
        )
        sizes.append(SampleSize(rows, parameters, r_squared, is_assumed, criteria))
    worst = max(sizes, key=lambda size: max(size.criteria.shrinkage, size.criteria.optimism))
    criteria = Criteria(*map(max, zip(*(size.criteria for size in sizes), strict=True)))
    return SampleSize(rows, parameters, worst.r_squared, worst.is_assumed, criteria)


def sample_size_text(analysis: Analysis, size: SampleSize) -> str:
    rows = words.counted(size.rows, "row")
    if analysis.run.folds.groups is not None:
        rows = f"the equal of {words.counted(size.rows, 'independent row')}"
    if not (size.is_enough or size.may_overfit):
        return (
            "By Riley's criteria the study has enough cases for its columns, but too few to know "
            f"the overall risk to within 5 points: {rows}, where {size.needed:,} are needed."
        )
    return (
        f"By Riley's criteria the study has {'enough' if size.is_enough else 'too few'} cases for "
        f"its columns: {rows}, where {size.needed:,} are needed for "
        f"{words.counted(size.parameters, 'parameter')}."
    )


def sample_size_table(analysis: Analysis, evaluation: Evaluation | None = None) -> Table | None:
    size = sample_size(analysis, evaluation)
    if size is None:
        return None
    aims = (
        "Little over-fitting: effects need shrinking by 10% at most",
        "Little optimism: the apparent R² is within 0.05 of the true",
        "The overall risk is known to within 5 points",
    )
    rows = [
        (aim, needed, size.rows, "yes" if size.rows >= needed else "no")
        for aim, needed in zip(aims, size.criteria, strict=True)
    ]
    source = "from the held-out predictions"
    if size.is_assumed:
        source = f"assumed, as {_ASSUMED_SHARE:.0%} of the most possible"
    note = (
        f"{sample_size_text(analysis, size)} Cox and Snell's R² is "
        f"{words.decimal(size.r_squared)}, {source}."
    )
    if analysis.positive is None:
        note += " Each pair of classes must have enough, and this is the neediest."
    return table_of(
        "Enough cases?",
        ["Criterion", ("Needed", words.tally), ("Rows", words.tally), "Met"],
        rows,
        note,
    )
