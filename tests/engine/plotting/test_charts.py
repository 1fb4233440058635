import io
from dataclasses import replace
from html import escape
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.entry import Choice
from engine.data.steps.event_within import EventWithin
from engine.jobs.control import Control
from engine.plotting.drawing import draw
from engine.plotting.export import export_chart, figure_of, image_of
from engine.plotting.figures import PRESETS, FigureSize
from engine.plotting.shapes import Lines, Series, Style
from engine.plotting.text_metrics import undrawable
from engine.reporting.charts import roc
from engine.reporting.charts.catalogue import CHART_SPECS, all_charts
from engine.reporting.charts.columns import column_profile
from engine.reporting.selection import ResultSelection
from engine.stats.metrics import AUC
from engine.validation.plan import Scheme
from engine.validation.studies.curves import complexity_curve, learning_curve
from engine.validation.studies.importance import importance
from tests.follow_up_support import cohort
from tests.support import AWKWARD, analysed, blobs, people, reviewed, skip_without

COLUMN = PRESETS["Journal column"]
LONG = [
    f"Chronic obstructive pulmonary disease {letter * 2}" for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
]


def drawn_texts(figure):
    """What is really painted, with its box."""
    figure.canvas.draw()
    hidden = {
        t
        for axes in figure.axes
        if not axes.axison
        for axis in (axes.xaxis, axes.yaxis)
        for t in axis.findobj(Text)
    }
    return [
        (t.get_text(), t.get_window_extent())
        for t in figure.findobj(Text)
        if t.get_visible() and t.get_text() and t not in hidden
    ]


def assert_tidy(chart, sheet):
    figure = figure_of(chart, replace(sheet, dpi=150))
    texts, page = drawn_texts(figure), figure.bbox.padded(1)
    assert [
        t
        for t, box in texts
        if not (page.contains(box.x0, box.y0) and page.contains(box.x1, box.y1))
    ] == []
    boxes = [(text, box.padded(-0.5)) for text, box in texts]
    assert [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)] == []
    return [" ".join(text.split()) for text, _ in texts]


@pytest.fixture(scope="module")
def crowded(pool):
    frame = people().replace({"Yes": LONG[0], "No": LONG[1]})
    analysis = analysed(
        pool,
        frame,
        [*list(CLASSIFIERS)[4:-2], Choice("tree", (("depth", 2),), 2)],
        scheme=Scheme(folds=3),
    )
    tree, rest = (analysis.run, Choice("tree")), (pool, Control())
    studies = (
        complexity_curve(*tree, "depth", *rest),
        learning_curve(*tree, *rest),
        importance(*tree, *rest),
    )
    return ResultSelection(analysis, studies=studies)


@pytest.mark.parametrize("preset", ["Journal column", "Slide"])
def test_every_chart_of_twelve_classifiers_is_tidy_and_has_numbers(crowded, preset):
    charts = list(all_charts(crowded))
    assert {exhibit.key for _, exhibit, _ in charts} == {
        k for k, e in CHART_SPECS.items() if not e.is_table and k != "added-value-chart"
    } - {"risk-over-time", "chosen-columns", "centres", "centre-ratios", "centre-slopes"}
    for _, _, chart in charts:
        assert_tidy(chart, PRESETS[preset])
        assert len(chart.table().texts()) > 2


def test_the_risk_over_time_is_tidy_with_its_numbers_at_risk(pool):
    steps = (EventWithin("days", "status", 1000),)
    analysis = analysed(pool, cohort(), target="event", selection={"steps": steps})
    chart = CHART_SPECS["risk-over-time"].build(ResultSelection(analysis))
    for preset in PRESETS.values():
        assert_tidy(chart, preset)


@pytest.mark.parametrize("name", ["age", "plan", "spend", "day", "kind", "left"])
def test_a_columns_chart_is_tidy_and_has_numbers(name):
    days = pd.date_range("2020-01-01", periods=240, freq="3D")
    frame = people().assign(day=days, kind=np.resize(LONG, 240)).replace({"Yes": LONG[0]})
    chart = column_profile(reviewed(frame, target="left"), name, 0)
    for sheet in PRESETS.values():
        assert_tidy(chart, sheet)
    assert sum(chart.table().fields[1].values) == 240


