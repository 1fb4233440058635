from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from matplotlib.legend import Legend
from matplotlib.text import Text
from python_calamine import CalamineWorkbook

from engine.classifiers.entry import Choice
from engine.plotting.export import figure_of
from engine.plotting.figures import (
    PRESETS,
    FigureSettings,
    FigureSize,
    Layout,
    MultiPanel,
    grid_of,
    preset_for,
)
from engine.plotting.shapes import Dot, Lines, Series, Whiskers
from engine.reporting.charts import roc
from engine.reporting.charts.cohorts import both_roc
from engine.reporting.contents import ReportSettings
from engine.reporting.results.tables import pairwise_table
from engine.reporting.selection import ResultSelection
from engine.reporting.writers.sheets import write_table
from engine.stats.metrics import AUC
from engine.storage.project import Project
from engine.storage.project_file import open_project, save_project
from tests.engine.plotting.test_charts import assert_tidy
from tests.support import analysed, people


@pytest.fixture(scope="module")
def selection(pool):
    return ResultSelection(
        analysed(pool, people(), [Choice("logistic"), Choice("tree")]), "logistic"
    )


def texts(chart, sheet):
    return [" ".join(each.get_text().split()) for each in figure_of(chart, sheet).findobj(Text)]


def test_curves_are_chosen_renamed_and_given_intervals(selection):
    chart = roc.roc(selection)
    figures = FigureSettings(intervals=True).showing("roc", "Decision tree", False)
    figures = figures.rewording("Logistic regression", "Ours").rewording(chart.x_label, "1 − sp")
    drawn = texts(figures.edited("roc", chart), FigureSize())
    low, high = selection.chosen.interval(AUC)
    assert f"Ours {selection.chosen.value(AUC):.3f} ({low:.3f}–{high:.3f})" in drawn
    assert "1 − sp" in drawn and "Ring: Ours at" in " ".join(drawn)
    assert not [text for text in drawn if "tree" in text or "Logistic" in text]


def test_a_curve_that_the_caption_names_is_renamed_there_too(selection):
    chart = both_roc((selection, selection))
    caption = FigureSettings().rewording("Separate test", "Trial").edited("both", chart).caption
    assert "Separate test" in chart.caption and "Separate test" not in caption
    assert "Trial, “" in caption and "Development, “" in caption


def test_the_ring_goes_with_its_curve(selection):
    chart = (
        FigureSettings()
        .showing("roc", "Logistic regression", False)
        .edited("roc", roc.roc(selection))
    )
    assert chart.marker is None and "Ring" not in chart.caption


def test_panels_are_lettered_and_a_warning_outlives_the_footer(selection):
    plate = MultiPanel((roc.roc(selection), roc.confusion(selection)), "Out of date.")
    sheet = preset_for("Journal, two columns", 2)
    drawn = texts(plate, sheet)
    assert {"A", "B"} < set(drawn) and " ".join(drawn).count("Positive class") == 1
    bare = " ".join(texts(plate, replace(sheet, footer=False)))
    assert "Out of date." in bare and "Positive class" not in bare


@pytest.mark.parametrize("preset", PRESETS)
def test_no_legend_covers_a_line(preset):
    x = np.linspace(0, 1, 50)
    series = [Series(f"A classifier called {n}", x, x**0.2, "#0072b2") for n in range(9)]
    chart = Lines("t", "", "x", "y", [*series, roc.chance()], "AUC", square=True)
    figure = figure_of(chart, replace(PRESETS[preset], dpi=72))
    figure.canvas.draw()
    box = figure.findobj(Legend)[0].get_window_extent()
    for line in figure.axes[0].lines:
        assert not line.get_transform().transform_path(line.get_path()).intersects_bbox(box, False)


def test_a_project_keeps_the_choices(selection, tmp_path):
    layout = Layout(("roc", "calibration"), FigureSize(175, 102, 600, True, False))
    figures = FigureSettings((("a", "b"),), (("roc", "Chance"),), True, (layout,))
    chosen = ReportSettings("Does it add?", ("summary", "tripod"), ("plan",), figures)
    run = selection.analysis.run
    save_project(
        Project(run.problem.source, run.plan, report_settings=chosen), tmp_path / "p.foldwise"
    )
    assert open_project(tmp_path / "p.foldwise").report_settings == chosen


def test_interval_ends_are_numbers_in_a_workbook(selection, tmp_path):
    write_table(pairwise_table(selection.analysis), tmp_path / "t.xlsx")
    with CalamineWorkbook.from_path(tmp_path / "t.xlsx") as book:
        head, first, *_ = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    ends = [first[head.index(name)] for name in ("95% from", "95% to")]
    assert ends == pytest.approx(selection.analysis.pairwise[0].interval)


def test_in_greyscale_a_curve_keeps_its_style_from_panel_to_panel():
    x = np.linspace(0, 1, 5)
    one, other = Series("one", x, x, "#0072b2"), Series("other", x, x / 2, "#d55e00")
    plate = MultiPanel((Lines("", "", "x", "y", [one, other]), Lines("", "", "x", "y", [other])))
    first, second = (
        [(line.get_color(), line.get_linestyle()) for line in axes.lines]
        for axes in figure_of(plate, FigureSize(greyscale=True)).axes
    )
    assert first[0] != first[1] == second[0]


def unlike_panels(selection):
    x = np.linspace(0, 1, 20)
    fan = [Series(f"A curve called {n}", x, 1e6 * np.sin(n * x), "#0072b2") for n in range(6)]
    dots = [Dot(f"A rather long name {n}", n / 4, 0, 1, "#0072b2") for n in range(3)]
    return (
        roc.roc(selection),
        roc.confusion(selection),
        Lines("A title that runs on and on " * 4, "", "x", "y", fan, y_range=None),
        Whiskers("", "", "A long label " * 6, dots, bars=True),
    )


@pytest.mark.parametrize("count", [2, 3, 4])
@pytest.mark.parametrize("preset", ["Page", "Journal column", "Journal, two columns", "Slide"])
def test_the_plots_of_panels_line_up(selection, preset, count):
    charts, size = unlike_panels(selection)[-count:], replace(preset_for(preset, count), dpi=72)
    figure = figure_of(MultiPanel(charts), size)
    figure.canvas.draw()
    plots = [panel.axes[0].get_window_extent() for panel in figure.subfigs]
    _, columns = grid_of(count, size.width)
    for (a, one), (b, other) in combinations(enumerate(plots), 2):
        if a // columns == b // columns:
            assert one.intervaly == pytest.approx(other.intervaly, abs=0.01)
        if a % columns == b % columns:
            assert one.intervalx == pytest.approx(other.intervalx, abs=0.01)
    assert min(min(each.size) for each in plots) > 40
    assert_tidy(MultiPanel(charts), size)
