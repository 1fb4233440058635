"""Blanks: filled from the other columns for prediction, and imputed for odds ratios."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from scipy.special import expit
from statsmodels.imputation import mice

from engine.classifiers.entry import Choice
from engine.inspection.odds import equation_of
from engine.inspection.rules import Tree
from engine.reporting.methods_data import explanation_sentences, preparation_sentences
from engine.reporting.results.model_tables import equation_table, odds_table
from engine.storage.model_file import open_model
from engine.validation.plan import Scheme
from tests.support import InProcess, analysed, noise, people, saved_model


def confounded(rows=900, seed=0, share=0.3):
    """The class follows `age` alone, which `marker` goes with, and which is often blank."""
    random = np.random.default_rng(seed)
    age = random.normal(size=rows)
    marker = 0.7 * age + 0.7 * random.normal(size=rows)
    y = (1.2 * age + random.logistic(size=rows) > 0) * 1
    age = np.where(random.random(rows) < share, np.nan, 60 + 10 * age)
    return pd.DataFrame({"marker": marker.round(3), "age": age.round(1), "y": y})


def test_imputed_odds_ratios_agree_with_statsmodels(explained):
    frame = confounded()
    equation = equation_of(explained(frame, "plain-logistic")[0], 1, False)
    chain = mice.MICEData(frame, rng=np.random.default_rng(0))
    pooled = mice.MICE("y ~ marker + age", sm.Logit, chain, 0, fit_kwds={"disp": 0}).fit(2, 30)
    for term, value, error in zip(equation.ratios, pooled.params[1:], pooled.bse[1:], strict=True):
        assert term.log_odds_ratio == approx(value, abs=error / 2)
        assert term.estimate.standard_error == approx(error, rel=0.15)
    assert "Rubin" in odds_table(equation, "y").note
    assert "equation that predicts" in equation_table(equation, "y").note


def test_a_blank_category_is_imputed_too(explained):
    random = np.random.default_rng(0)
    stage = random.integers(3, size=4000)
    marker = stage + 0.7 * random.normal(size=len(stage))
    y = (1.3 * (stage - 1) + random.logistic(size=len(stage)) > 0) * 1
    stages = np.where(random.random(len(stage)) < 0.4, "", np.array(["a", "b", "c"])[stage])
    frame = pd.DataFrame({"marker": marker.round(3), "stage": stages, "y": y})
    equation = equation_of(explained(frame, "plain-logistic")[0], 1, False, {"stage": "a"})
    marker, _, last = equation.ratios
    assert marker.coefficient > 0.25 and marker.interval()[0] < 1 < marker.interval()[1]
    assert last.log_odds_ratio == approx(2.6, abs=0.35)


def test_complete_cases_are_a_choice_that_changes_no_prediction(explained):
    frame = confounded(300)
    choice = Choice("plain-logistic", (("blanks", "complete-cases"),))
    explainer, raw = explained(frame, choice)
    marker, _ = equation_of(explainer, 1, False).ratios
    fit = smf.logit("y ~ marker + age", frame.dropna()).fit(disp=0)
    assert marker.interval() == approx(np.exp(fit.conf_int().loc["marker"]), rel=1e-4)
    by_default = explained(frame, "plain-logistic")[0]
    assert (explainer.predict_proba(raw) == by_default.predict_proba(raw)).all()


def test_imputation_serves_groups_and_many_classes_and_is_saved(tmp_path):
    frame = confounded(240)
    frame["y"] += frame.marker > 0.5
    frame.insert(0, "site", [f"S{at % 12}" for at in range(len(frame))])
    plan = {"scheme": Scheme("grouped", 3, by="site"), "selection": {"excluded": ("site",)}}
    analysis = analysed(InProcess(), frame, ["plain-logistic"], **plan)
    saved = open_model(saved_model(InProcess(), analysis, "plain-logistic", tmp_path))
    equation = equation_of(saved.explainer, 1, False)
    assert equation.groups == 12 and equation.inference.imputations >= 5
    assert all(2 < term.estimate.degrees_of_freedom < 11 for term in equation.ratios)
    assert equation.fills and equation.ratios[1].interval()[0] > 1


@pytest.mark.parametrize("column", ["x1", "kind"])
def test_two_blanks_of_one_class_move_nothing(explained, column):
    frame = noise(300, 2)
    frame.insert(0, "kind", np.resize(["p", "p", "q"], 300))
    frame.loc[[1, 3], column] = None
    explainer, raw = explained(frame, "plain-logistic")
    assert explainer.predict_proba(raw)[[1, 3], 1] == approx(0.5, abs=0.15)


def test_many_telling_blanks_are_learned_from(explained):
    frame = noise(300, 2)
    frame.loc[1:40:2, "x1"] = None
    explainer, raw = explained(frame, "plain-logistic")
    assert 0.9 < explainer.predict_proba(raw)[1, 1] < 0.99


def with_a_fill(rows=400):
    frame = people(rows)
    exact = 2 * frame.age + 15 * (frame.plan == "pro") + noise(rows).x0
    frame["spend"] = exact.round(2).where(frame.spend.notna())
    frame.loc[:2, "plan"] = None
    frame.loc[::50, "age"] = None
    return frame, exact


def test_a_blank_is_estimated_from_its_own_row_and_the_equation_says_how(explained):
    frame, exact = with_a_fill()
    explainer, raw = explained(frame, "plain-logistic")
    equation = equation_of(explainer, 1, False)
    cells = frame.fillna(equation.means)

    def value_of(term, table):
        column = table[term.input.name]
        return column == term.level if term.level else column

    filled = cells.copy()
    for name, (constant, *terms) in equation.fills.items():
        estimate = constant.weight + sum(each.weight * value_of(each, cells) for each in terms)
        filled[name] = frame[name].fillna(estimate)
    assert (filled.spend - exact)[frame.spend.isna()].abs().median() < 2
    z = equation.intercept
    for term in equation.terms:
        is_flag = term.level == "(blank)"
        z += term.coefficient * (
            frame[term.input.name].isna() if is_flag else value_of(term, filled)
        )
    chances = explainer.predict_proba(raw)[:, 1]
    assert list(expit(z)) == approx(chances, abs=1e-4)
    row = np.flatnonzero(frame.spend.isna())[:1]
    assert explainer.predict_proba(raw[row])[:, 1] == approx(chances[row], abs=1e-12)
    reasons = explainer.shapley(raw[row])
    assert reasons.bases + reasons.contributions.sum() == approx(chances[row])


def test_a_trees_rules_say_that_a_blank_goes_by_its_estimate(explained):
    tree = Tree(explained(with_a_fill()[0], Choice("tree", (("depth", 2),)))[0])
    assert any("blank and estimated so" in tree.node(int(at)).rule for at in tree.leaves)


def test_the_methods_and_the_odds_ratio_say_what_was_clipped(explained):
    frame = confounded(200)
    frame.loc[:1, "marker"] = 5000
    table = odds_table(equation_of(explained(frame, "plain-logistic")[0], 1, False), "y")
    assert [row[1] for row in table.texts()[1:]] == ["per 1 (extremes clipped)", "per 1"]
    analysis = analysed(InProcess(), frame, ["plain-logistic"], scheme=Scheme("k-fold", 3))
    fitted = [each.result for each in analysis.ranked]
    said = " ".join(preparation_sentences(analysis.run.problem, fitted))
    assert "clipped" in said and "2 cells of “marker”" in said and "flagged" in said
    said = " ".join(explanation_sentences(analysis, fitted))
    assert all(each in said for each in ("Firth", "Rubin", "permutation")) and "CR2" not in said
