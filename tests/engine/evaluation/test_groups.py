"""Under groups, the group is the unit of every interval, test and bootstrap."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import roc_auc_score

from engine.classifiers.entry import Choice
from engine.data.selection import ScoreColumn
from engine.jobs.control import Control
from engine.reporting.charts import roc
from engine.reporting.results import subgroups, tables
from engine.reporting.results.verdict import verdict
from engine.reporting.selection import ResultSelection
from engine.stats.metrics import ACCURACY, AUC
from engine.stats.sample import Sample
from engine.validation.plan import Scheme
from engine.validation.runner import make_workload
from engine.validation.studies.curves import learning_rows
from engine.validation.studies.importance import importance
from tests.support import analysed, codes, patients, reviewed, sites

GROUPED = Scheme("grouped", by="patient")
BY_SITE = Scheme("grouped", by="site")
MARKER = {"scores": (ScoreColumn("x0"),)}


def test_twelve_patients_with_random_labels_are_too_few(pool):
    frame = patients(12, 50)
    said = verdict(analysed(pool, frame, ["logistic", "tree"], scheme=GROUPED))
    assert (said.recommended, said.beats_baseline, said.tied) == (None, False, ())
    assert said.headline == "There are too few groups to tell"
    assert codes(reviewed(frame, scheme=GROUPED))["few-groups"].groups == 6
    assert "few-groups" not in codes(reviewed(patients(40, 5), scheme=GROUPED))


@pytest.mark.parametrize("keys", [[], ["naive-bayes"]], ids=["alone", "beside a classifier"])
def test_copying_each_patients_rows_adds_no_evidence_for_a_score(pool, keys):
    once = patients(40, 2, within=0)
    few, many = (
        analysed(pool, frame, keys, scheme=GROUPED, selection=MARKER)
        for frame in (once, pd.concat([once] * 10))
    )
    for metric in (AUC, ACCURACY):
        low, high = few.evaluations["x0"].interval(metric)
        assert many.evaluations["x0"].interval(metric) == approx((low, high), abs=0.03)
        assert high - low > 0.25
    assert verdict(many).recommended == "baseline"


def test_a_grouped_interval_is_widened_for_shared_training_rows(pool):
    # Each site has a slope of its own, so the jackknife is wider than any floor.
    frame, random = sites(30, 60), np.random.default_rng(0)
    slopes = np.repeat(random.normal(1.5, 3, 30), 60)
    frame["y"] = np.where(slopes * frame.x + random.logistic(size=len(frame)) > 0, "yes", "no")
    analysis = analysed(pool, frame[["site", "x", "y"]], scheme=BY_SITE)
    evaluation = analysis.evaluations["logistic"]
    left_out = evaluation.score(AUC).left_out()
    jackknife = np.sqrt(29 / 30 * ((left_out - left_out.mean()) ** 2).sum())
    reach = stats.t.ppf(0.975, evaluation.sample.degrees_of_freedom) * jackknife
    low, high = evaluation.interval(AUC)
    assert np.sqrt(1.4) * reach <= (high - low) / 2 <= 1.02 * np.sqrt(2) * reach


def test_the_jackknife_leaves_out_whole_groups(pool):
    frame = sites(12, 20)
    own = analysed(pool, frame, [], scheme=BY_SITE, selection={"scores": (ScoreColumn("x"),)})
    rest = [frame[frame.site != site] for site in sorted(set(frame.site))]
    expected = [roc_auc_score(each.y, each.x) for each in rest]
    assert sorted(own.ranked[0].score(AUC).left_out()) == approx(sorted(expected))
    right = [np.mean((each.x >= own.ranked[0].cut) == (each.y == "yes")) for each in rest]
    assert sorted(own.ranked[0].score(ACCURACY).left_out()) == approx(sorted(right))


def test_a_class_is_worth_its_groups_only_if_it_goes_with_them():
    groups = np.repeat(np.arange(20), 10)
    assert Sample(groups % 2, 2, groups).effective_class_sizes == approx([10, 10])
    assert Sample(np.arange(200) % 2, 2, groups).effective_class_sizes == approx([100, 100])


def test_the_bootstrap_draws_whole_groups(pool):
    analysis = analysed(pool, patients(20, 4), scheme=GROUPED)
    folds = analysis.run.folds
    weights = next(analysis.test_design.sample.bootstrap(1))
    assert len(set(weights)) > 1
    assert pd.Series(weights).groupby(folds.groups[folds.rows]).nunique().max() == 1


def test_signal_between_sites_is_seen_and_every_view_has_one_auc(pool):
    analysis = analysed(
        pool, sites(10, 80), scheme=BY_SITE, selection={"scores": (ScoreColumn("x"),)}
    )
    own, run = analysis.evaluations["logistic"], analysis.run
    assert own.value(AUC) == approx(roc_auc_score(run.y_true, own.result.predictions[:, 1]))
    assert own.value(AUC) > 0.75 and verdict(analysis).recommended == "logistic"
    (difference,) = analysis.pairwise
    assert difference.value == own.value(AUC) - analysis.evaluations["x"].value(AUC)
    curve = roc.roc(ResultSelection(analysis)).series[0]
    assert np.trapezoid(curve.y, curve.x) == approx(float(curve.note), abs=1e-3)


def test_a_fold_of_one_class_still_counts(pool):
    frame = sites(10, 20)
    frame.loc[frame.site == "S0", "y"] = "no"
    analysis = analysed(pool, frame, scheme=BY_SITE)
    scores = analysis.ranked[0].result.predictions[:, 1]
    assert analysis.ranked[0].value(AUC) == approx(roc_auc_score(analysis.run.y_true, scores))
    assert "pools all 10 folds" in tables.results_table(analysis).note


def test_a_period_of_one_class_still_counts(pool):
    frame = sites(6, 30).assign(site=np.arange(180))
    frame.loc[30:59, "y"] = "no"
    frame.loc[:9, "y"] = "yes"
    analysis = analysed(pool, frame, scheme=Scheme("time-ordered", 5, by="site"))
    scores = analysis.ranked[0].result.predictions[:, 1]
    assert analysis.ranked[0].value(AUC) == approx(roc_auc_score(analysis.run.y_true, scores))


def test_subgroup_intervals_count_groups(pool):
    frame = patients(40, 20, within=0)
    frame.insert(0, "ward", np.where(np.arange(800) < 400, "east", "west"))
    analysis = analysed(pool, frame, [], scheme=GROUPED, selection=MARKER)
    table = subgroups.subgroup_table(analysis, analysis.ranked[0], "ward").texts()
    low, high = map(float, table[1][3].split(" – "))
    assert high - low > 0.4
    alone = subgroups.threshold_table(analysis, analysis.ranked[0], "patient").texts()
    assert alone[1][7] == "too few groups"


def test_a_column_that_is_constant_within_groups_has_its_importance(pool):
    run = analysed(pool, sites(10, 40), scheme=BY_SITE, selection={"excluded": ("site",)}).run
    study = importance(run, Choice("logistic"), pool, Control())
    altitude, other = np.mean(study.held_out, axis=1)
    assert altitude > 0.2 and abs(other) < 0.03


def test_the_learning_curve_adds_whole_groups(pool):
    frame = patients(50, 10).assign(x0=lambda f: f.x0 + 2 * (f.y == "yes"))
    run = analysed(pool, frame, scheme=GROUPED).run
    work = make_workload(run.problem, run.plan, run.folds)
    assert {len(learning_rows(work, 0, parts)) % 10 for parts in (1, 2, 7)} == {0}
    assert set(np.bincount(run.folds.groups[learning_rows(work, 0, 2)])) == {0, 10}
