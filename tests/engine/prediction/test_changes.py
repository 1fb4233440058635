"""Drift, falls and training rows: found where they are, and seldom where they are not."""

import numpy as np
import pytest
from scipy import stats

from engine.data.dataset import Column
from engine.prediction.track_record import SeenRows, _beta_binomial_tail, digests_of
from engine.stats.shift import category_shift
from tests.benchmarks.predicting import Trial
from tests.support import dataset_of


@pytest.fixture(scope="module")
def trials():
    return [Trial(400, seed, key) for key in ("logistic", "tree") for seed in range(5)]


@pytest.mark.parametrize("is_large", [False, True])
def test_like_files_seldom_get_a_finding(trials, is_large):
    if is_large:
        found = [{each.code for each in trial.population.findings} for trial in trials]
    else:
        found = [trial.codes(50) for trial in trials for _ in range(12)]
    for code in ("drift", "worse-than-validated", "training-rows"):
        assert np.mean([code in codes for codes in found]) <= 0.05


def test_the_gain_of_the_final_model_lies_in_the_validated_interval(trials):
    assert np.mean([trial.validated_covers() for trial in trials]) >= 0.9


def test_like_groups_are_not_taken_for_drift():
    trial = Trial(600, 0, group=20)
    assert np.mean(["drift" in trial.codes(400) for _ in range(20)]) <= 0.05


def test_a_large_shift_is_named_with_its_chances(trials):
    changes = trials[0].applied(1000, shift=0.8).changes
    assert changes.finding.columns == ("age",) and "mean chance of “Left”" in changes.finding.seen
    assert [row[:2] for row in changes.table().texts()[1:3]] == [
        ["Chance of leaving", "Shifted"],
        ["age", "Shifted"],
    ]
    for change in changes.listed:
        assert [change.old_shares.sum(), change.new_shares.sum()] == pytest.approx([1, 1])


def test_a_real_but_small_shift_is_no_finding():
    changes = Trial(20_000, 0).applied(50_000, shift=0.1).changes
    age = next(each for each in changes.columns if each.name == "age")
    assert age.shifts[-1].p_value < 1e-6 and changes.finding is None


def test_the_test_of_categories_is_scipys():
    table = np.array([[120, 50, 30], [40, 35, 25]])
    shift = category_shift(table[0] / 200, table[1] / 100, 200, 100)
    expected = stats.chi2_contingency(table, lambda_="log-likelihood").pvalue
    assert shift == pytest.approx((0.2, expected))


def test_the_tail_is_scipys():
    assert _beta_binomial_tail(7, 90, 1.5, 60) == pytest.approx(stats.betabinom.sf(6, 90, 1.5, 60))


def test_a_few_training_rows_are_noticed(trials):
    assert all(trial.notices(15, 200) for trial in trials)


def test_rows_that_coincide_by_nature_are_not_training_rows():
    random = np.random.default_rng(0)

    def votes(rows):
        answers = (random.random((10, rows)) < 0.25).astype(np.int32)
        return digests_of([Column("", "category", each) for each in answers], np.arange(rows))

    alarms = [SeenRows.of(votes(400), None).count_among(votes(300)) > 0 for _ in range(100)]
    assert np.mean(alarms) <= 0.05
    old = votes(400)
    assert SeenRows.of(old, None).count_among(old[:300]) == 300


def test_a_text_is_the_same_in_any_file():
    texts = [f"the parcel number {each} came late again" for each in range(60)]
    first, second = (
        dataset_of("\n".join(["note,y", *(f"{t},a" for t in each)])).columns[0]
        for each in (texts, texts[::-1])
    )
    assert first.kind == "text"
    rows = np.arange(60)
    assert digests_of([first], rows).tolist() == digests_of([second], rows[::-1]).tolist()
    assert len(set(digests_of([first], rows).tolist())) == 60
