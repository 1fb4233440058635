"""A model that has gone wrong is noticed: when it is fitted, and when it meets new outcomes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.classifiers.entry import Choice
from engine.common.errors import InputError
from engine.jobs.control import Control
from engine.prediction import final_model, trained_model
from engine.prediction.predictions import predict
from engine.prediction.result import separate_test
from engine.validation.fitting import fit_all_rows
from engine.validation.plan import Scheme
from tests.support import InProcess, analysed, dataset_of, noise

ONCE = Scheme("k-fold", folds=5, repeats=1)


def cohort(rows, seed, slope=1.0, intercept=-2.0):
    random = np.random.default_rng(seed)
    x = random.normal(size=rows)
    is_case = slope * x + intercept + random.logistic(size=rows) > 0
    return pd.DataFrame({"x": x.round(4), "y": np.where(is_case, "yes", "no")})


@pytest.fixture(scope="module")
def analysis(pool):
    return analysed(pool, cohort(3000, 0), scheme=ONCE)


@pytest.fixture(scope="module")
def model(pool, analysis):
    return trained_model.fit(analysis, "logistic", pool, Control())


def alarms(model, frame):
    predictions = predict(model, dataset_of(frame), InProcess(), Control())
    return {each.code: each for each in separate_test([predictions])[1]}


def test_twice_the_cases_raise_an_alarm_though_the_ranking_holds(model):
    found = alarms(model, cohort(1000, 1, intercept=-1.1))
    assert list(found) == ["miscalibrated"] and "too low" in found["miscalibrated"].seen
    assert found["miscalibrated"].observed > 1.6 * found["miscalibrated"].expected


def test_chances_that_are_too_sure_raise_an_alarm(model):
    found = alarms(model, cohort(2000, 1, slope=0.4, intercept=-1.75))
    assert "too sure" in found["miscalibrated"].seen and "worse-than-validated" in found


@pytest.mark.parametrize("rows", [150, 1000])
def test_rows_like_the_old_seldom_raise_one(model, rows):
    raised = ["miscalibrated" in alarms(model, cohort(rows, seed)) for seed in range(1, 41)]
    assert np.mean(raised) <= 0.05


def test_a_fall_of_seven_points_of_auc_is_nearly_always_caught(model):
    found = [alarms(model, cohort(1500, seed, 0.68, -1.85)) for seed in range(1, 21)]
    assert np.mean(["worse-than-validated" in each for each in found]) >= 0.8


def flatten(monkeypatch, times):
    """Make that many final fits nearly flat, as a penalty chosen on too few cases does."""
    seeds = []

    def fit(work, choice):
        seeds.append(work.seed)
        if len(seeds) <= times:
            choice = replace(choice, settings=(("regularisation", 1e6),))
        return fit_all_rows(work, choice)

    monkeypatch.setattr(final_model, "fit_all_rows", fit)
    return seeds


def test_a_final_model_unlike_its_folds_is_fitted_again(analysis, monkeypatch):
    seeds = flatten(monkeypatch, 1)
    model = trained_model.fit(analysis, "logistic", InProcess(), Control())
    chances = predict(model, dataset_of(cohort(200, 1)), InProcess(), Control()).probabilities
    assert len(set(seeds)) == 2 and np.ptp(chances[:, 1]) > 0.3


def test_one_that_stays_unlike_them_is_refused(analysis, monkeypatch):
    flatten(monkeypatch, 99)
    with pytest.raises(InputError, match="far less than it did in validation"):
        trained_model.fit(analysis, "logistic", InProcess(), Control())


def test_a_flat_model_of_noise_is_no_fault(pool, monkeypatch):
    of_noise = analysed(pool, noise(), [Choice("logistic")], scheme=ONCE)
    seeds = flatten(monkeypatch, 99)
    trained_model.fit(of_noise, "logistic", InProcess(), Control())
    assert len(seeds) == 1
