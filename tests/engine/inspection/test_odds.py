"""Odds ratios, against statsmodels."""

import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from engine.inspection.odds import equation_of
from engine.reporting.results.model_tables import odds_table
from engine.validation.plan import Scheme
from tests.support import noise, people, read_shared, sites

# Its fit complains of singular matrices, as a worker never lets it.
pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore::scipy.linalg.LinAlgWarning"
)


def terms_of(explainer, code=1, **references):
    equation = equation_of(explainer, code, False, references)
    return equation, {(term.input.name, term.level): term for term in equation.terms}


def assert_same(term, fit, name):
    assert term.coefficient == approx(fit.params[name], rel=1e-4)
    assert term.interval() == approx(np.exp(fit.conf_int().loc[name]), rel=1e-4)
    assert term.p == approx(fit.pvalues[name], rel=1e-3)


@pytest.mark.parametrize("reference", ["basic", "pro"])
def test_terms_match_statsmodels_for_any_reference(explained, reference):
    frame = people()
    equation, terms = terms_of(explained(frame, "plain-logistic")[0], plan=reference)
    blank = frame.spend.isna().astype(int)
    data = frame.assign(y=(frame.left == "Yes") * 1, blank=blank).fillna(frame.spend.mean())
    plan = f"C(plan, Treatment('{reference}'))"
    fit = smf.logit(f"y ~ age + spend + blank + {plan}", data).fit(disp=0)
    assert equation.intercept == approx(fit.params["Intercept"], rel=1e-4) and len(terms) == 5
    assert_same(terms["age", None], fit, "age")
    assert_same(terms["spend", "(blank)"], fit, "blank")
    assert_same(terms["plan", "plus"], fit, f"{plan}[T.plus]")


def test_groups_get_robust_intervals_if_there_are_enough(explained):
    frame, plan = sites(30, 8), {"scheme": Scheme("grouped", 3, by="site")}
    plan["selection"] = {"excluded": ("site",), "included": ("altitude",)}
    equation, terms = terms_of(explained(frame, "plain-logistic", **plan)[0])
    groups = {"groups": pd.factorize(frame.site)[0]}
    model = smf.logit("y ~ altitude + x", frame.assign(y=(frame.y == "yes") * 1))
    fit = model.fit(disp=0, cov_type="cluster", cov_kwds=groups, use_t=True)
    assert_same(terms["altitude", None], fit, "altitude")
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


def test_a_separated_level_has_no_ratio_and_spoils_no_other(explained):
    frame = people().drop(columns="spend")
    frame.loc[frame.index[frame.left == "No"][:12], "plan"] = "gold"
    equation, terms = terms_of(explained(frame, "plain-logistic")[0], plan="basic")
    assert [key for key, term in terms.items() if term.trouble] == [("plan", "gold")]
    assert math.isnan(terms["plan", "gold"].odds_ratio())
    assert "separation" in odds_table(equation, "left").note
    rest = frame[frame.plan != "gold"].assign(y=lambda rows: (rows.left == "Yes") * 1)
    assert_same(terms["age", None], smf.logit("y ~ age + plan", rest).fit(disp=0), "age")


def test_complete_separation_leaves_no_ratio(explained):
    frame = noise(80, 3)
    frame["y"] = frame.x0 + frame.x1 > 0
    _, terms = terms_of(explained(frame, "plain-logistic")[0])
    assert {term.trouble for term in terms.values()} == {"separated"}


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
