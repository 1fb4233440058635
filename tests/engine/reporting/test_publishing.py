import re
from dataclasses import replace

import docx
import pptx
import pytest

from engine import workflows
from engine.classifiers.entry import Choice
from engine.data.selection import Selection
from engine.data.steps.keep import Keep
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.reporting import exports
from engine.reporting.contents import SECTIONS, ReportSettings
from engine.reporting.inputs import ReportInputs
from engine.reporting.report.assembly import report_blocks
from engine.reporting.selection import ResultSelection
from engine.reporting.slides import slides_of
from engine.reporting.writers.outline import Heading, TextTable, text_of
from engine.validation.plan import Plan, Scheme
from tests.support import analysed, blobs, dataset_of, people, separate_test_on


@pytest.fixture(scope="module")
def frame():
    frame = people()
    frame.loc[:6, "left"] = None
    return frame


@pytest.fixture(scope="module")
def dossier(pool, frame):
    selection = Selection("left", steps=(Keep("[age] >= 30"),))
    plan = Plan(selection, (Choice("plain-logistic"),), Scheme(folds=3))
    work = workflows.Project(dataset_of(frame), plan)
    work = workflows.run(work, workflows.check_plan(work.dataset, plan), pool, Control())
    return workflows.gather(
        work, ResultSelection(Analysis(work.run)), ("model", "drivers"), pool, Control()
    )


def blocks_of(dossier, *sections):
    return report_blocks(replace(dossier, report_settings=ReportSettings("Who leaves?", sections)))


def test_the_flow_counts_rows_from_the_file_to_the_analysis(dossier, frame):
    blocks = blocks_of(dossier, "rows")
    kept = int((frame["left"].notna() & (frame["age"] >= 30)).sum())
    (grid,) = (each for each in blocks if isinstance(each, TextTable))
    assert [int(row[-1]) for row in grid.rows[1:]] == [len(frame), len(frame) - 7, *[kept] * 3]
    assert re.search("age.? is at least 30", text_of(blocks[3]))


def test_only_chosen_sections_are_written_and_the_appendix_points_to_them(dossier):
    blocks = blocks_of(dossier, "predictors", "test", "tripod")
    headings = [each.text for each in blocks if isinstance(each, Heading)]
    assert headings == ["Who leaves?", "1. Predictors", "Appendix: TRIPOD+AI"]
    places = {row[0]: row[2] for row in blocks[-1].rows[1:]}
    assert {int(item.rstrip("abcdefg")) for item in places} == set(range(1, 28))
    assert places["9b"] == "§1 Predictors" and places["17"] == "Author only"
    assert places["22"] == "Not included (The model)"


def test_what_was_missing_is_worked_out_and_numbered(dossier, tmp_path):
    chosen = replace(dossier, report_settings=ReportSettings(sections=("model", "drivers")))
    assert exports.save_reports(chosen, tmp_path / "r.docx") == []
    document = docx.Document(tmp_path / "r.docx")
    captions = [each.text for each in document.paragraphs if each.style.name == "Caption"]
    for kind, count in (("Table", len(document.tables)), ("Figure", len(document.inline_shapes))):
        labels = [text.split(".")[0] for text in captions if text.startswith(kind)]
        assert labels == [f"{kind} {number}" for number in range(1, count + 1)]
    assert "Odds ratios for leaving" in " ".join(captions) and "drivers" in " ".join(captions)


def test_advice_stays_out(pool):
    frame = people(60).assign(copy=lambda table: table["left"])
    analysis = analysed(pool, frame, scheme=Scheme(folds=2))
    text = " ".join(
        map(text_of, blocks_of(ReportInputs(ResultSelection(analysis)), "summary", "limitations"))
    )
    advised = [each for each in analysis.run.findings if each.why]
    assert advised and all(each.seen in text and each.why not in text for each in advised)


def test_a_wide_table_continues_under_the_same_number(pool):
    analysis = analysed(pool, blobs(list("abcdefghij")), scheme=Scheme(folds=2))
    many = ReportInputs(ResultSelection(analysis))
    grids = [each for each in blocks_of(many, "table-one") if isinstance(each, TextTable)]
    assert len(grids) > 1 and {each.caption.label for each in grids} == {"Table 1"}
    assert [name for grid in grids for name in grid.rows[0][1:]] == [
        "Overall",
        *"abcdefghij",
        "SMD",
    ]
    assert len(slides_of(many)) == 6


def test_slides_hold_real_text_and_tables_and_say_when_out_of_date(dossier, tmp_path):
    stale = replace(dossier, selection=replace(dossier.selection, out_of_date=True))
    exports.save_slides(stale, tmp_path / "s.pptx")
    slides = list(pptx.Presentation(tmp_path / "s.pptx").slides)
    assert len({slide.shapes.title.text for slide in slides}) == 7
    tables = [shape.table for slide in slides for shape in slide.shapes if shape.has_table]
    cells = {cell.text for table in tables for cell in table.iter_cells()}
    assert f"{dossier.selection.chosen.scored.auc:.3f}" in cells
    for slide in slides:
        assert any(s.has_text_frame and "Out of date" in s.text for s in slide.shapes)


def test_a_separate_test_is_reported_beside_the_validated_scores(dossier, pool, tmp_path):
    people(150).assign(age=lambda table: table["age"] + 3).to_csv(tmp_path / "b.csv", index=False)
    test = separate_test_on(dossier.analysis, tmp_path / "b.csv", pool)
    blocks = blocks_of(replace(dossier, test=test), "test")
    _, grid, *_ = (each for each in blocks if isinstance(each, TextTable))
    auc = next(row for row in grid.rows if row[0] == "AUC")
    assert auc[1] == f"{dossier.selection.chosen.scored.auc:.3f}" and "b.csv" in grid.caption.text


def test_the_summary_says_when_a_test_reused_training_rows(dossier, frame, pool, tmp_path):
    frame.to_csv(tmp_path / "b.csv", index=False)
    test = separate_test_on(dossier.analysis, tmp_path / "b.csv", pool)
    assert "learned from" in text_of(blocks_of(replace(dossier, test=test), "summary")[-2])


def test_a_pdf_names_what_it_has_no_font_for(dossier, tmp_path):
    unassigned = "\u0378"
    chosen = replace(dossier, report_settings=ReportSettings(f"Zoë Ж {unassigned}", ("summary",)))
    (message,) = exports.save_reports(chosen, tmp_path / "r.pdf")
    assert f"has {unassigned}, so" in message
    assert exports.save_reports(chosen, tmp_path / "r.docx") == []


def test_the_command_names_the_sections_that_there_are(foldwise):
    assert ", ".join(list(SECTIONS)[:3]) in foldwise("run a.csv --out o --sections roc", status=2)
