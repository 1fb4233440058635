"""Reports and workbooks of data with any characters in it, at any length."""

import datetime
from xml.etree import ElementTree

import docx
import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
from reportlab.pdfgen.textobject import PDFTextObject

from engine.common.table import Table, table_of
from engine.data.fields import column_field
from engine.plotting.export import image_of
from engine.plotting.figures import FigureSize
from engine.reporting import exports
from engine.reporting.charts import roc
from engine.reporting.inputs import ReportInputs
from engine.reporting.selection import ResultSelection
from engine.reporting.writers import pdf, sheets
from engine.reporting.writers.outline import Paragraph, TextTable
from engine.validation.plan import Scheme
from tests.support import analysed, dataset_of, people

HEBREW = "חולה"
ARABIC = "مريض"
ARABIC_AS_SEEN = "\ufebe\ufef3\ufeae\ufee3"  # Final dad, initial yeh, final reh, initial meem.


def reported(pool, frame, folder):
    selection = ResultSelection(analysed(pool, frame, scheme=Scheme(folds=2)))
    exports.save_reports(ReportInputs(selection), folder / "r.pdf", folder / "r.docx")
    exports.save_slides(ReportInputs(selection), folder / "r.pptx")
    exports.save_results(selection, folder / "r.xlsx")
    ElementTree.fromstring(image_of(roc.confusion(selection), FigureSize(), "svg"))
    assert (folder / "r.pdf").read_bytes().startswith(b"%PDF")
    return " ".join(each.text for each in docx.Document(folder / "r.docx").paragraphs)


def test_control_characters_reach_no_document(pool, tmp_path):
    frame = people(60).rename(columns={"left": "le\x7fft"})
    frame.loc[:3, "plan"] = ["pro\x0b", "pro\x01", "plus\x0c", "plus\x1f"]
    assert "Predicting le" in reported(pool, frame, tmp_path)


def test_names_longer_than_a_page_are_reported(pool, tmp_path):
    long = "Admitted and later discharged home. " * 120 + "End"
    frame = (
        people(60).replace({"Yes": long, "No": "x" * 4000}).rename(columns={"left": "y " * 2000})
    )
    assert long in reported(pool, frame, tmp_path)


@pytest.fixture
def drawn(monkeypatch):
    """The pieces of text that a PDF of some blocks is given, each from left to right."""
    pieces, original = [], PDFTextObject._formatText

    def noting(self, text):
        pieces.append(text)
        return original(self, text)

    monkeypatch.setattr(PDFTextObject, "_formatText", noting)
    return lambda *blocks: pdf.pdf_of(blocks) and pieces


def test_hebrew_and_arabic_run_from_right_to_left(drawn):
    grid = TextTable([[HEBREW, "n"], [ARABIC, "12"]], [False, True], [0.5, 0.5])
    pieces = drawn(Paragraph(f"Class “{ARABIC}” is {HEBREW} (12%).", HEBREW), grid)
    assert pieces.count(HEBREW[::-1]) == 2 and ARABIC_AS_SEEN in pieces
    assert f"Class “{ARABIC_AS_SEEN}” is {HEBREW[::-1]} (12%)." in pieces


def test_a_long_hebrew_name_starts_on_its_first_line(drawn):
    _page_number, first, *_, last = drawn(Paragraph("אבג " + f"{HEBREW} " * 60 + "שת"))
    assert first.endswith("גבא") and last.startswith("תש")


def written(table, path):
    messages = sheets.write_table(table, path)
    with CalamineWorkbook.from_path(path) as book:
        return book.get_sheet_by_index(0, load_merged_cells=False).to_python(), messages


def test_dates_are_dates_in_a_workbook(tmp_path):
    days = ["2023-07-01", "1850-01-02", ""]
    moments = ["2023-07-01 09:30", "2024-02-29 00:00", "2024-03-01 23:59"]
    dataset = dataset_of(pd.DataFrame({"day": days, "at": moments, "n": [1.5, 2.5, 3.5]}))
    table = Table("t", [column_field(column, np.arange(3)) for column in dataset.columns])
    rows, messages = written(table, tmp_path / "t.xlsx")
    assert [row[0] for row in rows] == ["day", datetime.date(2023, 7, 1), "1850-01-02", ""]
    assert rows[1][1] == datetime.datetime(2023, 7, 1, 9, 30) and not messages


def test_text_too_long_for_a_cell_is_named(tmp_path):
    table = table_of("t", ["note"], [["x" * 32_767], ["x" * 32_768], ["😀" * 20_000]])
    rows, (message,) = written(table, tmp_path / "t.xlsx")
    assert "“note” is cut short in rows 3 and 4" in message
    assert [len(row[0]) for row in rows[1:]] == [32_767, 32_767, 16_383]
