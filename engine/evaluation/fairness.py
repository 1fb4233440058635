"""Whether one threshold finds, or falsely flags, clearly more in one subgroup than in another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from engine.evaluation.analysis import Analysis
from engine.evaluation.comparison import ALPHA
from engine.evaluation.subgroups import Subgroup
from engine.stats.intervals import wilson

_LEAST_GAP = 0.05


class Rate(NamedTuple):
    subgroup: str
    share: float  # Of the rows of one class, that were flagged.
    size: float  # Effective.


class Disparity(NamedTuple):
    is_of_cases: bool  # Among the positive rows, and not among the others.
    most: Rate
    least: Rate


def _rates(analysis: Analysis, subgroups: Sequence[Subgroup], is_of_cases: bool) -> Iterator[Rate]:
    positive = analysis.positive
    for each in subgroups:
        sample = each.evaluation.sample
        if analysis.test_design.sample.has_centres:  # The question is of the people in these.
            sample = replace(sample, groups=None)
        is_own = (sample.y_true == positive) == is_of_cases
        if (own := sample.take(is_own.nonzero()[0])).total:
            flagged = each.evaluation.predicted[is_own] == positive
            yield Rate(each.name, own.mean(flagged), own.effective_size_of_rate(flagged))


def disparities(analysis: Analysis, subgroups: Sequence[Subgroup]) -> Iterator[Disparity]:
    """Take the two that are most surely apart, by Fisher's test, adjusted for every pair."""
    from scipy.stats import fisher_exact

    for is_of_cases in () if analysis.positive is None else (True, False):
        rates = list(_rates(analysis, subgroups, is_of_cases))
        if len(rates) < 2:
            continue
        most = max(rates, key=lambda each: wilson(each.share, each.size)[0])
        others = (each for each in rates if each is not most)
        least = min(others, key=lambda each: wilson(each.share, each.size)[1])
        counts = [[round(e.size * e.share), round(e.size * (1 - e.share))] for e in (most, least)]
        n_tests = len(rates) * (len(rates) - 1)  # The pairs, for each of the two shares.
        if most.share - least.share >= _LEAST_GAP and fisher_exact(counts)[1] * n_tests < ALPHA:
            yield Disparity(is_of_cases, most, least)
