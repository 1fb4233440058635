"""Odds ratios, against statsmodels."""

import math

import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy.linalg import fractional_matrix_power
from scipy.optimize import minimize
from scipy.special import softmax

from engine.classifiers.likelihood import maximise
from engine.inspection.clusters import cluster_covariance
from engine.inspection.odds import equation_of
from engine.reporting.results.model_tables import odds_table
from engine.stats.intervals import Estimate
from engine.stats.sample import Sample
from engine.validation.plan import Scheme
from tests.support import noise, people, read_shared, sites


def terms_of(explainer, code=1, **references):
    equation = equation_of(explainer, code, False, references)
    return equation, {(term.input.name, term.level): term for term in equation.terms}


def assert_same(term, fit, name):
    assert term.coefficient == approx(fit.params[name], rel=1e-4)
    assert term.interval() == approx(np.exp(fit.conf_int().loc[name]), rel=1e-4)
    assert term.p == approx(fit.pvalues[name], rel=1e-3)


@pytest.mark.parametrize("reference", ["basic", "pro"])
def test_terms_match_statsmodels_for_any_reference(explained, reference):
    frame = people().dropna()
    equation, terms = terms_of(explained(frame, "plain-logistic")[0], plan=reference)
    data = frame.assign(y=(frame.left == "Yes") * 1)
    plan = f"C(plan, Treatment('{reference}'))"
    fit = smf.logit(f"y ~ age + spend + {plan}", data).fit(disp=0)
    assert equation.intercept == approx(fit.params["Intercept"], rel=1e-4) and len(terms) == 4
    assert_same(terms["age", None], fit, "age")
    assert_same(terms["spend", None], fit, "spend")
    assert_same(terms["plan", "plus"], fit, f"{plan}[T.plus]")


def textbook_cr2(fit, groups, place):
    """Return Bell and McCaffrey's error and freedom, from the hat matrix of all the rows."""
    chances = fit.predict()
    spread = np.sqrt(chances * (1 - chances))
    X, residuals = fit.model.exog * spread[:, None], (fit.model.endog - chances) / spread
    bread = np.linalg.inv(X.T @ X)
    rest = np.eye(len(X)) - X @ bread @ X.T
    variance, parts = 0, []
    for own in (groups == each for each in np.unique(groups)):
        loading = fractional_matrix_power(rest[own][:, own], -0.5).real @ X[own] @ bread[place]
        variance += (loading @ residuals[own]) ** 2
        parts.append(rest[:, own] @ loading)
    omega = np.array(parts) @ np.array(parts).T
    return math.sqrt(variance), np.trace(omega) ** 2 / (omega**2).sum()


def test_an_idle_exposure_of_ten_unequal_sites_is_seldom_significant():
    significant = []
    for seed in range(300):
        random = np.random.default_rng(seed)
        site = np.repeat(np.arange(10), np.geomspace(10, 200, 10).astype(int))
        X = np.column_stack([random.normal(size=10)[site], random.normal(size=len(site))])
        risk = 0.5 * random.normal(size=10)[site] + 0.5 * X[:, 1] + random.logistic(size=len(site))
        sample = Sample((risk > 0).astype(int), 2, site)
        fit = maximise(X, sample)
        covariance, freedom = cluster_covariance(fit, sample)
        estimate = Estimate(fit.likelihood.weights[1, 0], covariance[1, 1] ** 0.5, freedom[1])
        significant.append(estimate.p_two_sided < 0.05)
    assert 0.02 < np.mean(significant) < 0.08


def test_groups_get_robust_intervals_if_there_are_enough(explained):
    frame, plan = sites(30, 8), {"scheme": Scheme("grouped", 3, by="site")}
    plan["selection"] = {"excluded": ("site",), "included": ("altitude",)}
    equation, terms = terms_of(explained(frame, "plain-logistic", **plan)[0])
    fit = smf.logit("y ~ altitude + x", frame.assign(y=(frame.y == "yes") * 1)).fit(disp=0)
    estimate = terms["altitude", None].estimate
    assert (estimate.standard_error, estimate.degrees_of_freedom) == approx(
        textbook_cr2(fit, frame.site.to_numpy(), 1), rel=1e-4
    )
    assert "30 groups" in odds_table(equation, "y").note
    equation, terms = terms_of(explained(sites(5, 30), "plain-logistic", **plan)[0])
    assert equation.no_intervals == "few-groups" and math.isnan(terms["x", None].p)


