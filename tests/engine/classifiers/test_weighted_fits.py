"""Every classifier of the catalogue, and the encoding that they share, under weights."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.entry import Choice
from engine.data.dataset import Column
from engine.stats.censoring import FollowUp
from engine.stats.sample import Sample
from engine.validation.fitting import Workload, fit_all_rows


def survey(rows, seed=0):
    """Return inputs, classes and weights, where a case weighs about a third of any other row."""
    random = np.random.default_rng(seed)
    x, z = random.normal(size=(2, rows))
    y_true = (random.random(rows) < expit(x)).astype(np.int32)
    level = random.integers(3, size=rows).astype(np.int32)
    columns = (
        Column("x", "number", x),
        Column("z", "number", np.where(random.random(rows) < 0.1, np.nan, x + z)),
        Column("level", "category", level, levels=("a", "b", "c")),
    )
    return columns, y_true, np.where(y_true, 1, 3) * random.integers(1, 3, rows).astype(float)


def chances(key, columns, sample, new, settings=(), **options):
    work = Workload(columns, sample, ("no", "yes"), None, 0, **options)
    model = fit_all_rows(work, Choice(key, settings))
    return model.predict_proba(new, np.arange(len(new[0].values)))[:, 1]


@pytest.mark.parametrize("key", CLASSIFIERS)
def test_the_units_of_weights_do_not_matter(key):
    columns, y_true, weights = survey(120)
    plain = Sample(y_true, 2)
    none, ones, some, scaled = (
        chances(key, columns, plain.weighted_by(each), columns)
        for each in (None, np.ones(120), weights, 1000 * weights)
    )
    assert np.array_equal(none, ones) and np.array_equal(some, scaled)


@pytest.mark.parametrize("key", CLASSIFIERS)
def test_the_mean_chance_follows_the_weighted_share(key):
    columns, y_true, weights = survey(900)
    new, new_classes, new_weights = survey(1500, 1)
    sample = Sample(y_true, 2).weighted_by(weights)
    settings = (("leaf", 20),) if key == "tree" else ()  # A pure leaf has nothing to weigh.
    mean = np.average(chances(key, columns, sample, new, settings), weights=new_weights)
    assert mean == pytest.approx(sample.class_shares[1], abs=0.035)
    assert new_classes.mean() > mean + 0.15


@pytest.mark.parametrize(
    ("key", "settings", "tolerance"),
    [
        ("baseline", (), 1e-9),
        ("plain-logistic", (), 1e-5),
        # A penalty or smoothing is set against the number of rows, which doubling raises.
        ("logistic", (("regularisation", 0.001),), 2e-3),
        ("naive-bayes", (), 0.01),
        ("tree", (("depth", 3),), 1e-6),
    ],
)
def test_a_weight_of_two_is_a_doubled_row(key, settings, tolerance):
    columns, y_true, weights = survey(500)
    columns = columns[0], replace(columns[1], values=np.nan_to_num(columns[1].values)), columns[2]
    rows = np.repeat(np.arange(500), weights.astype(int))
    repeated = tuple(column.bare(rows) for column in columns)
    weighted = chances(key, columns, Sample(y_true, 2).weighted_by(weights), columns, settings)
    expected = chances(key, repeated, Sample(y_true[rows], 2), columns, settings)
    assert weighted == pytest.approx(expected, abs=tolerance)


def test_means_scales_and_fills_are_those_of_repeated_rows():
    columns, y_true, weights = survey(500)
    rows = np.repeat(np.arange(500), weights.astype(int))
    work = Workload(columns, Sample(y_true, 2), ("no", "yes"), None, 0)
    expected = work.training(rows).encoding.preprocessor
    work.sample = work.sample.weighted_by(weights)
    found = work.training(np.arange(500)).encoding.preprocessor
    assert found.centres == pytest.approx(expected.centres)
    assert found.scales == pytest.approx(expected.scales)
    slopes = found.fills[0].number_weights
    assert slopes == pytest.approx(expected.fills[0].number_weights, abs=0.003)


@pytest.mark.parametrize("options", [{}, {"tune": True, "calibrate": True}])
def test_a_fit_gives_the_risk_that_censoring_hides(options):
    random = np.random.default_rng(0)
    x = random.normal(size=3000)
    event, leaving = random.exponential(np.exp(-x)), random.exponential(1.0, 3000)
    follow_up = FollowUp.of(np.minimum(event, leaving), (event < leaving).astype(int), 1.0)
    sample = Sample(follow_up.has_event.astype(np.int32), 2).followed(follow_up)
    columns = (Column("x", "number", x),)
    found = chances("logistic", columns, sample, columns, **options)
    assert found.mean() == pytest.approx(np.mean(event <= 1), abs=0.025)
    assert sample.y_true[~follow_up.is_censored].mean() > found.mean() + 0.1


def test_censoring_is_estimated_from_the_training_rows_alone():
    times, endings = np.array([1.0, 2, 3, 9, 1, 1]), np.array([1, 0, 1, 0, 0, 0])
    sample = Sample(endings, 2).followed(FollowUp.of(times, endings, 5))
    work = Workload((Column("x", "number", times),), sample, ("no", "yes"), None, 0)
    training = work.training(np.arange(4))
    assert training.rows.tolist() == [0, 2, 3]
    assert training.sample.weights == pytest.approx([0.75, 1.125, 1.125])


def test_boosting_that_stops_early_follows_the_weighted_share():
    columns, y_true, weights = survey(4000)
    sample = Sample(y_true, 2).weighted_by(weights)
    found = chances("boosting", columns, sample, columns)
    assert sample.mean(found) == pytest.approx(sample.class_shares[1], abs=0.01)
    assert np.corrcoef(found, expit(columns[0].values - np.log(3)))[0, 1] > 0.9
