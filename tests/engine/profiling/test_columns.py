"""The Data page's figures, against pandas, SciPy, another package's results and simulation."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from engine.common.pasting import clipboard_html
from engine.data.dataset import Column
from engine.jobs.control import Control
from engine.profiling.bins import bins_of
from engine.profiling.columns import column_facts, cramers_v, data_sentence
from engine.profiling.overview import rows_with
from engine.profiling.summary_lines import INDENT
from engine.profiling.summary_table import Cohort, SummaryStyle, summary_table
from engine.reporting.charts.columns import column_profile
from engine.stats.sample import Sample
from engine.validation.plan import Scheme
from tests.support import dataset_of, noise, people, reviewed


def summary(frame, average="automatic", **plan):
    checked = reviewed(frame, **plan)
    table = summary_table(Cohort(checked.problem), SummaryStyle(average=average), Control())
    return {name: cells for name, *cells in table.texts()}


def figures(cell):
    return [
        float(each) for each in re.findall(r"-?[\d.]+", cell.replace("−", "-").replace(",", ""))
    ]


def facts_of(checked):
    groups = checked.folds.groups if checked.folds else None
    return column_facts(checked.problem, groups, Control())


def test_the_summary_table_agrees_with_pandas():
    frame = people()
    table = summary(frame)
    assert table["left"] == ["Overall", "Stayed", "Left", "SMD"] and "id" not in " ".join(table)
    for place, part in enumerate([frame, *(rows for _, rows in frame.groupby("left"))]):
        assert table["People, n"][place] == str(len(part))
        assert table["age, mean (SD)"][place] == f"{part.age.mean():.1f} ({part.age.std():.1f})"
        quartiles = part.spend.quantile([0.5, 0.25, 0.75])
        assert figures(table["spend, median (quartiles)"][place]) == pytest.approx(
            quartiles, abs=0.051
        )
        for name, cells in (("pro", part.plan == "pro"), ("Blank, n (%)", part.spend.isna())):
            assert table[INDENT + name][place] == f"{cells.sum()} ({cells.mean():.1%})"


def test_standardised_differences_agree_with_the_tableone_package():
    """Its version 0.9.6 gave these, for two classes and for each pair of three."""
    two = summary(people(), "mean")
    assert [two[name][-1] for name in ("age, mean (SD)", "spend, mean (SD)", "plan, n (%)")] == [
        f"{value:.2f}" for value in (1.454, 0.048, 0.606)
    ]
    three = summary(people(), "mean", target="plan")
    assert [three[name][-1] for name in ("age, mean (SD)", "left, n (%)")] == [
        f"{np.mean(np.abs(pairs)):.2f}"
        for pairs in ((0.038, -0.141, -0.171), (0.632, 0.642, 0.009))
    ]


def test_a_summary_of_awkward_columns():
    frame = pd.DataFrame(
        {
            "flag": [0, 1, 1, 0, 0, 0],
            "tells": list("pppqqq"),
            "once": [-2.5, None, None, None, None, None],
            "day": pd.date_range("2024-01-01", periods=6, freq="2D"),
            "y": list("aaabbb"),
        }
    )
    table = summary(frame, selection={"included": tuple(frame)[:4]}, scheme=Scheme(folds=2))
    assert table[INDENT + "1"][:3] == ["2 (33.3%)", "2 (66.7%)", "0 (0.0%)"]
    assert table["flag, n (%)"][-1] == "2.00" and table["tells, n (%)"][-1] == "∞"
    assert table["once, mean (SD)"] == ["−2.50 (–)", "−2.50 (–)", "–", "–"]
    assert table["day, median (quartiles)"][1] == "2024-01-03 (2024-01-02, 2024-01-04)"


def test_the_summary_is_pasted_as_a_table_of_plain_text():
    checked = reviewed(people().replace({"pro": "<b>=1&µ"}))
    table = summary_table(Cohort(checked.problem), SummaryStyle(), Control())
    pasted = ElementTree.fromstring(re.search("<table.*</table>", clipboard_html(table))[0])
    assert [[cell.text or "" for cell in row] for row in pasted.iter("tr")] == table.texts()


def test_cramers_v_agrees_with_scipy_where_there_is_no_bias_to_correct():
    table = np.array([[30, 10, 5], [12, 25, 9], [3, 8, 40], [0, 0, 0]])
    assert cramers_v(table, 1e9).value == pytest.approx(stats.contingency.association(table[:3]))
    assert cramers_v(table, table.sum()).p == pytest.approx(
        stats.chi2_contingency(table[:3]).pvalue
    )


def test_any_shape_of_signal_separates_and_many_categories_of_noise_do_not():
    frame, random = noise(600, 3), np.random.default_rng(1)
    is_a = frame.y == "a"
    frame.x0 *= np.where(is_a, 4, 1)
    frame.x1 = (is_a & (random.random(600) < 0.15)).astype(int)
    frame.x2 = random.choice([f"k{n}" for n in range(25)], 600)
    checked = reviewed(frame)
    facts = facts_of(checked)
    assert [each.clearly_differs for each in facts[1:]] == [True, True, False]
    assert facts[3].separation < 0.12
    _, sentence = data_sentence(checked.problem, facts, checked.plan.positive, use_labels=False)
    assert sentence == "“x0” and “x1” differ most between the classes."


@pytest.mark.parametrize("rows_each", [1, 15])
def test_noise_is_seldom_said_to_differ_even_in_groups(rows_each):
    said = []
    for seed in range(40):
        frame = noise(40 if rows_each > 1 else 200, 4, seed).rename_axis("who").reset_index()
        frame = frame.loc[frame.index.repeat(rows_each)]
        checked = reviewed(
            frame, scheme=Scheme("grouped", 5, by="who"), selection={"excluded": ("who",)}
        )
        said.append(any(f.clearly_differs and f.is_used for f in facts_of(checked)))
    assert np.mean(said) <= 0.1


def test_rates_and_their_intervals_agree_with_scipy():
    frame = people()
    chart = column_profile(reviewed(frame), "plan", 1)
    (rates,) = chart.panels[1].bars
    for place, (_, part) in enumerate(frame.groupby("plan")):
        test = stats.binomtest(int((part.left == "Yes").sum()), len(part))
        assert rates.heights[place] == pytest.approx(test.statistic)
        bounds = [ends[place] for ends in rates.bounds]
        assert bounds == pytest.approx(list(test.proportion_ci(method="wilson")), abs=1e-4)
    shares = pd.crosstab(frame.plan, frame.left, normalize="columns")
    assert np.allclose(np.transpose([bars.heights for bars in chart.panels[0].bars]), shares)


@pytest.mark.parametrize("count", [6, 40])
@pytest.mark.parametrize("alike", [0.01, 1, 1000], ids=["one class each", "varied", "independent"])
def test_a_rates_interval_holds_by_group(count, alike):
    random, held, widths = np.random.default_rng(0), [], []
    for _ in range(500):
        groups = np.repeat(np.arange(count), random.integers(4, 17, count))
        hits = random.random(len(groups)) < random.beta(0.3 * alike, 0.7 * alike, count)[groups]
        low, high = Sample.unlabelled(len(hits), groups).rate_interval(hits)
        held.append(low <= 0.3 <= high)
        widths.append(high - low)
    assert np.mean(held) >= 0.92
    assert (count, alike) != (40, 1000) or np.mean(widths) < 0.11


def bins(values, kind="number"):
    return bins_of(Column("x", kind, np.array(values, float)), np.arange(len(values)))


def test_a_count_has_whole_number_ticks():
    assert [text for _, text in bins([0, 1, 1, 4]).ticks] == ["0", "1", "2", "3", "4"]
    assert all(text.isdigit() for _, text in bins(np.arange(900) % 23).ticks)


def test_each_value_lies_in_the_bin_that_names_it():
    values = np.r_[np.arange(300) % 12 / 10, 1e9, np.nan]
    found = bins(values)
    assert [found.names[code] for code in found.codes[-2:]] == [found.names[-2], "(blank)"]
    assert found.names[-2].endswith("or more") and found.is_open_ended
    for value, code in zip(values[:300], found.codes, strict=False):
        start, *end = figures(found.names[code])
        assert start <= value < (end or [np.inf])[0]
    assert bins(19_000 + 10 * np.arange(400), "date").names[0] == "2022 to under 2024"


def test_a_search_finds_every_word_in_any_column():
    frame = people().assign(day=pd.date_range("2024-01-01", periods=240))
    dataset, rows = dataset_of(frame), np.arange(240)
    bare = [replace(c, written=None) if c.kind != "text" else c for c in dataset.columns]
    lines = frame.to_csv(index=False, header=False, float_format="%g").lower().splitlines()
    for each in (dataset, replace(dataset, columns=tuple(bare))):
        for search in ("PLUS yes", "c0001", "2024-03", "50.", "nowhere"):
            wanted = [n for n in rows if all(word in lines[n] for word in search.lower().split())]
            if search != "50." or each is not dataset:
                assert rows_with(each, rows, search, Control()).tolist() == wanted
