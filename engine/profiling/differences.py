"""Tests of whether a column differs between independent, equally weighted sets of rows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Array

_LEAST_EXPECTED = 5
_DRAWS = 9999


class Difference(NamedTuple):
    p: float
    test: str = ""


UNTESTED = Difference(math.nan)


def of_means(parts: Sequence[Array]) -> Difference:
    from scipy import stats

    varying = sum(len(each) > 1 and np.ptp(each) > 0 for each in parts)
    if len(parts) == 2 and varying and min(map(len, parts)) > 1:
        moments = (value for e in parts for value in (e.mean(), e.std(ddof=1), len(e)))
        p = stats.ttest_ind_from_stats(*moments, equal_var=False).pvalue
        return Difference(float(p), "Welch's t-test")
    if len(parts) < 2 or varying < len(parts):
        return UNTESTED
    return Difference(float(stats.f_oneway(*parts, equal_var=False).pvalue), "Welch's ANOVA")


def of_ranks(parts: Sequence[Array]) -> Difference:
    from scipy import stats

    if len(parts) < 2 or not np.ptp(np.concatenate(parts)):
        return UNTESTED
    if len(parts) == 2:
        return Difference(float(stats.mannwhitneyu(*parts).pvalue), "the Mann–Whitney test")
    return Difference(float(stats.kruskal(*parts).pvalue), "the Kruskal–Wallis test")


def of_counts(counts: Array) -> Difference:
    """Use Pearson's test or, where a cell expects under five rows, one that needs no minimum."""
    from scipy import stats

    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)].astype(int)
    if min(counts.shape) < 2:
        return UNTESTED
    pearson = stats.chi2_contingency(counts, correction=False)
    expected = pearson.expected_freq
    if expected.min() >= _LEAST_EXPECTED:
        return Difference(float(pearson.pvalue), "Pearson's chi-squared test")
    if counts.shape == (2, 2):
        return Difference(float(stats.fisher_exact(counts).pvalue), "Fisher's exact test")
    tables = stats.random_table(counts.sum(axis=1), counts.sum(axis=0), seed=0).rvs(_DRAWS)
    drawn = ((tables - expected) ** 2 / expected).sum(axis=(1, 2))
    p = (1 + np.sum(drawn >= pearson.statistic * (1 - 1e-9))) / (1 + _DRAWS)
    return Difference(float(p), "a Monte Carlo chi-squared test")
