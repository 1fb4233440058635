"""Whether the study has enough cases for its columns, by the criteria of Riley and others."""

import math
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from engine.common.arrays import ratio
from engine.data.dataset import Column
from engine.data.problem import Problem
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.score_metrics import ScoreMetrics
from engine.stats import sample_size as formulas
from engine.stats.calibration import Risks
from engine.stats.sample_size import Criteria

ASSUMED_SHARE = 0.15  # Of the largest R², where the rows show no signal to go by.
_MOST_PAIRED_CLASSES = 10
_DATE_PARAMETERS = 7
_LEAST_R_SQUARED = 1e-3


@dataclass(frozen=True)
class SampleSize:
    rows: int  # With groups, the effective size.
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
        """Whether it fails a criterion that fewer columns would ease, as the third is not."""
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
    """Return Cox and Snell's R² between two classes, of the recalibrated held-out predictions."""
    scored = each.scored
    risks = scored.risks
    if risks is None:
        inside = np.isin(scored.y_true, (first, second))
        own, other = (scored.scores(code)[inside] for code in (first, second))
        y_prob = np.nan_to_num(ratio(own, own + other), nan=0.5)
        risks = Risks(scored.sample.one_vs_rest(first).take(inside), y_prob)
    if not risks.sample.class_counts.all() or risks.line.weights[1] <= 0:
        return 0.0
    null = formulas.null_log_likelihood(risks.sample.class_shares[1])
    return 1 - math.exp(2 * (null - risks.line.log_likelihood / risks.sample.total))


def sample_size(analysis: Analysis, evaluation: Evaluation | None = None) -> SampleSize | None:
    """Judge this classifier's columns, or the leading one's. Return None if nothing was fitted.

    With many classes, every pair of them must have enough.
    """
    candidates = (evaluation or analysis.leader, *analysis.ranked)
    each = next((each for each in candidates if each.result.source == "fitted"), None)
    if each is None:
        return None
    if analysis.run.real_shares is not None:  # What can be learned depends on the rows' own shares.
        design = analysis.run.test_design
        each = Evaluation(ScoreMetrics(design, each.result, analysis.positive), None)
    problem, tested = analysis.run.problem_of(each.result.choice), each.sample
    parameters = sum(_parameters(column, problem) for column in problem.inputs)
    rows = len(problem)
    if analysis.run.folds.groups is not None and not tested.has_centres:
        # Of all the rows, since a test of the latest may hold each group only once.
        rows = round(replace(problem.sample, groups=analysis.run.folds.groups).effective_size)
    elif problem.sample.is_weighted:
        rows = round(problem.sample.kish_size)
    shares = problem.sample.class_shares
    is_known = analysis.has_signal and len(shares) <= _MOST_PAIRED_CLASSES
    overall = max(map(formulas.cases_for_risk, shares))
    sizes = []
    for first, second in combinations(np.flatnonzero(shares).tolist(), 2):
        both = shares[first] + shares[second]
        share = shares[first] / both
        seen = _held_out_r_squared(each, first, second) if is_known else 0.0
        is_assumed = seen < _LEAST_R_SQUARED
        r_squared = ASSUMED_SHARE * formulas.largest_r_squared(share) if is_assumed else seen
        own = formulas.riley(parameters, share, r_squared)
        shrinkage, optimism = math.ceil(own.shrinkage / both), math.ceil(own.optimism / both)
        criteria = Criteria(shrinkage, optimism, overall)
        sizes.append(SampleSize(rows, parameters, r_squared, is_assumed, criteria))
    worst = max(sizes, key=lambda size: max(size.criteria.shrinkage, size.criteria.optimism))
    criteria = Criteria(*map(max, zip(*(size.criteria for size in sizes), strict=True)))
    return SampleSize(rows, parameters, worst.r_squared, worst.is_assumed, criteria)
