from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from engine.classifiers.entry import Choice
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control, Progress
from engine.stats.metrics import AUC, METRICS
from engine.stats.sample import Sample
from engine.validation import forecast
from engine.validation.folds import make_folds
from engine.validation.plan import Scheme
from engine.validation.run import Run
from engine.validation.runner import make_workload, run_plan
from tests.support import analysed, noise, people, read_shared, reviewed

seeds = st.integers(0, 10_000)


def drawn(seed, rows=83):
    random = np.random.default_rng(seed)
    return random.choice(3, rows, p=[0.7, 0.25, 0.05]), random.integers(20, size=rows)


@given(seeds, st.integers(2, 10))
def test_k_fold_tests_every_row_once_a_repeat_in_stratified_folds(seed, count):
    y_true, _ = drawn(seed)
    folds = make_folds(Scheme(folds=count, repeats=2), Sample(y_true, 3), seed)
    assert np.bincount(folds.rows).tolist() == [2] * 83
    per_fold = [np.bincount(y_true[folds.test(fold)], minlength=3) for fold in range(len(folds))]
    assert np.ptp(per_fold, axis=0).max() <= 1
    assert sorted([*folds.train(1), *folds.test(1)]) == list(range(83))


@given(seeds)
def test_groups_and_dates_are_never_split(seed):
    y_true, groups = drawn(seed)
    grouped = make_folds(Scheme("grouped", 5), Sample(y_true, 3, groups), seed)
    timed = make_folds(Scheme("time-ordered", 5), Sample(y_true, 3, times=groups), seed)
    assert sorted(grouped.rows) == list(range(83))
    for fold in range(5):
        assert not set(groups[grouped.test(fold)]) & set(groups[grouped.train(fold)])
        assert groups[timed.train(fold)].max() < groups[timed.test(fold)].min()
        assert len(timed.train(fold)) == timed.train_sizes[fold]


def test_hold_out_and_subsampling_take_their_share_of_each_class():
    y_true = np.repeat([0, 1], [160, 40])
    held_out = make_folds(Scheme("holdout"), Sample(y_true, 2), 0).rows
    assert np.bincount(y_true[held_out]).tolist() == [16, 4]
    folds = make_folds(Scheme("subsampling", repeats=3, test_share=0.25), Sample(y_true, 2), 0)
    assert folds.sizes.tolist() == [50] * 3 and set(folds.test(0)) != set(folds.test(1))


@pytest.mark.parametrize(
    ("scheme", "message"),
    [
        (Scheme(folds=30), "20 rows are too few for 30 folds"),
        (Scheme("grouped", by="id"), "forms no groups"),
        (Scheme("grouped", by="plan"), "only 3 groups"),
        (Scheme("time-ordered", by="plan"), "holds no dates"),
    ],
)
def test_a_scheme_that_cannot_run_says_why(scheme, message):
    assert message in reviewed(people(20), scheme=scheme).error


def test_one_or_two_workers_give_identical_results(pool, monkeypatch):
    checked = reviewed(
        people(), ["mlp", "rotation-forest", "rbf-network", "boosting"], scheme=Scheme(folds=3)
    )
    two = run_plan(checked, pool, Control())
    monkeypatch.setattr(pool, "size", 1)
    one = run_plan(checked, pool, Control())
    assert {r.key: r.predictions.tolist() for r in one.results} == {
        r.key: r.predictions.tolist() for r in two.results
    }


def test_results_arrive_quick_first_and_cancel_keeps_them(pool):
    slow, news = Choice("random-forest", (("trees", 2000),)), []

    def report(each):
        news.append(each)
        if isinstance(each, Run) and len(each.results) == 2:
            control.cancel()

    control = Control(report)
    run = run_plan(reviewed(people(), [slow, "naive-bayes"]), pool, control)
    assert [result.key for result in run.results] == ["baseline", "naive-bayes"]
    assert run.unfinished == (slow,)
    assert all(each.seconds_left > 0 for each in news if isinstance(each, Progress))


