import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from scipy.special import expit, logit
from sklearn.metrics import average_precision_score
from statsmodels.stats.proportion import proportion_confint

from engine.cli.output import results_json
from engine.data.selection import ScoreColumn
from engine.evaluation.costs import saving_of
from engine.reporting.results.verdict import verdict
from engine.stats.curves import average_precision
from engine.stats.metrics import METRICS
from engine.stats.sample import Sample
from engine.stats.thresholds import Threshold
from engine.validation.plan import Scheme
from tests.support import InProcess, analysed, blobs, people, rethought, with_predictions


def risky(rows=500, seed=0):
    random = np.random.default_rng(seed)
    odds = random.normal(-0.5, 1.3, rows)
    outcome = random.random(rows) < expit(odds)
    risk = expit(1.4 * odds + 0.3).round(3).clip(0.001, 0.999)
    return pd.DataFrame({"risk": risk, "y": np.where(outcome, "yes", "no")})


def of_score(frame, **plan):
    selection = {"scores": (ScoreColumn("risk"),)}
    return analysed(InProcess(), frame, (), target="y", selection=selection, **plan)


def test_an_existing_score_agrees_with_the_textbooks():
    frame = risky()
    got = results_json(of_score(frame))["results"][1]
    y, flagged, odds = frame.y == "yes", frame.risk >= 0.5, logit(frame.risk.to_numpy())
    for key, rows in (("precision", y[flagged]), ("npv", ~y[~flagged])):
        assert got[key] == approx(rows.mean())
        assert got[f"{key}_interval"] == approx(
            proportion_confint(rows.sum(), len(rows), method="wilson")
        )
    for key, answer in (("lr_positive", flagged), ("lr_negative", ~flagged)):
        ratio = stats.contingency.relative_risk(
            int(answer[y].sum()), int(y.sum()), int(answer[~y].sum()), int((~y).sum())
        )
        assert got[key] == approx(ratio.relative_risk)
        assert got[f"{key}_interval"] == approx(tuple(ratio.confidence_interval()))
    assert got["average_precision"] == approx(average_precision_score(y, frame.risk))
    outcome, binomial = y.to_numpy(float), sm.families.Binomial()
    slope = sm.GLM(outcome, sm.add_constant(odds), binomial).fit()
    shift = sm.GLM(outcome, np.ones(len(y)), binomial, offset=odds).fit()
    for key, fit in (("calibration_slope", slope), ("calibration_intercept", shift)):
        assert got[key] == approx(fit.params[-1], abs=1e-6)
        assert got[f"{key}_interval"] == approx(fit.conf_int()[-1], abs=1e-4)
    assert got["observed_expected"] == approx(y.sum() / frame.risk.sum())


def test_the_influence_on_average_precision_is_its_derivative():
    frame = risky(80)
    y, scores = (frame.y == "yes").to_numpy(), frame.risk.round(1).to_numpy()
    value, influence = average_precision(Sample(y.astype(int), 2), scores)
    for row in range(12):
        weights = 1 + 1e-6 * (np.arange(80) == row)
        moved = average_precision_score(y, scores, sample_weight=weights)
        assert influence[row] == approx((moved - value) / 1e-6, abs=1e-6)


@pytest.mark.parametrize("key", [key for key, each in METRICS.items() if each.is_clinical])
def test_copies_of_a_row_within_its_group_add_no_certainty(key):
    frame = risky(150).assign(who=[f"p{number}" for number in range(150)])
    alone = of_score(frame).ranked[0]
    copied = of_score(pd.concat([frame] * 5), scheme=Scheme("grouped", by="who")).ranked[0]
    assert copied.value(METRICS[key]) == approx(alone.value(METRICS[key]))
    widths = [np.ptp(each.interval(METRICS[key])) for each in (copied, alone)]
    assert 0.85 <= widths[0] / widths[1] < 1.35


def test_repeats_add_no_certainty_to_calibration():
    frame = risky()
    risks = np.c_[1 - frame.risk, frame.risk]
    once, thrice = (
        with_predictions(frame.y, risks, scheme=Scheme(repeats=count)).ranked[0] for count in (1, 3)
    )
    for key in ("calibration_slope", "calibration_intercept", "observed_expected"):
        assert thrice.interval(METRICS[key]) == approx(once.interval(METRICS[key]), abs=1e-5)


def test_repeating_a_few_folds_does_not_narrow_an_auc_beyond_its_rows(pool):
    for seed in range(4):
        scheme = Scheme(folds=4, repeats=2)
        each = analysed(pool, people(400), scheme=scheme, seed=seed).leader
        low, high = each.interval(METRICS["auc"])
        assert high - low > 0.06  # Hanley and McNeil's is about 0.08 wide.


def test_many_classes_have_means_and_no_ratios(pool):
    analysis = analysed(pool, blobs(list("abcd")), ("naive-bayes",))
    got = results_json(analysis)["results"][1]
    expected = average_precision_score(
        np.eye(4)[analysis.run.y_true], analysis.ranked[0].result.predictions
    )
    assert got["average_precision"] == approx(expected)
    for key in ("precision", "npv", "average_precision"):
        assert got[f"{key}_interval"][0] <= got[key] <= got[f"{key}_interval"][1]
    assert got["lr_positive"] is got["calibration_slope_interval"] is None


def test_with_a_moved_threshold_the_verdict_gives_both_rates(pool):
    usual = analysed(pool, people())
    assert "classed right" in verdict(usual).text
    moved = rethought(usual, thresholds=(("logistic", Threshold("fixed", 0.1)),))
    flagged, cases = moved.leader.scored.scores() >= 0.1, moved.run.y_true == 1
    text = verdict(moved).text
    assert f"finds {flagged[cases].mean():.1%} of the people who left" in text
    assert "classed right" not in text
    assert f"clears {1 - flagged[~cases].mean():.1%} of the others" in text


def test_a_perfect_score_is_not_promised(pool):
    analysis = analysed(pool, blobs(list("ab"), 30, 3), ("logistic", "naive-bayes"))
    assert analysis.leader.scored.auc == 1
    assert "cannot show that it is perfect" in (text := verdict(analysis).text)
    assert "expect AUC 0.9" in text


def test_with_a_cost_goal_the_verdict_speaks_of_cost(pool):
    goal = Threshold("cost", miss_cost=5)
    analysis = rethought(analysed(pool, people(400)), thresholds=(("logistic", goal),))
    own = analysis.ranked[0]
    costs = [5 * each.confusion[1, 0] + each.confusion[0, 1] for each in (own, own.cross_checked)]
    saving = saving_of(own)
    assert saving.cost == approx(max(costs) / 4)
    assert saving.plain_cost == approx(own.confusion[0].sum() / 4)
    text = verdict(analysis).text
    assert "for flagging every person, which saves" in text and "classed right" not in text
