"""Intervals hold, are no wider than needed, and do not move with the seed."""

from argparse import Namespace
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from engine.evaluation.errors import Contrast, validated_error
from engine.stats.metrics import ACCURACY, AUC, METRICS
from tests.benchmarks.quick_fits import held_out, logistic
from tests.benchmarks.simulation import HEADINGS, world_row
from tests.benchmarks.trials import Trial, folds_of, trial_of
from tests.benchmarks.worlds import EVEN, ONE_PASS, REPEATED, Rows


def only_logistic(values, y_true, trial, final_rows):
    yield "logistic", *held_out(logistic, values, y_true, trial.folds, final_rows)


def evaluated(scheme, seed):
    values, y_true, rows = Rows(300, EVEN).draw(np.random.default_rng(0), 1)
    folds = folds_of(scheme, y_true, rows, seed)
    predictions = {"logistic": held_out(logistic, values, y_true, folds, rows)[0]}
    return Trial(scheme, folds, y_true, values[:, 0], predictions, {}).analysis().evaluations


@pytest.mark.parametrize(
    ("world", "widest"),
    [
        ("200 rows", 1.3),
        ("600 days, drifting, best AUC 0.66", 1.4),
        ("40 groups, classes vary", 1.5),
    ],
)
def test_intervals_hold_are_short_and_find_a_signal(world, widest):
    row = world_row(world, Namespace(datasets=40, cache=None, defaults=False))
    figures = {name: float(text.rstrip("%")) for name, text in zip(HEADINGS[2:], row, strict=True)}
    assert min(figures[name] for name in ("AUC", "Accuracy", "Gap in AUC")) >= 88, figures
    assert figures["Over needed"] <= widest, figures
    assert (
        figures["Found"] >= (80 if "groups" in world else 90) and figures["Found in noise"] <= 7.5
    ), figures


def test_ten_seeds_give_one_interval():
    ends = [evaluated(REPEATED, seed)["logistic"].interval(AUC) for seed in range(10)]
    assert np.ptp(ends, axis=0).max() <= 0.02


def test_the_calibration_slopes_interval_holds_the_final_models():
    slope, held = METRICS["calibration_slope"], []
    for seed in range(60):
        trial = trial_of("200 rows", seed, 1, only_logistic)
        low, high = trial.analysis().evaluations["logistic"].interval(slope)
        held.append(low <= trial.truth["logistic"][slope.key] <= high)
    assert np.mean(held) >= 0.95


def test_repeats_of_unchanging_predictions_give_the_textbook_errors():
    marker = evaluated(REPEATED, 0)["marker"]
    by_row, _ = validated_error(marker.scored, Contrast(AUC, marker.score(AUC)))
    assert by_row.standard_error == approx(marker.scored.auc_score.delong_error)
    by_row, _ = validated_error(marker.scored, Contrast(ACCURACY, marker.score(ACCURACY)))
    right = marker.value(ACCURACY)
    assert by_row.standard_error == approx(np.sqrt(right * (1 - right) / 300), rel=1e-4)


@pytest.mark.parametrize("key", ["f1", "mcc", "balanced_accuracy", "brier"])
def test_each_rows_influence_gives_the_jackknifes_error(key):
    own = evaluated(ONE_PASS, 0)["logistic"]
    score = own.score(METRICS[key])
    influence = score.influence_within(own.scored.repeat_ids)
    assert influence @ influence == approx(299 * score.left_out().var(), rel=0.03)


def test_a_few_copies_in_time_order_leave_the_interval_as_it_was():
    trial = trial_of("600 days, drifting", 0, 1, only_logistic)
    groups = np.maximum(np.arange(600) - 1, 0).clip(max=596)
    with_copies = replace(trial, folds=replace(trial.folds, groups=groups))
    plain, grouped = (each.analysis().evaluations["logistic"] for each in (trial, with_copies))
    assert grouped.interval(AUC) == approx(plain.interval(AUC), abs=0.005)
