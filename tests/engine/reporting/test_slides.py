"""The deck leads with what to do, never oversells, and fits its slides."""

import io
import re
from dataclasses import replace
from itertools import combinations

import pptx
import pytest
from pptx.enum.shapes import MSO_SHAPE_TYPE

from engine import workflows
from engine.common.wording import Wording
from engine.jobs.control import Control
from engine.plotting.text_metrics import wrapped
from engine.prediction.profit import CostBenefit
from engine.reporting.inputs import ReportInputs
from engine.reporting.selection import ResultSelection
from engine.reporting.slides import slides_of
from engine.reporting.writers.powerpoint import powerpoint_of
from engine.stats.metrics import SENSITIVITY, SPECIFICITY
from engine.validation.plan import Scheme
from tests.support import InProcess, analysed, blobs, noise, people, separate_test_on

PRICED = CostBenefit(40, action_cost=15, case_value=200, success=0.3)
GUESTS = Wording("guest", classes=(("Yes", "guests who quit"),))
JARGON = re.compile(r"AUC|ROC|threshold|cross-valid|fold|held-out|baseline|classifier|sensitivity")


def inputs_of(frame, keys=("logistic",), **plan):
    analysis = analysed(InProcess(), frame, keys, scheme=Scheme(folds=3), **plan)
    project = workflows.Project(analysis.run.problem.source, analysis.run.plan, analysis.run)
    sections = workflows.SLIDE_SECTIONS
    return workflows.gather(project, ResultSelection(analysis), sections, InProcess(), Control())


@pytest.fixture(scope="module")
def guests():
    return inputs_of(people(), wording=GUESTS)


def pages_of(inputs):
    return list(pptx.Presentation(io.BytesIO(powerpoint_of(slides_of(inputs))[0])).slides)


def text_of(page):
    texts = [shape.text for shape in page.shapes if shape.has_text_frame]
    tables = (shape.table for shape in page.shapes if shape.has_table)
    return " ".join([*texts, *(cell.text for table in tables for cell in table.iter_cells())])


def test_the_money_and_its_assumptions_come_first(guests):
    inputs = replace(guests, cost_benefit=PRICED)
    gain = PRICED.money.rough(inputs.profit.chosen.caught * 200 * 0.3 - 40 * 15)
    cover, worth, *_ = pages_of(inputs)
    assert f"Act on the top 40 guests, for a gain of about {gain}, if acting" in text_of(cover)
    for part in ("40 of 240 guests", "costs 15", "worth 200", "30% of the time", "an assumption"):
        assert part in text_of(worth)
    tiles = [each for each in worth.shapes if each.shape_type == MSO_SHAPE_TYPE.AUTO_SHAPE]
    assert len(tiles) == 3 and tiles[0].text.startswith(inputs.profit.figures[-1].value)


def test_without_amounts_it_counts_people(guests):
    worth = slides_of(guests)[1]
    assert f"about {guests.profit.chosen.caught:.0f} who quit" in worth.title
    assert "into money" in " ".join(worth.points)


def test_a_loss_is_called_a_loss(guests):
    cover, worth, *_ = slides_of(replace(guests, cost_benefit=replace(PRICED, action_cost=100)))
    assert cover.is_warning and worth.title.startswith("Do not act") and "lose" in worth.title


def test_the_dots_are_the_rates(guests):
    chosen, page = guests.selection.chosen, pages_of(guests)[3]
    groups = [each for each in page.shapes if each.shape_type == MSO_SHAPE_TYPE.GROUP]
    rates = chosen.value(SENSITIVITY), 1 - chosen.value(SPECIFICITY)
    for group, rate in zip(groups, rates, strict=True):
        colours = [str(dot.fill.fore_color.rgb) for dot in group.shapes]
        assert len(colours) == 100 and colours.count(colours[0]) == round(100 * rate)


