"""A list that is ranked by expected value, and the words of a text's reason."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from engine.data.selection import ScoreColumn
from engine.prediction.profit import CostBenefit, ExpectedProfit, validated_profit
from engine.prediction.ranking import validated_list
from engine.stats.calibration import expit
from engine.stats.gains import Bands, priorities_by_value
from engine.stats.sample import Sample
from tests.support import analysed, people

QUICK = "--classifiers logistic --workers 1 --scheme k-fold --folds 3"


def valued(rows=240, seed=0):
    random = np.random.default_rng(seed)
    worth = random.gamma(1, 100, rows).round() * (random.random(rows) > 0.2)
    frame = people(rows, seed)
    frame.insert(1, "worth", worth)
    return frame


def test_the_command_ranks_by_chance_times_value_and_keeps_its_order_of_columns(foldwise):
    foldwise(f"run a.csv {QUICK} --save-model m")
    new = valued(80, 1).drop(columns="left")
    new.to_csv("new.csv", index=False)
    foldwise("predict m new.csv --value worth --reasons 1 --out o.csv")
    listed = pd.read_csv("o.csv")
    added = ["prediction", "probability_No", "probability_Yes", "rank", "reason_1"]
    assert list(listed.columns) == [*new.columns, *added, "expected_value"]
    assert listed.expected_value.tolist() == approx(listed.probability_Yes * listed.worth, abs=0.01)
    assert listed.expected_value.is_monotonic_decreasing and listed["rank"].is_monotonic_increasing
    assert listed[listed.worth == 0].probability_Yes.is_monotonic_decreasing
    assert "no column of numbers" in foldwise("predict m new.csv --value plan --out o.csv", 2)


@pytest.mark.parametrize("is_score", [False, True])
def test_the_validated_gain_is_that_of_the_list_in_its_order(pool, is_score):
    frame = valued()
    frame["age"] += np.linspace(0, 0.1, len(frame))
    selection = {"scores": (ScoreColumn("age", False, None),)} if is_score else {}
    analysis = analysed(pool, frame, () if is_score else ("logistic",), selection=selection)
    best = analysis.ranked[0]
    listed = validated_list(analysis, best, 1, "worth")
    ordered = frame.iloc[listed.rows[listed.order]]
    assert (ordered.worth == 0).is_monotonic_increasing
    profit = validated_profit(analysis, best, 1, CostBenefit(50, value_column="worth"))
    assert profit.chosen.gain == approx(ordered[:50].query("left == 'Yes'").worth.sum())


def test_on_new_rows_the_interval_holds_and_the_stop_is_where_a_call_stops_paying():
    random, covered, stops = np.random.default_rng(0), [], []
    amounts = CostBenefit(200, action_cost=30, value_column="worth")
    for _ in range(100):
        old, new = expit(random.normal(-1, 1.5, (2, 2000)))
        bands = Bands.of(old, 1, Sample((random.random(2000) < old).astype(int), 2))
        worth = random.gamma(1, 100, 2000) * (random.random(2000) > 0.2)
        order = np.argsort(-priorities_by_value(new, worth))
        profit = ExpectedProfit(bands.expected_gains(new[order], worth[order]), amounts, "Yes")
        gain = ((random.random(2000) < new) * worth)[order[:200]].sum() - 200 * 30
        low, high = profit.chosen.gain_interval
        covered.append(low <= gain <= high)
        stops.append(profit.best.acted / np.count_nonzero(new * worth > 30))
    assert np.mean(covered) >= 0.9 and np.median(stops) == approx(1, abs=0.05)


@pytest.mark.parametrize(("positive", "word"), [("left", "refund"), ("stayed", "thanks")])
def test_a_reason_gives_the_words_of_a_text(foldwise, positive, word):
    random = np.random.default_rng(0)
    filler = ["the", "parcel", "came", "on", "monday", "and", "we", "opened", "it", "at", "home"]
    outcomes = random.choice(["left", "stayed"], 200)
    keys = np.where(outcomes == "left", "refund", "thanks")
    notes = [" ".join(random.permutation([*random.choice(filler, 9), key])) for key in keys]
    pd.DataFrame({"note": notes, "outcome": outcomes}).to_csv("t.csv", index=False)
    foldwise(f"run t.csv {QUICK} --include note --positive {positive} --save-model m")
    foldwise("predict m t.csv --top 20 --reasons 1 --out o.csv")
    reasons = pd.read_csv("o.csv").reason_1
    assert reasons.str.startswith(f"note says “{word}”").all() and reasons.str.len().max() < 50
