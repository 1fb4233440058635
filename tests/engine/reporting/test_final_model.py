"""The report is about one model, and is fit to open in Word."""

import re
import zipfile
from dataclasses import replace

import docx
import pytest

from engine import workflows
from engine.common import words
from engine.jobs.control import Control
from engine.reporting import exports, statements
from engine.reporting.contents import ReportSettings
from engine.reporting.report.assembly import report_blocks
from engine.reporting.selection import ResultSelection
from engine.reporting.writers.outline import FigureImage, TextTable, text_of
from engine.validation.plan import Scheme
from tests.support import InProcess, analysed, people

SECTIONS = ("summary", "model")


@pytest.fixture(scope="module")
def analysis():
    keys = ("plain-logistic", "tree", "blend")
    return analysed(InProcess(), people(), keys, scheme=Scheme(folds=3))


def inputs_of(analysis, key, sections=SECTIONS):
    project = workflows.Project(analysis.run.problem.source, analysis.run.plan, analysis.run)
    selection = ResultSelection(analysis, key)
    inputs = workflows.gather(project, selection, sections, InProcess(), Control())
    return replace(inputs, report_settings=ReportSettings(sections=sections))


def test_another_than_the_recommended_is_explained_once_and_companions_are_labelled(analysis):
    assert analysis.recommended.key != "tree"
    blocks = report_blocks(inputs_of(analysis, "tree", (*SECTIONS, "results")))
    text = " ".join(map(text_of, blocks))
    assert re.findall(r"The final model is (.*?)\.", text) == ["the decision tree"] * 2
    assert text.count("in place of") == 1
    comparison = statements.conclusion(analysis).headline
    assert text.index("The final model is") < text.index("slope") < text.index(comparison)
    captions = [each.caption.text for each in blocks if isinstance(each, TextTable | FigureImage)]
    odds = [each for each in captions if "odds ratios" in each.lower()]
    assert odds and all("not the final model" in each for each in odds)


def test_the_summary_has_no_runtime(analysis):
    text = " ".join(map(text_of, report_blocks(inputs_of(analysis, None, ("summary",)))))
    assert analysis.metric.show(analysis.recommended.value(analysis.metric)) in text
    assert not re.search(r"\d\ss\b", text) and "in place of" not in text


def test_a_blend_gives_its_members_and_weights(analysis):
    grids = [e for e in report_blocks(inputs_of(analysis, "blend")) if isinstance(e, TextTable)]
    weights = sorted(analysis.evaluations["blend"].result.member_weights, reverse=True)
    assert [row[1] for row in grids[0].rows] == ["Weight", *map(words.percent, weights)]


def test_word_gets_no_empty_table_no_old_mode_and_alt_text(tmp_path):
    plain = analysed(InProcess(), people(), ("plain-logistic",), scheme=Scheme(folds=3))
    exports.save_reports(inputs_of(plain, None, ("results", "model")), tmp_path / "r.docx")
    document = docx.Document(tmp_path / "r.docx")
    for table in document.tables:
        assert any(cell.text for row in table.rows[1:] for cell in row.cells[1:])
    descriptions = [each._inline.docPr.get("descr") for each in document.inline_shapes]
    assert len(set(descriptions)) == len(descriptions) > 3 and min(map(len, descriptions)) > 40
    assert f"{plain.leader.scored.auc:.3f}" in descriptions[0]
    with zipfile.ZipFile(tmp_path / "r.docx") as archive:
        settings = archive.read("word/settings.xml").decode()
    assert re.findall(r'"compatibilityMode"[^>]*w:val="(\d+)"', settings) == ["15"]
