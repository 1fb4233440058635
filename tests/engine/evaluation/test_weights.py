"""Scores and intervals under sampling weights, censoring and a prevalence."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from sklearn import metrics
from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight

from engine.common.errors import InputError
from engine.data.selection import ScoreColumn
from engine.evaluation.comparison import compare
from engine.prediction.profit import validated_gains
from engine.reporting.charts.catalogue import CHART_SPECS
from engine.reporting.selection import ResultSelection
from engine.stats.censoring import Ending, FollowUp
from engine.stats.likelihood_ratio import likelihood_ratio
from engine.stats.metrics import AUC, METRICS
from engine.stats.sample import Sample
from engine.stats.thresholds import Threshold
from tests.support import InProcess, analysed, read_shared, rethought


def survey(rows=300, seed=0):
    """Two risk scores, and weights that go with the first and with the class."""
    random = np.random.default_rng(seed)
    x = random.normal(size=rows)
    y = x - 0.5 + random.logistic(size=rows) > 0
    weights = random.integers(1, 3, rows) + 2 * (x > 0) + (~y)
    risk, other = (1 / (1 + np.exp(0.8 - each)) for each in (x, x + random.normal(size=rows)))
    return pd.DataFrame({"risk": risk, "other": other, "w": weights, "y": np.where(y, "yes", "no")})


def scored(frame, weights="w", **plan):
    scores = ScoreColumn("risk", is_probability=True), ScoreColumn("other", is_probability=True)
    selection = {"scores": scores, "weights": weights}
    return analysed(InProcess(), frame, (), selection=selection, **plan)


def figures(analysis, key="risk"):
    each = analysis.evaluations[key]
    return {name: (each.value(metric), each.interval(metric)) for name, metric in METRICS.items()}


def test_scores_are_scikit_learns_under_the_same_weights():
    frame = survey()
    found, y, w = figures(scored(frame)), frame.y == "yes", {"sample_weight": frame.w}
    flagged = frame.risk >= 0.5
    expected = {
        "auc": metrics.roc_auc_score(y, frame.risk, **w),
        "accuracy": metrics.accuracy_score(y, flagged, **w),
        "precision": metrics.precision_score(y, flagged, **w),
        "mcc": metrics.matthews_corrcoef(y, flagged, **w),
        "log_loss": metrics.log_loss(y, frame.risk, **w),
        "average_precision": metrics.average_precision_score(y, frame.risk, **w),
    }
    assert {key: found[key][0] for key in expected} == approx(expected)


def test_a_weight_of_two_is_a_doubled_row_in_every_score():
    frame = survey()
    weighted, doubled = scored(frame), scored(frame.loc[frame.index.repeat(frame.w)], "")
    for key, (value, _) in figures(weighted).items():
        assert value == approx(figures(doubled)[key][0], abs=1e-6), key
    gains = [validated_gains(each, each.evaluations["risk"], 1) for each in (weighted, doubled)]
    shares = [
        np.interp([0.1, 0.5, 1], np.linspace(0, 1, e.rows + 1), e.cases / e.rows) for e in gains
    ]
    assert shares[0] == approx(shares[1], abs=1e-3)


def test_the_scale_of_the_weights_changes_nothing_and_nor_do_ones():
    frame = survey()
    assert figures(scored(frame)) == figures(scored(frame.assign(w=frame.w * 1000)))
    assert figures(scored(frame.assign(w=1))) == figures(scored(frame, ""))


def test_rows_with_no_weight_change_no_score():
    frame = survey()
    more = pd.concat([survey(100, 1).assign(w=0, risk=0.999), frame])
    for key, (value, interval) in figures(scored(more)).items():
        expected, expected_interval = figures(scored(frame))[key]
        assert value == approx(expected, abs=1e-6), key
        assert interval == (expected_interval and approx(expected_interval, rel=0.01, abs=0.002)), (
            key
        )


def test_intervals_and_tests_have_the_spread_of_the_bootstrap():
    frame, random = survey(600), np.random.default_rng(0)
    analysis = scored(frame)
    first, second = analysis.evaluations["risk"], analysis.evaluations["other"]
    y, draws = frame.y == "yes", []
    for _ in range(400):
        w = frame.w * random.poisson(1, len(frame))
        aucs = [metrics.roc_auc_score(y, frame[key], sample_weight=w) for key in ("risk", "other")]
        right = np.average((frame.risk >= 0.5) == y, weights=w)
        draws.append([aucs[0], aucs[0] - aucs[1], right, w @ y / (w @ frame.risk)])
    intervals = [first.interval(AUC), compare(first, second, AUC).interval]
    intervals += [first.interval(METRICS[key]) for key in ("accuracy", "observed_expected")]
    assert np.ptp(intervals, axis=1) / 3.92 == approx(np.std(draws, axis=0), rel=0.12)


def test_a_least_sensitivity_is_met_by_weight():
    analysis = scored(
        survey(2000), positive="yes", thresholds=(("risk", Threshold("sensitivity", 0.9)),)
    )
    assert 0.9 <= analysis.evaluations["risk"].value(METRICS["sensitivity"]) < 0.91


@pytest.mark.parametrize(
    ("value", "message"), [(None, "blank or no number in 2 rows: rows 5 and 9"), (-1, "negative")]
)
def test_bad_weights_are_refused_by_their_rows(value, message):
    frame = survey().astype({"w": float})
    frame.loc[[3, 7], "w"] = value
    with pytest.raises(InputError, match=message):
        scored(frame)
    with pytest.raises(InputError, match="0 in all of rows 2 to 301"):
        scored(frame.assign(w=0))


def test_the_weighted_likelihood_ratio_keeps_its_level_and_has_power():
    random, found = np.random.default_rng(0), {0: [], 0.5: []}
    for effect in [0] * 200 + [0.5] * 50:
        known, added = random.normal(size=(2, 400, 1))
        y = (known[:, 0] + effect * added[:, 0] + random.logistic(size=400) > 0).astype(int)
        sample = Sample(y, 2).weighted_by(random.lognormal(0, 0.7, 400))
        found[effect].append(likelihood_ratio(known, added, sample).p_value < 0.05)
    assert 0.02 <= np.mean(found[0]) <= 0.085 and np.mean(found[0.5]) > 0.85
    fits = [
        sm.GLM(y, sm.add_constant(terms), sm.families.Binomial(), freq_weights=sample.weights).fit()
        for terms in (known, np.c_[known, added])
    ]
    effect = 400 / sample.kish_size
    assert likelihood_ratio(known, added, sample).statistic == approx(
        2 * (fits[1].llf - fits[0].llf) / effect, rel=0.3
    )


@pytest.mark.parametrize("n_endings", [2, 3])
def test_censoring_weights_give_the_risk_of_kaplan_meier_or_aalen_johansen(n_endings):
    random = np.random.default_rng(0)
    times, endings = random.integers(1, 30, 500).astype(float), random.integers(n_endings, size=500)
    given = random.integers(1, 4, 500).astype(float)
    follow_up = FollowUp.of(times, endings, 20, given)
    sample = Sample(follow_up.has_event.astype(int), 2).followed(follow_up)
    if n_endings == 2:
        curve = SurvfuncRight(times, endings, freq_weights=given)
        risk = 1 - curve.surv_prob[curve.surv_times <= 20][-1]
    else:
        curve = CumIncidenceRight(times, endings, freq_weights=given)
        risk = curve.cinc[0][curve.times <= 20][-1]
    assert sample.class_shares[1] == approx(risk)
    assert sample.class_counts.sum() == 500 - follow_up.is_censored.sum()
    entries, training = sample.take(np.arange(200)).for_training()
    own = follow_up.take(np.arange(200)).weights()
    assert training.weights == approx(own[entries] / own[entries].mean())


def test_follow_up_that_was_planned_to_end_at_the_limit_is_whole():
    times, endings = np.r_[np.arange(1, 21), [60] * 80], np.r_[[1] * 20, [0] * 80]
    follow_up = FollowUp.of(times, endings, 60)
    assert not follow_up.is_censored.any() and (follow_up.weights() == 1).all()


def test_the_public_cohorts_give_their_known_risks_and_aucs():
    for name, risk, auc in (("rotterdam", 0.5601, 0.6997), ("gbsg", 0.5084, 0.6574)):
        table = read_shared(f"shapes/{name}.csv")
        endings = np.where(table.column("status").values == 1, Ending.EVENT, Ending.CENSORED)
        follow_up = FollowUp.of(table.column("days").values, endings, 1826)
        sample = Sample(follow_up.has_event.astype(int), 2).followed(follow_up)
        nodes = table.column("nodes").values
        assert sample.class_shares[1] == approx(risk, abs=1e-4)
        assert AUC.of_probabilities(sample, np.c_[-nodes, nodes]) == approx(auc, abs=5e-4)


def test_a_prevalence_corrects_the_chances_and_leaves_the_ranking():
    frame = survey(1500).drop(columns=["w", "other"])
    plain = analysed(InProcess(), frame.assign(risk=np.log(frame.risk / (1 - frame.risk))))
    rare = rethought(plain, prevalence=0.02)
    before, after = plain.best, rare.best
    assert (after.value(AUC), after.interval(AUC)) == (
        approx(before.value(AUC)),
        approx(before.interval(AUC), abs=1e-3),
    )
    assert after.sample.class_shares[1] == approx(0.02) and after.cut == approx(0.02)
    assert after.value(METRICS["observed_expected"]) == approx(1, abs=0.05)
    found, cleared = (after.value(METRICS[key]) for key in ("sensitivity", "specificity"))
    assert after.value(METRICS["precision"]) == approx(
        0.02 * found / (0.02 * found + 0.98 * (1 - cleared))
    )
    assert rare.recommended and rare.baseline.value(METRICS["accuracy"]) == approx(0.98)
    assert rethought(rare, prevalence=None).best.value(METRICS["brier"]) == before.value(
        METRICS["brier"]
    )
    moved = replace(plain.run.plan, thresholds=(("logistic", Threshold("fixed", 0.3)),))
    assert not moved.with_prevalence(0.02).thresholds


def test_the_decision_curve_is_that_of_the_prevalence():
    frame = survey(1500).drop(columns=["w", "other"])
    rare = rethought(analysed(InProcess(), frame), prevalence=0.05)
    chart = CHART_SPECS["decision-curve"].build(ResultSelection(rare))
    chances, is_case = rare.best.scored.scores(), rare.best.sample.y_true == 1
    own = next(each for each in chart.series if each.label == rare.name(rare.best))
    for cut, benefit in list(zip(own.x, own.y, strict=True))[2:20:4]:
        found, falsely = (chances[is_case] >= cut).mean(), (chances[~is_case] >= cut).mean()
        assert benefit == approx(0.05 * found - 0.95 * falsely * cut / (1 - cut), abs=1e-4)
