"""Seeded simulations: how often the clinical intervals hold, and the subgroups' test errs."""

from collections import Counter

import numpy as np
import pytest
from scipy.special import expit

from engine.evaluation.costs import saving_of
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.score_metrics import ScoreMetrics
from engine.evaluation.subgroups import Subgroup, homogeneity
from engine.stats.calibration import Points, fit_logistic
from engine.stats.metrics import AUC, METRICS
from engine.stats.sample import Sample
from engine.stats.thresholds import Threshold
from engine.validation import folds as folding
from engine.validation.folds import make_folds, one_test
from engine.validation.plan import Scheme
from engine.validation.run import Result

DRAWS = 80
KEYS = ["precision", *(key for key, each in METRICS.items() if each.is_clinical)]
COST = Threshold("cost", miss_cost=3)


def drawn(random, rows, size):
    """The rows of a group share part of their columns, and a risk that no column shows."""
    group = np.arange(rows) // size
    columns = 0.7 * (random.normal(size=(rows, 3)) + random.normal(size=(rows, 3))[group])
    odds = columns @ [1, 0.6, 0] - 0.6 + random.normal(size=rows)[group]
    return np.c_[np.ones(rows), columns], (random.random(rows) < expit(odds)).astype(int), group


def weights_of(design, y_true):
    return fit_logistic(design, Points.of(design[:, 0], Sample(y_true, 2))).weights


def scored(y_true, risks, folds, source):
    result = Result("it", source, predictions=np.c_[1 - risks, risks])
    return ScoreMetrics(folding.TestDesign.of(folds, Sample(y_true, 2)), result, 1)


@pytest.mark.parametrize("size", [1, 8])
def test_the_intervals_hold_what_the_model_does_on_new_rows(size):
    random = np.random.default_rng(size)
    fresh, fresh_truth, _ = drawn(random, 15_000, 1)
    held, alarms = Counter(), Counter()
    for draw in range(DRAWS):
        design, y_true, group = drawn(random, 480, size)
        scheme = Scheme("grouped", 5) if size > 1 else Scheme(folds=5, repeats=2)
        folds = make_folds(scheme, Sample(y_true, 2, group if size > 1 else None), draw)
        risks = [
            expit(
                design[folds.test(f)] @ weights_of(design[folds.train(f)], y_true[folds.train(f)])
            )
            for f in range(len(folds))
        ]
        own = scored(y_true, np.concatenate(risks), folds, "fitted")
        new_risks = expit(fresh @ weights_of(design, y_true))
        true = Evaluation(scored(fresh_truth, new_risks, one_test(len(fresh)), "model"), None)
        for key in KEYS:
            low, high = Evaluation(own, None).interval(METRICS[key])
            held[key] += low <= true.value(METRICS[key]) <= high
        by_cost = Evaluation(own, COST)
        saving, if_wrong = saving_of(by_cost), np.where(fresh_truth, 300, 100)
        mistakes = [flags != fresh_truth for flags in (saving.flags_all, new_risks >= by_cost.cut)]
        saved = np.mean(if_wrong * mistakes[0] - if_wrong * mistakes[1])
        held["cost"] += saving.interval[0] <= saved <= saving.interval[1]
        ward = group[folds.rows[folds.once]] % 3
        tests = [folds.once[ward == each] for each in range(3)]
        parts = [Subgroup("", each, Evaluation(own.within(each), None)) for each in tests]
        for metric in (AUC, METRICS["calibration_intercept"], METRICS["calibration_slope"]):
            alarms[metric.key] += homogeneity(parts, metric, own.sample).p_value < 0.05
    assert min(held.values()) >= 0.87 * DRAWS, held
    assert max(alarms.values()) <= 0.12 * DRAWS, alarms
