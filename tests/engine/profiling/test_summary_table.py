"""Table 1: raw columns, their order, p-values, follow-up and a second cohort."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from engine.common import words
from engine.data.problem import build_problem
from engine.data.selection import Selection
from engine.data.steps.blank import Blank
from engine.data.steps.cut import Cut
from engine.data.steps.event_within import EventWithin
from engine.data.steps.formula import Formula
from engine.jobs.control import Control
from engine.profiling.differences import of_counts, of_means
from engine.profiling.level_order import level_order
from engine.profiling.summary_table import Cohort, SummaryStyle, cohorts_table, summary_table
from tests.support import dataset_of

TESTED = SummaryStyle(p_values=True)


def patients(rows=300, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": random.integers(30, 80, rows),
            "nodes": random.geometric(0.2, rows),
            "grade": random.integers(1, 4, rows),
            "size": random.choice(["<=20", "20-50", ">50"], rows),
            "y": random.choice(["no", "yes"], rows),
        }
    )


def cohort_of(frame, target="y", groups=None, **selection):
    return Cohort(build_problem(dataset_of(frame), Selection(target, **selection)), groups)


def cells(table):
    return {name.strip(): rest for name, *rest in table.texts()}


@pytest.mark.parametrize(
    "order",
    [
        "<=20|20-50|>50",
        "Under 18|18 to 64|65+|Unknown",
        "$900 or less|$901-$9,999|$10k-$50k|over $50k",
        "-2|-1|0|2|10",
        "(-inf, 5]|(5, 10]|(10, inf)",
        "Low risk|Medium risk|High risk",
        "none|mild|moderate|severe",
        "Never|Former|Current",
        "Stage I|Stage IV|Stage V|Stage IX",
        "Strongly disagree|Disagree|Neutral|Agree|Strongly agree",
    ],
)
def test_categories_take_their_own_order(order):
    levels = sorted(order.split("|"))
    assert "|".join(levels[at] for at in level_order(levels)) == order


def test_labels_go_by_their_codes_and_other_words_stay():
    assert level_order(["high", "low", "odd"], [(1, "odd"), (2, "high"), (3, "low")]) == [2, 0, 1]
    assert level_order(["east", "low", "high"]) == [0, 1, 2]


def test_both_cohorts_are_mended_but_not_banded_or_logged():
    own, other = patients(), patients(120, 1)
    own.loc[:4, "age"] = other.loc[:9, "age"] = 999
    steps = (Blank("age", ("999",)), Cut("age", (50,)), Formula("LN([nodes])", name="log"))
    cohort = cohort_of(own, steps=steps, excluded=("nodes",))
    outside = cohort_of(other.drop(columns="grade"))
    table = cohorts_table(cohort, outside, TESTED, Control())
    found = cells(table)
    ages = [each.age[each.age < 999] for each in (own, other)]
    assert found["age, mean (SD)"][:2] == [f"{e.mean():.1f} ({e.std():.1f})" for e in ages]
    assert found["age, mean (SD)"][-1] == f"{stats.ttest_ind(*ages, equal_var=False).pvalue:.3f}"
    median, low, high = own.nodes.quantile([0.5, 0.25, 0.75])
    assert found["nodes, median (quartiles)"][0] == f"{median:.0f} ({low:.0f}, {high:.0f})"
    assert found[">50"][1].startswith(f"{sum(other['size'] == '>50')} (")
    assert found["yes"][1].startswith(f"{sum(other.y == 'yes')} (")
    assert "|<=20|20-50|>50|" in "|".join(found) and "log" not in "|".join(found)
    assert found["3"][1] == words.DASH and "has no “grade”" in table.note


def test_p_values_are_named_or_withheld():
    frame = patients()
    table = summary_table(cohort_of(frame), TESTED, Control())
    ranks = stats.mannwhitneyu(*(part.nodes for _, part in frame.groupby("y")))
    counts = stats.chi2_contingency(pd.crosstab(frame.y, frame.grade))
    assert cells(table)["nodes, median (quartiles)"][-1] == f"{ranks.pvalue:.3f}"
    assert cells(table)["grade, n (%)"][-1] == f"{counts.pvalue:.3f}"
    assert "Mann–Whitney test for “nodes”" in table.note
    for cohort, why in (
        (cohort_of(frame, weights="nodes"), "are weighted"),
        (cohort_of(frame, groups=np.arange(300) // 3), "come in groups"),
    ):
        table = summary_table(cohort, TESTED, Control())
        assert table.fields[-1].name == "SMD" and why in table.note


def test_small_counts_and_many_means_agree_with_r():
    """These are of its fisher.test, chisq.test with a million draws, and oneway.test."""
    assert of_counts(np.array([[3, 1], [1, 3]])).p == pytest.approx(0.4857, abs=1e-4)
    assert of_counts(np.array([[5, 1, 0], [1, 3, 2]])).p == pytest.approx(0.113, abs=0.01)
    parts = [np.array(each, float) for each in ([1, 2, 4], [2, 5, 9, 7], [8, 9, 13])]
    assert of_means(parts).p == pytest.approx(0.03119, abs=1e-5)


def test_follow_up_is_of_every_row():
    random = np.random.default_rng(2)
    event, leaving = random.exponential(1500, 300).round() + 1, random.integers(200, 3000, 300)
    frame = patients().drop(columns="y")
    frame = frame.assign(days=np.minimum(event, leaving), status=(event <= leaving) * 1)
    step = EventWithin("days", "status", 1000, time_unit="days", limit_unit="days")
    table = summary_table(cohort_of(frame, "event", steps=(step,)), SummaryStyle(), Control())
    found = {name: own[0] for name, own in cells(table).items()}
    assert found["Rows, n"] == "300"
    assert found["age, mean (SD)"] == f"{frame.age.mean():.1f} ({frame.age.std():.1f})"
    early = frame.status[frame.days <= 1000]
    assert found["Event"].startswith(f"{early.sum()} (")
    assert found["Censored earlier"].startswith(f"{(1 - early).sum()} (")
    risk, reverse = (
        stats.ecdf(stats.CensoredData.right_censored(frame.days, frame.status == code)).cdf
        for code in (0, 1)
    )
    assert found[f"Risk {step.within}"] == f"{risk.evaluate(1000):.1%}"
    median = reverse.quantiles[reverse.probabilities >= 0.5][0]
    assert found["Median follow-up, days"] == f"{median:,.0f}"
