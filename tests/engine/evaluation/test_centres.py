import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from engine.evaluation.centres import across_centres, centres_of
from engine.evaluation.fairness import disparities
from engine.evaluation.subgroups import subgroups_of
from engine.reporting.charts.catalogue import CHART_SPECS
from engine.reporting.results.verdict import verdict
from engine.reporting.selection import ResultSelection
from engine.stats.meta_analysis import pooled
from engine.stats.metrics import AUC
from tests.benchmarks.centres import by_centre, hospitals
from tests.support import InProcess, analysed


def shown(key, analysis, **choices):
    return CHART_SPECS[key].build(ResultSelection(analysis, analysis.best.key, **choices))


@pytest.mark.parametrize("numbered", [False, True])
def test_three_centres_are_each_tested_by_a_model_of_the_others(numbered):
    frame = hospitals(3)
    analysis = by_centre(frame.assign(site=frame.site.str[1].astype(int)) if numbered else frame)
    assert len(analysis.run.folds) == 3 and analysis.recommended
    centres, inputs = centres_of(analysis, analysis.best), ["a", "b", "c"]
    for each, (_, own) in zip(centres, frame.groupby("site"), strict=True):
        rest = frame.drop(own.index)
        scores = LogisticRegression(C=1e6).fit(rest[inputs], rest.y).decision_function(own[inputs])
        assert each.evaluation.value(AUC) == approx(roc_auc_score(own.y, scores), abs=1e-3)
    across = across_centres(centres, AUC)
    assert across.new_centre[0] < across.interval[0] < across.mean < across.interval[1]
    assert f"{across.new_centre[0]:.3f} and" in verdict(analysis).rest
    for key in ("centres", "centre-ratios", "centre-slopes"):
        assert np.isfinite([dot.low for dot in shown(key, analysis).dots]).sum() == 5
    assert len(shown("centre-table", analysis)) == 5


def test_a_few_centres_hide_no_unfairness_and_are_not_too_few_rows():
    frame = hospitals(3)
    analysis = by_centre(frame.assign(sex=np.where(frame.a > 0, "M", "F")))
    assert "Fairness" in shown("subgroup-errors", analysis, column="sex").note
    assert "Riley" not in verdict(analysis).caveat


def test_a_few_groups_of_one_class_each_are_still_too_few():
    frame = hospitals(6, rows=60)
    frame["y"] = np.where(frame.site < "H3", "yes", "no")
    assert not by_centre(pd.concat([frame, frame.assign(site=frame.site + "b")])).is_testable


def test_the_pooled_mean_is_that_of_paule_and_mandel():
    values, errors = np.array([0.2, 0.9, 1.4, 0.5]), np.full(4, 0.1)
    found = pooled(values, errors)  # With equal errors, it is the plain t interval.
    assert found.between == approx(values.var(ddof=1) - 0.01)
    assert found.mean.margin == approx(3.182446 * values.std(ddof=1) / 2)
    assert pooled(values, 20 * errors).between == 0


def screened(seed, gap):
    random = np.random.default_rng(seed)
    sex, x = random.choice(["F", "M"], 600), random.normal(size=600)
    y = x + gap * (sex == "M") - 0.5 - gap / 2 + random.logistic(size=600) > 0
    frame = pd.DataFrame({"x": x, "sex": sex, "y": np.where(y, "yes", "no")})
    return analysed(InProcess(), frame, ["plain-logistic"], target="y", selection={
        "excluded": () if gap else ("sex",)})  # fmt: skip


def test_subgroups_end_in_a_sentence_on_fairness_where_the_rates_differ():
    analysis = screened(0, 2)
    for key in ("subgroups", "subgroup-errors"):
        note = shown(key, analysis, column="sex").note
        assert " where “sex” is “M”, but" in note and note.endswith("before you act on it.")
        assert "It finds" in note and "It falsely flags" in note
    alike = (screened(seed, 0) for seed in range(8))
    assert not any(any(disparities(e, subgroups_of(e, e.best, "sex"))) for e in alike)