def test_a_rerun_fits_only_what_changed_and_twins_are_told_apart(pool):
    first = reviewed(people(), ["logistic", "tree"])
    earlier = run_plan(first, pool, Control())
    choices = (*first.plan.classifiers, Choice("tree", (("depth", 1),), 2))
    later = run_plan(
        replace(first, plan=replace(first.plan, classifiers=choices)), pool, Control(), earlier
    )
    old = {result.key: result.predictions for result in earlier.results}
    assert [r.key for r in later.results[1:] if r.predictions is not old.get(r.key)] == ["tree-2"]
    assert {later.name(r) for r in later.results} > {
        "Decision tree (depth 1)",
        "Decision tree (depth unlimited)",
    }
    reseeded = run_plan(
        reviewed(first.problem.dataset, ["logistic"], seed=1), pool, Control(), earlier
    )
    assert reseeded.results[1].predictions is not old["logistic"]


def test_tuning_leaves_wide_noise_near_chance(pool):
    keys = ["logistic", "naive-bayes"]
    analysis = analysed(pool, noise(50, 2000), keys, tune=True, scheme=Scheme(folds=5))
    assert [each.value(AUC) for each in analysis.ranked] == approx([0.5, 0.5], abs=0.17)


def test_tuning_lifts_an_unlimited_tree_and_says_what_it_chose(pool):
    tree = analysed(
        pool, read_shared("published/Telco-Customer-Churn.csv"), ["tree"], tune=True
    ).ranked[0]
    assert tree.value(AUC) >= 0.82
    assert all(set(dict(fold.tuned)) == {"depth", "leaf"} for fold in tree.result.facts)


@pytest.mark.parametrize("key", ["grouped", "time-ordered"])
def test_inner_folds_honour_groups_and_time(key):
    frame = noise(120)
    frame.insert(0, "unit", np.arange(120) // 4)
    checked = reviewed(frame, scheme=Scheme(key, 3, by="unit"))
    rows = checked.folds.train(2)
    splits = (
        make_workload(checked.problem, checked.plan, checked.folds).sample.take(rows).split(3, 0)
    )
    assert len(splits) == 3
    for split in splits:
        train, test = rows[split.train] // 4, rows[split.test] // 4
        assert train.max() < test.min() if key == "time-ordered" else not set(train) & set(test)


def test_calibration_mends_overconfidence(pool, raw_chances):
    frame = people(600)
    for copy in range(6):
        frame.insert(1, f"age {copy}", frame.age + copy)
    plain, mended = (
        analysed(pool, frame, ["naive-bayes"], calibrate=on).ranked[0] for on in (False, True)
    )
    assert mended.value(METRICS["log_loss"]) < 0.7 * plain.value(METRICS["log_loss"])


def test_a_very_long_run_is_announced_with_a_cheaper_plan():
    checked = reviewed(noise(100_000, 3), ["svm"], scheme=Scheme("leave-one-out"))
    warning = forecast.cost_warning(checked, 2)
    assert "support vectors" in warning.message and warning.cheaper.scheme == Scheme()
    assert dict(warning.cheaper.classifiers[0].settings) == {"most_rows": 5000}
    assert forecast.cost_warning(reviewed(people()), 2) is None


def test_little_free_memory_means_fewer_workers_and_a_warning(monkeypatch):
    checked = reviewed(people())
    monkeypatch.setattr(forecast, "free_bytes", lambda: 1_400_000_000)
    assert forecast.worker_count(checked.problem, 16) == 2
    monkeypatch.setattr(forecast, "free_bytes", lambda: 100_000_000)
    assert "GB of memory" in forecast.cost_warning(checked, 16).message


def test_rain_hold_out_reference(pool):
    checked = reviewed(read_shared("benchmark/rain.csv"), scheme=Scheme("holdout", test_share=0.2))
    logistic = Analysis(run_plan(checked, pool, Control())).ranked[0]
    assert [logistic.value(METRICS[key]) for key in ("accuracy", "auc")] == approx(
        [0.850, 0.873], abs=0.01
    )
    # The reference, 0.52, filled blanks with a constant. Estimated ones find a few more.
    assert 0.51 <= logistic.value(METRICS["sensitivity"]) <= 0.56
