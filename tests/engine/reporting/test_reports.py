import csv
import zipfile

import docx
import pytest
from python_calamine import CalamineWorkbook
from sklearn.metrics import roc_auc_score

from engine.classifiers.entry import Choice
from engine.common import words
from engine.common.table import table_of
from engine.reporting import exports
from engine.reporting.inputs import ReportInputs
from engine.reporting.methods import methods
from engine.reporting.results.verdict import verdict
from engine.reporting.selection import ResultSelection
from engine.reporting.writers import pdf, sheets
from engine.validation.plan import Scheme
from tests.support import AWKWARD, analysed, blobs, people


def sheets_of(path):
    with CalamineWorkbook.from_path(path) as book:
        return {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in book.sheet_names
        }


def test_both_reports_hold_the_verdict_charts_and_users_text(pool, tmp_path):
    analysis = analysed(pool, blobs(AWKWARD))
    exports.save_reports(
        ReportInputs(ResultSelection(analysis)), tmp_path / "r.pdf", tmp_path / "r.docx"
    )
    document = docx.Document(tmp_path / "r.docx")
    paragraphs = [each.text for each in document.paragraphs]
    assert any(each.startswith(verdict(analysis).headline) for each in paragraphs)
    assert methods(analysis)[0] in paragraphs
    assert set(AWKWARD) < {
        cell.text for table in document.tables for cell in table.columns[0].cells
    }
    assert (
        (tmp_path / "r.pdf").read_bytes().count(b"/Subtype /Image")
        >= len(document.inline_shapes)
        == 3
    )
    assert pdf._flowable(pdf.Paragraph(" ".join(AWKWARD))).getPlainText() == " ".join(AWKWARD)


def test_the_methods_name_what_was_done(pool):
    svm = Choice("svm", (("most_rows", 100),))
    text = " ".join(
        methods(analysed(pool, people(), [svm], scheme=Scheme(folds=3), seed=7, tune=True))
    )
    for part in (
        "3-fold",
        "seed 7",
        "most training rows 100",
        "tuned: cost",
        "Nadeau",
        "scikit-learn 1.",
    ):
        assert part in text


def test_the_workbooks_predictions_give_its_scores(pool, tmp_path):
    exports.save_results(ResultSelection(analysed(pool, people())), tmp_path / "r.xlsx")
    book = sheets_of(tmp_path / "r.xlsx")
    head, *rows = book["Held-out predictions"]
    score = head.index("Logistic regression: Probability of Yes")
    folds = [[(row[3], row[score]) for row in rows if row[2] == fold] for fold in range(1, 11)]
    aucs = [roc_auc_score(*zip(*fold, strict=True)) for fold in folds]
    assert book["Results"][1][2] == pytest.approx(sum(aucs) / 10)
    assert [row[5] for row in book["Scores per fold"][1:11]] == pytest.approx(aucs)
    assert {"Per class", "Confusion matrices", "ROC points"} < set(book)


def test_a_formula_stays_text(tmp_path):
    table = table_of(
        "t",
        ["=name", ("n", words.brief)],
        [("=1+1", -2.5), ("@x", 1), ("-1", float("nan")), ("東京", 0)],
    )
    sheets.write_table(table, tmp_path / "t.xlsx")
    assert sheets_of(tmp_path / "t.xlsx")["t"][:2] == [["=name", "n"], ["=1+1", -2.5]]
    with zipfile.ZipFile(tmp_path / "t.xlsx") as archive:
        assert b"<f>" not in archive.read("xl/worksheets/sheet1.xml")
    sheets.write_table(table, tmp_path / "t.csv")
    rows = list(csv.reader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines()))
    assert rows == [["'=name", "n"], ["'=1+1", "-2.5"], ["'@x", "1"], ["-1", ""], ["東京", "0"]]


def test_past_excels_row_limit_it_says_so_and_writes_csv(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "EXCEL_ROWS", 10)
    (message,) = sheets.write_table(
        table_of("Rows", ["n"], [[n] for n in range(20)]), tmp_path / "t.xlsx"
    )
    assert (
        "“t - Rows.csv”" in message and len((tmp_path / "t - Rows.csv").read_text().split()) == 21
    )
