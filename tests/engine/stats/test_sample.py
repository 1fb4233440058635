"""A Sample's counts, splits and effective sizes, against pandas, statsmodels and sums by hand."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from pytest import approx
from statsmodels.stats.proportion import proportion_confint

from engine.stats.sample import Sample

RANDOM = np.random.default_rng(0)
Y_TRUE = RANDOM.integers(3, size=200)
GROUPS = 2 * RANDOM.integers(25, size=200)
VALUES = RANDOM.normal(size=200) + RANDOM.normal(size=50)[GROUPS]


def test_counts_and_means_agree_with_pandas():
    sample, codes = Sample(Y_TRUE, 4), GROUPS % 3
    assert sample.class_shares == approx([*pd.Series(Y_TRUE).value_counts().sort_index() / 200, 0])
    assert (sample.counts_by(codes, 3)[:, :3] == pd.crosstab(codes, Y_TRUE).to_numpy()).all()
    assert (sample.confusion(codes)[:3, :3] == pd.crosstab(Y_TRUE, codes).to_numpy()).all()
    assert sample.mean_by(codes, VALUES) == approx(pd.Series(VALUES).groupby(codes).mean().values)


def test_a_row_that_is_tested_twice_counts_once():
    rows = np.r_[np.arange(200), np.arange(200)[::-1]]
    once, twice = Sample(Y_TRUE, 3, GROUPS), Sample(Y_TRUE[rows], 3, GROUPS[rows], row_ids=rows)
    assert twice.class_counts.tolist() == once.class_counts.tolist()
    assert (twice.effective_size, twice.kish_size) == (once.effective_size, once.kish_size)


def test_splits_keep_groups_whole_and_learn_only_from_the_past():
    for train, test in Sample(Y_TRUE, 3, GROUPS).split(4, 0):
        assert set(GROUPS[train]).isdisjoint(GROUPS[test])
    in_time = Sample(Y_TRUE, 3, times=GROUPS).split(4, 0)
    assert [GROUPS[train].max() < GROUPS[test].min() for train, test in in_time] == [True] * 4
    assert Sample(Y_TRUE, 3, np.zeros(200, int)).split(4, 0) == []


def test_the_sandwich_error_of_a_mean_is_statsmodels():
    fit = sm.OLS(VALUES, np.ones(200)).fit(cov_type="cluster", cov_kwds={"groups": GROUPS})
    assert Sample(Y_TRUE, 3, GROUPS).sandwich_error(VALUES / 200).standard_error == approx(
        fit.bse[0]
    )


def test_without_groups_every_effective_size_is_the_number_of_rows():
    sample, hits = Sample(Y_TRUE, 3), Y_TRUE == 0
    assert sample.kish_size == sample.effective_size == sample.effective_size_of_rate(hits) == 200
    assert sample.rate_interval(hits) == approx(proportion_confint(hits.sum(), 200, 0.05, "wilson"))


def test_kish_size_is_low_where_one_group_holds_most_rows():
    assert Sample.unlabelled(10, np.array([0] * 8 + [3, 7])).kish_size == approx(100 / 66)
