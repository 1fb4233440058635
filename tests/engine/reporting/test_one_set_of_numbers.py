"""The table, the tests, the charts, the verdict and the methods say the same thing."""

import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics as sk

from engine.cli.output import results_json
from engine.data.selection import ScoreColumn
from engine.evaluation.decision import findings_of
from engine.reporting.charts import roc
from engine.reporting.methods import methods
from engine.reporting.results import tables, thresholds
from engine.reporting.results.verdict import verdict
from engine.reporting.selection import ResultSelection
from engine.stats.metrics import ACCURACY, AUC, METRICS
from engine.stats.thresholds import Threshold
from engine.validation.edits import apply_remedy
from engine.validation.plan import Scheme
from tests.support import (
    analysed,
    blobs,
    codes,
    noise,
    people,
    rethought,
    reviewed,
    with_predictions,
)


def with_score(pool, frame, name="m", keys=(), **plan):
    return analysed(pool, frame, keys, selection={"scores": (ScoreColumn(name),)}, **plan)


def ratings():
    """Ratings from 1 to 5, with many ties."""
    counts = {"no": [30, 8, 6, 10, 3], "yes": [2, 3, 3, 12, 30]}
    rows = [(m + 1, y) for y, each in counts.items() for m, n in enumerate(each) for _ in range(n)]
    return pd.DataFrame(rows, columns=["m", "y"])


def test_the_macro_auc_is_the_mean_of_the_classes_though_one_misses_most_folds(pool):
    frame = blobs(["a", "b"], 100)
    frame.loc[:2, "y"] = "c"
    own = analysed(pool, frame).ranked[0]
    assert own.value(AUC) == approx(own.scored.class_aucs.mean())
    assert own.score(AUC).spread_over_folds().mean() == approx(own.value(AUC))


def test_a_class_that_is_never_predicted_pulls_mean_precision_down():
    y_true, predicted = [0, 1, 2] * 4, [0, 1, 1] * 4
    analysis = with_predictions(y_true, np.eye(3)[predicted], scheme=Scheme(folds=2))
    expected = sk.precision_score(y_true, predicted, average="macro", zero_division=0)
    assert analysis.ranked[0].value(METRICS["precision"]) == approx(expected)
    assert tables.class_table(analysis, analysis.ranked[0]).fields[2].values[3] == approx(expected)


def test_mean_sensitivity_is_as_unsure_as_its_small_classes():
    y_true, rates, held = np.repeat([0, 1, 2], [1600, 40, 40]), np.array([0.99, 0.5, 0.4]), []
    random = np.random.default_rng(0)
    for _ in range(60):
        predicted = np.where(random.random(len(y_true)) < rates[y_true], y_true, (y_true + 1) % 3)
        scheme = Scheme("holdout", test_share=0.5)
        own = with_predictions(y_true, np.eye(3)[predicted], scheme=scheme).ranked[0]
        low, high = own.interval(METRICS["sensitivity"])
        held.append(low <= rates.mean() <= high)
    assert np.mean(held) >= 0.9 and high - low < 0.25


def test_three_positives_give_a_wide_interval(pool):
    frame = pd.DataFrame({"m": np.r_[np.arange(200.0), 190.5, 192.5, 194.5], "y": "no"})
    frame.loc[200:, "y"] = "yes"
    assert with_score(pool, frame).ranked[0].interval(AUC)[0] < 0.7


def test_an_untested_pair_is_no_tie(pool):
    frame = people(120).assign(m=lambda f: f.age + 5 * (f.left == "Yes"))
    frame = frame.assign(y=frame.pop("left"))
    analysis = with_score(pool, frame, keys=["logistic"], scheme=Scheme("holdout"))
    said = verdict(analysis)
    assert said.tied == () and "–" not in said.text
    assert said.recommended in (None, said.best)


def test_a_score_well_behind_the_best_is_not_recommended(pool):
    frame = noise(80, 2)
    frame["x0"] += 3 * (frame.y == "b")
    frame["x1"] += 1.6 * (frame.y == "b")
    assert verdict(with_score(pool, frame, "x1", ["logistic"])).recommended == "logistic"


def test_in_time_order_the_baseline_is_the_tested_rows_majority(pool):
    labels = ["no"] * 100 + ["yes", "no", "yes", "no", "yes"] * 80
    frame = noise(500).assign(x0=np.arange(500), y=labels)
    analysis = analysed(pool, frame, scheme=Scheme("time-ordered", 4, by="x0"))
    assert analysis.baseline.value(ACCURACY) == approx(0.6)
    assert analysis.name(analysis.baseline) == "Baseline: always “yes”"


def test_the_counts_are_those_at_the_stated_cut_off_in_any_row_order(pool):
    frames = [ratings(), ratings().sample(frac=1, random_state=1)]
    first, second = (results_json(with_score(pool, each))["results"][1] for each in frames)
    assert (first["threshold"], first["confusion"]) == (3.5, [[44, 13], [8, 42]])
    assert first["cross_checked"] == second["cross_checked"] and first["cross_checked"]
    assert first["confusion"] == second["confusion"]


