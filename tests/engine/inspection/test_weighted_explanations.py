"""Odds ratios, drivers, effects and rules under weights, and under a prevalence."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from engine.classifiers.entry import Choice
from engine.classifiers.likelihood import maximise
from engine.evaluation.studies import rank_drivers
from engine.inspection.clusters import cluster_covariance
from engine.inspection.drivers import partial_dependence
from engine.inspection.explainer import Explainer
from engine.inspection.odds import equation_of
from engine.inspection.rules import Tree
from engine.jobs.control import Control
from engine.prediction.trained_model import fit_with_summary
from engine.reporting.results.model_tables import odds_table, rules_table
from engine.stats.censoring import FollowUp
from engine.stats.intervals import Estimate
from engine.stats.sample import Sample
from engine.validation.runner import make_workload
from engine.validation.studies.importance import importance
from tests.support import InProcess, analysed, reviewed

WEIGHTED = {"selection": {"weights": "w"}}


def informative(random, rows):
    """Sample a population whose log odds ratio is 0.7, by its class and its input."""
    x = random.normal(size=rows)
    y_true = (random.random(rows) < expit(0.7 * x - 1)).astype(np.int32)
    chance = np.where(y_true & (x > 0), 0.5, 0.1) * random.uniform(0.4, 1.6, rows)
    kept = random.random(rows) < chance
    return x[kept], Sample(y_true[kept], 2).weighted_by(1 / chance[kept])


def censored(random, rows):
    """Follow a cohort with the same odds ratio, of whom about 40% leave early."""
    x = random.normal(size=rows)
    event = random.exponential(-1 / np.log1p(-expit(0.7 * x - 1)))
    leaving = random.exponential(1.6, rows)
    follow_up = FollowUp.of(np.minimum(event, leaving), (event < leaving).astype(int), 1.0)
    kept, sample = (
        Sample(follow_up.has_event.astype(np.int32), 2).followed(follow_up).for_training()
    )
    return x[kept], sample


def slope_interval(x, sample):
    fit = maximise(x[:, None], sample)
    covariance, freedom = cluster_covariance(fit, sample)
    return Estimate(fit.likelihood.weights[1, 0], np.sqrt(covariance[1, 1]), freedom[1]).interval


@pytest.mark.parametrize(("make", "rows"), [(informative, 1200), (censored, 250)])
def test_intervals_hold_the_true_odds_ratio(make, rows):
    random = np.random.default_rng(1)
    low, high = np.array([slope_interval(*make(random, rows)) for _ in range(150)]).T
    assert np.mean((low < 0.7) & (high > 0.7)) >= 0.92
    assert np.mean(high - low) < 1.0


def test_errors_on_many_rows_are_the_textbook_sandwich():
    x, sample = informative(np.random.default_rng(0), 40_000)
    fit, X = maximise(x[:, None], sample), np.c_[np.ones(len(x)), x]
    p = fit.likelihood.probabilities[:, 1]
    scores = X.T * sample.weights * (sample.y_true - p)
    bread = np.linalg.inv(X.T * sample.weights * p * (1 - p) @ X)
    assert scores.sum(axis=1) == pytest.approx(0, abs=1e-3)
    expected = bread @ scores @ scores.T @ bread
    assert cluster_covariance(fit, sample)[0] == pytest.approx(expected, rel=0.01, abs=1e-6)


def table_of(rows=12_000):
    random = np.random.default_rng(0)
    x, sample = informative(random, rows)
    z = random.normal(size=len(x))
    return pd.DataFrame({"x": x, "z": z, "w": sample.weights, "y": sample.y_true})


def test_imputed_odds_ratios_are_weighted(explained):
    table = table_of(8000)
    table.loc[::4, "x"] = np.nan
    equation = equation_of(explained(table, "plain-logistic", **WEIGHTED)[0], 1, False)
    low, high = equation.terms[0].estimate.interval
    assert equation.inference.imputations and 0.35 < low < 0.7 < high < 1.05
    assert "sandwich" in odds_table(equation, "y").note


def test_firths_odds_ratio_is_finite_under_weights(explained):
    table = table_of(3000)
    table["z"] = np.where((table.y == 1) & (table.index % 9 == 0), "b", "a")
    term = equation_of(explained(table, "plain-logistic", **WEIGHTED)[0], 1, False).terms[1]
    low, high = term.interval()
    assert term.is_separated and 0 < low < 5 < term.odds_ratio() < high < 1e6


def test_the_background_is_the_population(explained):
    table = table_of()
    explainer, _ = explained(table, "plain-logistic", **WEIGHTED)
    assert explainer.base[1] == pytest.approx(np.average(table.y, weights=table.w), abs=0.005)
    assert abs(explainer.summaries[0].typical) < 0.1 < 0.25 < table.x.median()


def test_a_run_mends_the_chances_of_a_tree_whose_pure_leaves_cannot_be_weighed():
    random = np.random.default_rng(0)
    x = random.normal(size=1500)
    y_true = random.random(1500) < expit(1.5 * x)
    table = pd.DataFrame({"x": x, "w": np.where(y_true, 1.0, 4.0), "y": y_true})
    run = analysed(InProcess(), table, ["tree"], **WEIGHTED).run
    sample = run.test_design.sample
    mean = sample.mean(run.results[1].predictions[:, 1])
    assert mean == pytest.approx(sample.class_shares[1], abs=0.01)


def test_rules_give_rows_and_weighted_shares(explained):
    table = table_of(3000)
    tree = Tree(explained(table, Choice("tree", (("depth", 2),)), **WEIGHTED)[0])
    assert tree.rows[0] == len(table)
    assert tree.shares[0, 1] == pytest.approx(np.average(table.y, weights=table.w))
    assert len(rules_table(tree, ("0", "1"), 1, None).fields) == 4


@pytest.mark.parametrize("key", ["plain-logistic", "random-forest"])
def test_a_column_that_only_the_sampling_ties_to_the_class_is_no_driver(key):
    random = np.random.default_rng(0)
    x, z = random.normal(size=(2, 4000))
    y_true = random.random(4000) < expit(x)
    chance = np.where(y_true == (z > 0), 0.5, 0.1)
    table = pd.DataFrame({"x": x, "z": z, "w": 1 / chance, "y": y_true})
    choice = Choice(key, (("trees", 15),) if key == "random-forest" else ())
    run = analysed(InProcess(), table[random.random(4000) < chance], [choice], **WEIGHTED).run
    drivers = rank_drivers(importance(run, choice, InProcess(), Control()))
    assert [each.columns for each in drivers if each.is_clear] == [("x",)]


@pytest.mark.parametrize("key", ["plain-logistic", "tree", "blend"])
def test_explanations_under_a_prevalence_are_of_the_corrected_chances(explained, key):
    table = table_of(4000).drop(columns="w")
    choice = Choice(key, (("depth", 3),) if key == "tree" else ())
    checked = reviewed(table, [choice])
    work = make_workload(checked.problem, checked.plan, checked.folds)
    factors = tuple(np.array([0.95, 0.05]) / work.sample.class_shares)
    model, summary, _ = fit_with_summary(work, choice, class_factors=factors)
    uncorrected, raw = explained(table, choice)
    explainer = Explainer(model, uncorrected.columns, summary)
    odds = uncorrected.predict_proba(raw[:20]) * factors
    expected = odds[:, 1] / odds.sum(axis=1)
    shapley = explainer.shapley(raw[:20], 1)
    assert shapley.bases + shapley.contributions.sum(axis=1) == pytest.approx(expected)
    assert explainer.base[1] == pytest.approx(0.05, abs=0.015)
    assert partial_dependence(explainer, 1).chances[:, 1].mean() == pytest.approx(0.05, abs=0.02)
    if key == "tree":
        assert Tree(explainer).chances[0, 1] == pytest.approx(0.05)
    if key == "plain-logistic":
        equation = equation_of(explainer, 1, False)
        z = equation.intercept + raw[:20] @ [term.coefficient for term in equation.terms]
        assert expit(z) == pytest.approx(expected, abs=1e-5)