def test_many_classes_match_a_multinomial_fit(explained):
    frame = noise(300, 2)
    frame["y"] = np.digitize(frame.x0 + 2 * noise(300, seed=1).x0, [-1, 1])
    _, terms = terms_of(explained(frame, "plain-logistic")[0], 2)
    fit = smf.mnlogit("y ~ x0 + x1", frame).fit(disp=0)
    assert terms["x0", None].coefficient == approx(fit.params.loc["x0", 1], rel=1e-4)
    assert terms["x0", None].estimate.standard_error == approx(fit.bse.loc["x0", 1], rel=1e-4)


def test_a_separated_level_gets_firths_ratio(explained):
    """With one category, Firth's estimate is that of the table with a half added to each cell."""
    frame = people()[["plan", "left"]].copy()
    frame.loc[frame.index[frame.left == "No"][:12], "plan"] = "gold"
    equation, terms = terms_of(explained(frame, "plain-logistic")[0], plan="basic")
    counts = frame.value_counts().unstack(fill_value=0) + 0.5
    odds = counts.Yes / counts.No
    gold = terms["plan", "gold"]
    assert gold.odds_ratio() == approx(odds.gold / odds.basic, rel=1e-3)
    assert 0 < gold.interval()[0] < gold.interval()[1] < 1 and gold.p < 0.05
    assert [key for key, term in terms.items() if term.is_separated] == [("plan", "gold")]
    assert "Firth" in odds_table(equation, "left").note


@pytest.mark.parametrize("classes", [2, 3])
def test_complete_separation_maximises_the_penalised_likelihood(classes):
    X = noise(40, 2).to_numpy()[:, :2].astype(float)
    y_true = np.digitize(X.sum(axis=1), [0, 1][: classes - 1])
    ones = np.column_stack([np.ones(len(X)), X])

    def loss(flat):
        shares = softmax(np.column_stack([np.zeros(len(X)), ones @ flat.reshape(3, -1)]), axis=1)
        information = sum(
            np.kron(np.outer(x, x), np.diag(p) - np.outer(p, p))
            for x, p in zip(ones, shares[:, 1:], strict=True)
        )
        own = shares[np.arange(len(X)), y_true]
        return -np.log(own).sum() - np.linalg.slogdet(information)[1] / 2

    fit = maximise(X, Sample(y_true, classes))
    best = minimize(loss, np.zeros(3 * (classes - 1))).x
    assert fit.is_firth and fit.likelihood.weights.ravel() == approx(best, rel=0.01, abs=0.01)


def test_redundant_columns_are_named(explained):
    frame = people().drop(columns="spend")
    frame.insert(1, "months", frame.age * 12)
    equation, terms = terms_of(explained(frame, "plain-logistic")[0], plan="basic")
    assert {name for (name, _), term in terms.items() if term.trouble} == {"age", "months"}
    assert "“months” and “age” say is partly redundant" in odds_table(equation, "left").note
    fit = smf.logit("y ~ age + plan", frame.assign(y=(frame.left == "Yes") * 1)).fit(disp=0)
    assert_same(terms["plan", "pro"], fit, "plan[T.pro]")


@pytest.mark.parametrize("calibrate", [False, True])
def test_a_penalised_equation_gives_the_models_chances_and_no_intervals(explained, calibrate):
    frame = people().assign(spend=lambda rows: rows.spend * 1000)
    explainer, raw = explained(frame, "logistic", calibrate=calibrate)
    equation = equation_of(explainer, 1, True)
    filled, z = frame.fillna(equation.means), equation.intercept
    for term in equation.terms:
        name = term.input.name
        values = (
            frame[name].astype(object).fillna("(blank)") == term.level
            if term.level
            else filled[name]
        )
        z = z + term.coefficient * values
    assert list(1 / (1 + np.exp(-z))) == approx(explainer.predict_proba(raw)[:, 1], abs=1e-4)
    table = odds_table(equation, "left")
    assert table.texts()[0] == ["Column", "Comparison", "Odds ratio"] and "penalty" in table.note
    assert ["spend", "per 10,000"] in [row[:2] for row in table.texts()]


def test_hosmer_and_lemeshows_odds_ratios(explained):
    data = read_shared("quality/low-birth-weight.csv")
    explainer, _ = explained(data, "plain-logistic", selection={"kinds": (("race", "category"),)})
    terms = {term.input.name: term for term in terms_of(explainer)[0].terms}
    for name, expected in {
        "smoke": (2.5570, 1.1626, 5.6241),
        "ht": (6.4450, 1.6424, 25.2912),
        "lwt": (0.9847, 0.9714, 0.9981),
    }.items():
        assert (terms[name].odds_ratio(), *terms[name].interval()) == approx(expected, abs=1e-4)