def test_a_cut_off_is_shown_with_enough_digits(pool):
    frame = pd.DataFrame({"m": np.arange(1001, 1021) / 1000, "y": ["no"] * 10 + ["yes"] * 10})
    text = thresholds.threshold_text(with_score(pool, frame).ranked[0])
    assert (frame.m >= float(text.removeprefix("≥ "))).sum() == 10


@pytest.mark.parametrize(("miss_cost", "words"), [(1000, "every row"), (0.001, "no row")])
def test_a_goal_that_flags_all_or_none_is_warned_of(pool, miss_cost, words):
    goal = (("m", Threshold("cost", miss_cost=miss_cost)),)
    analysis = rethought(with_score(pool, ratings()), thresholds=goal)
    assert words in thresholds.consequences(analysis, analysis.ranked[0])
    assert words in verdict(analysis).caveat and verdict(analysis).suggests_threshold


def test_a_threshold_fitted_to_noise_does_not_beat_the_baseline(pool):
    wins = [
        verdict(with_score(pool, noise(60, seed=seed), "x0", ranking="accuracy")).beats_baseline
        for seed in range(30)
    ]
    assert sum(wins) <= 2


def test_a_reversed_score_is_named_with_its_remedy(pool):
    analysis = with_score(pool, ratings().assign(m=lambda f: -f.m))
    (finding,) = [each for each in findings_of(analysis) if each.code == "reversed-score"]
    assert "probably reversed" in verdict(analysis).text
    plan = apply_remedy(analysis.run.plan, finding.remedies[0])
    assert plan.selection.scores == (ScoreColumn("m", True),)
    assert "reversed" not in verdict(with_score(pool, ratings())).text


def test_differences_are_the_tables(pool):
    analysis = with_score(pool, people(60), "age", ["logistic", "tree"])
    for each in (*analysis.pairwise, *analysis.against_baseline):
        assert each.value == each.first.value(AUC) - each.second.value(AUC)
        assert sum(each.interval) / 2 == approx(each.value)


def test_the_chart_says_when_a_curve_encloses_another_area():
    y_true = np.arange(100) % 2
    folds = with_predictions(y_true, np.full((100, 2), 0.5)).run.folds
    scores = np.empty(100)
    scores[folds.rows] = folds.fold_of / 11 + 0.01 * y_true[folds.rows]  # Perfect within each fold.
    chart = roc.roc(ResultSelection(with_predictions(y_true, np.c_[1 - scores, scores])))
    assert chart.series[0].note == f"1.000 (curve {sk.roc_auc_score(y_true, scores):.3f})"
    assert "pools the folds" in chart.caption


def test_the_best_of_many_on_noise_is_expected_to_fall_back(pool):
    scores = tuple(ScoreColumn(f"x{index}") for index in range(20))
    analysis = analysed(pool, noise(100, 20), [], selection={"scores": scores})
    best = analysis.ranked[0].value(AUC)
    assert best > 0.56 and analysis.expected < best - 0.04


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        (["sick"] * 2 + ["notsick"], "sick"),
        (["Fraud"] * 2 + ["Non-fraud"], "Fraud"),
        (["healthy"] * 2 + ["not healthy"], "not healthy"),
    ],
)
def test_the_class_that_is_negated_is_the_one_to_detect(labels, positive):
    assert reviewed(noise(60, labels=labels)).plan.positive == positive


def test_blanks_that_crowd_into_one_class_are_a_possible_leak():
    frame = noise(160)
    frame.loc[[*range(1, 90, 2), 0, 2], "x0"] = math.nan
    assert codes(reviewed(frame))["leak"].columns == ("x0",)
    frame = noise(160)
    frame.loc[:89, "x0"] = math.nan
    assert "leak" not in codes(reviewed(frame))


def test_the_methods_hold_only_what_ran(pool):
    text = " ".join(methods(with_score(pool, ratings())))
    assert "≥ 3.5" in text and "DeLong" in text
    assert not any(word in text for word in ("0.5", "Nadeau", "folds", "Holm"))
    small = analysed(pool, noise(60), ["naive-bayes"], scheme=Scheme("holdout"))
    text = " ".join(methods(small))
    assert not any(word in text for word in ("DeLong", "Wilson", "Categories", "Missing", "5%,"))


def test_wilson_is_used_for_a_rate_of_independent_rows(pool):
    own = rethought(with_score(pool, ratings()), thresholds=(("m", Threshold("fixed", 3.5)),))
    expected = stats.binomtest(42, 50).proportion_ci(method="wilson")
    assert own.ranked[0].interval(METRICS["sensitivity"]) == approx(tuple(expected))
