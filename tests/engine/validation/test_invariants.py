"""Small facts that large results rest on, and that no score would give away if they broke."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from statsmodels.stats.multitest import multipletests

from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.entry import Choice
from engine.data.dataset import Column
from engine.evaluation import comparison
from engine.evaluation.analysis import Analysis
from engine.model.encoding import DateEncoder
from engine.model.preprocessor import Preprocessor
from engine.stats.metrics import AUC, METRICS
from engine.stats.sample import Sample
from engine.stats.thresholds import Threshold
from engine.validation import fitting
from engine.validation.folds import make_folds
from engine.validation.plan import Scheme
from engine.validation.runner import make_workload
from tests.support import InProcess, analysed, final_model, noise, people, with_predictions

TRUTH = np.arange(60) % 2


@pytest.fixture(scope="module")
def analysis():
    keys = ["logistic", "naive-bayes", "tree"]
    return analysed(InProcess(), people(120), keys, scheme=Scheme(folds=3))


def test_each_repeat_has_its_own_shuffle():
    folds = make_folds(Scheme(folds=3, repeats=2), Sample(TRUTH, 2), 0)
    assert len({tuple(folds.test(fold)) for fold in range(6)}) == 6


def test_the_ratio_that_corrects_the_t_is_test_rows_over_training_rows():
    assert make_folds(Scheme(folds=5), Sample(TRUTH, 2), 0).test_to_train == approx(1 / 4)


def test_three_folds_that_agree_by_luck_give_no_narrow_interval():
    y_true = np.arange(300) % 2
    chance = np.empty(300)
    folds = with_predictions(y_true, np.full((300, 2), 0.5), scheme=Scheme(folds=3)).run.folds
    for fold in range(3):
        rows = folds.test(fold)
        for code in (0, 1):
            own = rows[y_true[rows] == code]
            chance[own] = np.linspace(0.1, 0.8, len(own)) + code * (0.02 + 0.01 * fold)
    own = with_predictions(y_true, np.column_stack([1 - chance, chance]), scheme=Scheme(folds=3))
    low, high = own.ranked[0].interval(AUC)
    assert high - low > 0.12


def test_both_families_of_tests_are_adjusted_by_holm(analysis):
    pairs = comparison.pairwise(analysis.ranked, AUC)
    leads = comparison.against_baseline(analysis.ranked, analysis.baseline, AUC)
    for family, raw in ((pairs, [p.p_value for p in pairs]), (leads, [p.p_better for p in leads])):
        adjusted = multipletests(raw, method="holm")[1]
        assert [each.p_adjusted for each in family] == approx(adjusted, rel=1e-6, abs=0)


def test_flagging_at_random_does_not_beat_the_baseline_by_f1():
    random = np.random.default_rng(0)
    y_true, guess = np.where(np.arange(600) % 4, "no", "yes"), random.random(600)
    own = with_predictions(y_true, np.column_stack([1 - guess, guess]), positive="yes")
    (lead,) = comparison.against_baseline(own.ranked, own.baseline, METRICS["f1"])
    assert lead.p_adjusted > 0.05


def test_a_threshold_picked_on_the_same_rows_is_discounted():
    own = analysed(InProcess(), noise(120), ["logistic"], scheme=Scheme(folds=4))
    plan = own.run.plan.with_threshold("logistic", Threshold("youden"))
    (picked,) = Analysis(own.run, own, plan).ranked
    accuracy = METRICS["accuracy"]
    fair = comparison.fair_value(picked, accuracy)
    assert fair == picked.cross_checked.value(accuracy) < picked.value(accuracy)


def test_tuning_leaves_a_changed_setting_alone():
    entry = CLASSIFIERS["tree"]
    tried = [{key for each in fitting.candidates_for(entry, fixed) for key, _ in each}
             for fixed in ({}, {"depth": 2})]  # fmt: skip
    assert tried[1] == tried[0] - {"depth"} != tried[0]


def test_tuning_takes_the_depth_that_the_pattern_needs():
    frame = noise(400, 3)
    frame["y"] = np.where(np.floor(frame.x0 * 2) % 2, "a", "b")
    own = analysed(InProcess(), frame, ["tree"], scheme=Scheme(folds=2), tune=True)
    assert own.ranked[0].value(AUC) > 0.9


def test_tuning_and_calibration_see_only_the_training_rows(analysis):
    run, key = analysis.run, "nearest-neighbours"
    work = replace(make_workload(run.problem, run.plan, run.folds), tune=True, calibrate=True)
    rows, tested = run.folds.train(0), run.folds.test(0)
    columns = []
    for column in work.columns:
        values = column.values.copy()
        values[tested] = values[tested[::-1]]
        columns.append(replace(column, values=values))
    fits = [
        fitting.fit_choice(each, Choice(key), rows, each.training(rows), 0)
        for each in (work, replace(work, columns=tuple(columns)))
    ]
    assert fits[0].model.members[0].calibration == approx(fits[1].model.members[0].calibration)
    chosen = fitting.fit_choice(work, Choice(key, fits[0].tuned), rows, work.training(rows), 0)
    assert fits[0].tuned != fitting.candidates_for(CLASSIFIERS[key], {})[0]
    assert chosen.model.members[0].calibration == approx(fits[0].model.members[0].calibration)


def test_the_final_model_learns_from_every_row(analysis):
    centres = final_model(analysis.run, Choice("logistic")).encoding.preprocessor.centres
    assert centres[0] == approx(people(120).age.mean())


def test_a_model_of_several_members_gives_their_mean(analysis):
    run = analysis.run
    models = [final_model(run, Choice(key)) for key in ("logistic", "tree")]
    both = replace(models[0], members=(*models[0].members, *models[1].members))
    *each, mean = (m.predict_proba(run.problem.inputs, run.problem.rows) for m in (*models, both))
    assert mean == approx(np.mean(each, axis=0))


def test_a_probability_at_the_threshold_is_positive(analysis):
    model = replace(final_model(analysis.run, Choice("logistic")), positive=1, threshold=0.25)
    assert model.predict(np.array([[0.75, 0.25], [0.76, 0.24]])).tolist() == [1, 0]


def test_a_blank_number_is_the_mean_and_a_new_category_is_none_of_the_known():
    raw = np.column_stack([100.0 + np.arange(60), TRUTH])
    preprocessor = Preprocessor.fit(raw, np.array([False, True]), Sample(TRUTH, 2))
    assert preprocessor.transform(np.array([[np.nan, 7]]), "scaled").tolist() == [[0, 0, 0]]


def test_an_evening_has_its_mornings_weekday():
    monday = np.datetime64("2024-01-01").astype(float)
    column = Column("when", "date", monday + np.array([0.1, 0.9, 1.0]))
    assert DateEncoder().transform(column, np.arange(3))[-1].tolist() == [0, 0, 1]