def test_an_exported_roc_explains_itself(crowded):
    texts = assert_tidy(roc.roc(crowded), COLUMN)
    for each in crowded.analysis.ranked:
        name, area = crowded.analysis.name(each), f"{each.value(AUC):.3f}"
        assert f"{name} {area}" in texts
    members = crowded.wording.members(LONG[0])
    assert any(f"Positive class: {members}. Stratified 3-fold" in text for text in texts)


def test_the_ring_lies_on_the_curve(crowded):
    chart = roc.roc(crowded)
    curve = next(series for series in chart.series if series.role == "chosen")
    assert np.hypot(curve.x - chart.marker[0], curve.y - chart.marker[1]).min() < 1e-9


@pytest.mark.parametrize("labels", [LONG, LONG[:3], LONG[:10], list(range(100))], ids=len)
def test_many_classes_and_long_names_are_tidy(pool, labels):
    selection = ResultSelection(
        analysed(pool, blobs(labels, 6), ["naive-bayes"], scheme=Scheme(folds=2))
    )
    for sheet in (COLUMN, FigureSize()):
        texts = assert_tidy(roc.confusion(selection), sheet)
        assert {"Actual", "Predicted"} <= set(texts)
        assert len(labels) == 100 or all(any(label in text for text in texts) for label in labels)
    assert_tidy(roc.roc(selection), COLUMN)
    assert_tidy(roc.roc(replace(selection, one_class=1)), COLUMN)


@pytest.mark.filterwarnings("error:Glyph .* missing from font")
def test_awkward_labels_are_shown_as_typed(pool):
    if undrawable("東京"):
        skip_without("A font with Japanese")
    chart = roc.confusion(ResultSelection(analysed(pool, blobs(AWKWARD))))
    assert set(AWKWARD) <= set(assert_tidy(chart, FigureSize()))
    svg = image_of(chart, FigureSize(), "svg").decode()
    assert all(f">{escape(label, False)}<" in svg for label in AWKWARD)
    assert image_of(chart, FigureSize(), "pdf").startswith(b"%PDF")
    lines = roc.roc(ResultSelection(analysed(pool, people())))
    renamed = replace(
        lines, series=[replace(lines.series[0], label=label, note="") for label in AWKWARD]
    )
    assert set(AWKWARD) <= set(assert_tidy(renamed, FigureSize()))


@pytest.mark.parametrize("kind", ["png", "tiff"])
def test_85_mm_at_300_dpi(crowded, tmp_path, kind):
    export_chart(roc.roc(crowded), COLUMN, tmp_path / f"roc.{kind}")
    with Image.open(tmp_path / f"roc.{kind}") as image:
        assert (image.width, round(image.info["dpi"][0])) == (1004, 300)
        assert image.convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_greyscale_has_no_colour_and_tells_curves_apart(crowded):
    sheet = replace(COLUMN, greyscale=True, dpi=80)
    for chart in (roc.roc(crowded), roc.confusion(crowded)):
        pixels = np.asarray(Image.open(io.BytesIO(image_of(chart, sheet))))[..., :3]
        assert np.ptp(pixels, axis=2).max() <= 1
    lines = figure_of(roc.roc(crowded), sheet).axes[0].lines[:12]
    assert len({(str(line._unscaled_dash_pattern), line.get_marker()) for line in lines}) == 12


def test_long_names_do_not_squeeze_curves_that_a_table_already_names():
    x = np.linspace(0, 1, 20)
    curves = [Series(f"{name} in adults", x, x**0.5, "#0072b2") for name in LONG[:5]]
    chart = Lines("ROC curves", "", "x", "y", [*curves, roc.chance("0.500")], square=True)
    alone, keyed = (
        draw(chart, Figure((5, 3.7)), Style(keyed=keyed)).axes.get_position().height
        for keyed in (False, True)
    )
    assert keyed > 1.3 * alone
