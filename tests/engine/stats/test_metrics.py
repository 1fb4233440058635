import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn import metrics as sk

from engine.common import words
from engine.stats.auc import SortedScores
from engine.stats.curves import ThresholdCounts
from engine.stats.intervals import Estimate, corrected_t, holm, mcnemar, wilson
from engine.stats.metrics import METRICS, Counts
from engine.stats.sample import Sample
from tests.support import shared

seeds = st.integers(0, 10_000)


def two_classes(positive):
    return Sample(np.array(positive, int), 2)


def tied_scores(seed, rows=60):
    random = np.random.default_rng(seed)
    positive = np.r_[True, False, random.random(rows - 2) < 0.4]
    return positive, (random.random(rows) + 0.3 * positive).round(1)


@pytest.mark.parametrize(
    ("y_true", "scores", "expected"),
    [
        ([0, 0, 1, 1], [0.1, 0.2, 0.3, 0.4], 1.0),
        ([0, 1], [0.9, 0.1], 0.0),
        ([1, 1, 0, 0], [0.5] * 4, 0.5),
        ([0, 0, 1, 1], [0.5] * 4, 0.5),
    ],
)
def test_auc_comes_from_scores_and_is_never_flipped(y_true, scores, expected):
    assert SortedScores(two_classes(y_true), np.array(scores)).per_fold() == [expected]


def test_a_tie_is_one_diagonal_step():
    sweep = ThresholdCounts.of(two_classes([1, 1, 0, 0]), np.full(4, 0.5))
    assert (sweep.false_alarm_rate.tolist(), sweep.sensitivity.tolist()) == ([0, 1], [0, 1])


@given(seeds)
def test_curves_and_weighted_fold_aucs_match_scikit_learn(seed):
    positive, scores = tied_scores(seed)
    sweep = ThresholdCounts.of(two_classes(positive), scores)
    x, y, _ = sk.roc_curve(positive, scores, drop_intermediate=False)
    assert (sweep.false_alarm_rate, sweep.sensitivity) == (approx(x), approx(y))
    assert sweep.average_precision == approx(sk.average_precision_score(positive, scores))
    assert sweep.found[sweep.step_at(0.6)] == np.sum(positive & (scores >= 0.6))
    fold, weights = np.arange(60) // 30, 1.0 + np.arange(60) % 3
    good, pairs = SortedScores(two_classes(positive), scores, fold).pairs(weights)
    expected = [
        sk.roc_auc_score(positive[fold == f], scores[fold == f], sample_weight=weights[fold == f])
        for f in (0, 1)
    ]
    assert good / pairs == approx(expected)


@given(seeds, st.sampled_from([2, 4]))
def test_every_score_matches_scikit_learn(seed, classes):
    random = np.random.default_rng(seed)
    y_true = np.resize(np.arange(classes), 80)
    probabilities = random.dirichlet(np.ones(classes), 80)
    predicted = probabilities.argmax(axis=1)
    counts = Counts.of(sk.confusion_matrix(y_true, predicted), 1 if classes == 2 else None)
    average = {"average": "binary" if classes == 2 else "macro"}
    expected = {
        "accuracy": sk.accuracy_score(y_true, predicted),
        "sensitivity": sk.recall_score(y_true, predicted, **average),
        "precision": sk.precision_score(y_true, predicted, **average),
        "f1": sk.f1_score(y_true, predicted, **average),
        "balanced_accuracy": sk.balanced_accuracy_score(y_true, predicted),
        "mcc": sk.matthews_corrcoef(y_true, predicted),
    }
    assert {key: METRICS[key].of_counts(counts) for key in expected} == approx(expected)
    scores = probabilities[:, 1] if classes == 2 else probabilities
    expected["log_loss"] = sk.log_loss(y_true, probabilities)
    expected["brier"] = sk.brier_score_loss(y_true, probabilities)
    expected["auc"] = sk.roc_auc_score(y_true, scores, multi_class="ovr")
    expected["average_precision"] = sk.average_precision_score(y_true, scores)
    sample = Sample(y_true, classes)
    found = {key: METRICS[key].of_probabilities(sample, probabilities) for key in expected}
    assert found == approx(expected)


@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_every_entry_has_one_function_and_what_its_interval_needs(metric):
    assert (metric.of_counts is None) != (metric.of_scores is None)
    assert (metric.rate is not None) == (metric.interval == "rate")
    assert not (metric.can_rank and metric.is_clinical)


def test_the_rain_counts_are_read_along_the_right_axis():
    counts = Counts.of(np.array([[20892, 1175], [3086, 3286]]), 1)
    expected = {
        "accuracy": 0.85017,
        "precision": 0.7366,
        "sensitivity": 0.5157,
        "specificity": 0.9468,
        "f1": 0.6067,
    }
    assert {key: METRICS[key].of_counts(counts) for key in expected} == approx(expected, abs=6e-5)
    assert counts.actual.max() / counts.total == approx(0.77594, abs=1e-5)


def test_mcnemar_reference():
    root = mcnemar(150, 86)
    assert root**2 == approx(16.818, abs=1e-3)
    assert Estimate(root, 1).p_two_sided == approx(4.115e-05, rel=1e-3)


def test_nadeau_bengio_reference():
    folds = pd.read_csv(shared("reference/nadeau_bengio_fold_scores.csv"))
    tests = [
        corrected_t((folds.rbf - folds[name]).to_numpy(), 10 / 90) for name in folds.columns[1:]
    ]
    assert [test.statistic for test in tests] == approx([0.750, 1.657, 4.565], abs=1e-3)
    assert tests[0].p_above_zero == approx(0.227, abs=1e-3)


@pytest.mark.parametrize(("hits", "count"), [(0, 20), (7, 20), (50, 50)])
def test_wilson_matches_scipy(hits, count):
    assert wilson(hits / count, count) == approx(
        tuple(stats.binomtest(hits, count).proportion_ci(method="wilson"))
    )


def test_holm_steps_down_and_passes_over_missing_tests():
    assert holm([0.04, np.nan, 0.01, 0.03]) == approx([0.06, np.nan, 0.03, 0.06], nan_ok=True)


def test_only_a_perfect_score_is_written_as_one():
    written = [words.decimal(value) for value in (0.9994, 0.99972, 0.999999, 1.0, -1e-9)]
    assert written == ["0.999", "0.9997", "0.9999", "1.000", "0.000"]
