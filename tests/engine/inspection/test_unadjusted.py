"""Table 2: unadjusted odds ratios, reference lines and steps."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from engine.inspection.odds import equation_of
from engine.reporting.results.model_tables import odds_table
from engine.validation.plan import Scheme
from tests.support import people


def terms_of(explainer, code=1):
    equation = equation_of(explainer, code, False, {"plan": "pro"})
    return {(term.input.name, term.level): term for term in equation.ratios}


def test_the_table_agrees_with_statsmodels_for_a_chosen_step_and_reference(explained):
    frame = people().dropna()
    explainer = explained(frame, "plain-logistic")[0]
    table = odds_table(equation_of(explainer, 1, False, {"plan": "pro"}, units={"age": 10}), "y")
    rows = {row[1]: row for row in zip(*(field.values for field in table.fields), strict=True)}
    data = frame.assign(y=(frame.left == "Yes") * 1, decades=frame.age / 10)
    for label, formula in (("per 10", "decades"), ("basic against pro", "C(plan, Treatment(2))")):
        fit = smf.logit(f"y ~ {formula}", data).fit(disp=0)
        assert rows[label][2] == approx(np.exp(fit.params.iloc[1]), rel=1e-4)
        assert rows[label][3].ends == approx(tuple(np.exp(fit.conf_int().iloc[1])), rel=1e-4)
    assert ["plan", "pro (reference)", "1", "", "1", "", ""] in table.texts()


@pytest.mark.parametrize("design", ["weights", "groups", "classes"])
def test_unadjusted_is_what_a_model_of_that_column_alone_gives(explained, design):
    frame = people().dropna().drop(columns="id")
    plan = {"target": "plan"} if design == "classes" else {}
    if design == "weights":
        frame.insert(0, "w", np.random.default_rng(0).uniform(1, 5, len(frame)))
        plan = {"selection": {"weights": "w"}}
    if design == "groups":
        frame.insert(0, "site", [f"s{row % 30}" for row in range(len(frame))])
        plan = {"scheme": Scheme("grouped", 3, by="site")}
    others = ["spend", "left" if design == "classes" else "plan"]
    whole, alone = (
        terms_of(explained(each, "plain-logistic", **plan)[0])["age", None]
        for each in (frame, frame.drop(columns=others))
    )
    assert whole.unadjusted.interval() == approx(alone.interval(), rel=1e-5)
    assert whole.interval() != approx(alone.interval(), rel=1e-5)


def test_blanks_are_imputed_and_only_a_separating_column_needs_firth(explained):
    frame = people()
    frame.loc[frame.index[frame.left == "Yes"][:15], "plan"] = "gold"
    terms = terms_of(explained(frame, "plain-logistic")[0])
    gold, age, spend = (
        terms[k].unadjusted for k in (("plan", "gold"), ("age", None), ("spend", None))
    )
    assert gold.is_separated and 1 < gold.odds_ratio() < 1e4
    data = frame.assign(y=(frame.left == "Yes") * 1)
    assert age.log_odds_ratio == approx(smf.logit("y ~ age", data).fit(disp=0).params.age, 1e-4)
    fit = smf.logit("y ~ spend", data).fit(disp=0)
    assert spend.log_odds_ratio == approx(fit.params.spend, abs=fit.bse.spend / 2)