def test_noise_is_promised_nothing():
    slides = slides_of(replace(inputs_of(noise()), cost_benefit=PRICED))
    assert slides[0].points[0].startswith("Do not act") and slides[1].is_warning
    assert not [each for each in slides[:-1] if each.chart or each.bars]


def test_a_result_that_does_not_beat_guessing_is_not_sold_on_anothers_merit(guests):
    baseline = ReportInputs(ResultSelection(guests.analysis, guests.analysis.baseline.key))
    lead = slides_of(baseline)[1]
    assert lead.title.startswith("Do not act") and "logistic regression" in lead.points[1]


def test_a_doubt_comes_before_the_money():
    inputs = inputs_of(
        people().assign(copy=lambda table: table["left"]),
        target="left",
        selection={"included": ("copy",)},
    )
    cover, worth, *_ = slides_of(replace(inputs, cost_benefit=PRICED))
    assert "doubt" in cover.points[0] and "doubt" in worth.title and "“copy”" in worth.points[0]


def test_a_fall_in_the_separate_test_is_a_doubt(guests, tmp_path):
    other = people(300, seed=1)
    other.assign(left=other["left"].to_numpy()[::-1]).to_csv(tmp_path / "b.csv", index=False)
    test = separate_test_on(guests.analysis, tmp_path / "b.csv", InProcess())
    slides = slides_of(replace(guests, test=test))
    assert slides[0].is_warning and "separate test" in slides[1].points[0]
    assert "300 guests in “b.csv”" in slides[-3].notes[-1].text


def test_many_classes_lead_with_how_sure_it_is():
    lead = slides_of(inputs_of(blobs(list("abcd"))))[1]
    assert "sure" in lead.title and len(lead.table) == 5


def test_jargon_waits_for_the_appendix_and_rows_are_the_users(guests):
    *pages, appendix = map(text_of, pages_of(replace(guests, cost_benefit=PRICED)))
    assert not JARGON.findall(" ".join(pages)) and not re.findall(r"\brows?\b", " ".join(pages))
    assert "AUC" in appendix and "Runtime" not in appendix


def test_whatever_is_not_text_has_alt_text(guests):
    shapes = [each for page in pages_of(guests) for each in page.shapes if not each.has_text_frame]
    assert len(shapes) > 6
    assert all(len(each.element.xpath(".//p:cNvPr/@descr")[0]) > 20 for each in shapes)


def height_needed(frame, width):
    """Return it in points, by the charts' own way of breaking lines."""
    height = frame.margin_top.pt + frame.margin_bottom.pt
    width -= frame.margin_left.pt + frame.margin_right.pt
    for paragraph in frame.paragraphs:
        font = paragraph.runs[0].font
        lines = wrapped(paragraph.text, font.size.pt, width, 99, font.bold).count("\n") + 1
        assert font.size.pt >= 12
        height += 1.2 * font.size.pt * lines + paragraph.space_before.pt
    return height


@pytest.mark.parametrize("classes", [2, 4])
def test_nothing_overflows_or_overlaps_with_long_words(classes):
    names = [f"{'Wide Words ' * 30}{number}" for number in range(classes)]
    frame = blobs(names).rename(columns=lambda name: f"{name} {'W' * 200}")
    wording = Wording("WIDE MEMBER OF THE WORKFORCE " * 2, classes=((names[1], "W" * 60),))
    inputs = replace(inputs_of(frame, wording=wording), cost_benefit=PRICED)
    for page in pages_of(inputs):
        for one, other in combinations(page.shapes, 2):
            across = min(one.left + one.width, other.left + other.width) - max(one.left, other.left)
            down = min(one.top + one.height, other.top + other.height) - max(one.top, other.top)
            assert min(across, down) <= 1, (one.name, other.name)
        for shape in (each for each in page.shapes if each.has_text_frame):
            assert height_needed(shape.text_frame, shape.width.pt) <= shape.height.pt + 1
