"""What workbooks, and the files of SPSS, Stata, SAS, Weka and Parquet, say beyond their cells."""

import datetime
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from pytest import approx
from python_calamine import WorkbookClosed

from engine.common.errors import InputError
from engine.data.dataset import ImportOptions
from engine.data.kinds import as_kind
from engine.data.reading.files import read_file
from engine.data.selection import Selection
from engine.storage.project import Project
from engine.storage.project_file import open_project, save_project
from engine.validation.plan import Plan
from tests.support import people, raised, write_ods


def texts(column):
    return [column.label(value) for value in column.values]


def statistics_file(folder, values, suffix=".sav", **about):
    path = folder / f"a{suffix}"
    frame = pd.DataFrame({"x": np.array(values, float), "y": "a"})
    write = (
        pyreadstat.write_xport if suffix == ".xpt" else getattr(pyreadstat, f"write_{suffix[1:]}")
    )
    write(frame, str(path), **about)
    return path


@pytest.mark.parametrize(
    ("middle", "levels"),
    [(".", ["2", "3"]), ("", ["2", "3"]), ("some", ["some (2)", "some (3)"])],
)
def test_scale_points_that_share_a_label_stay_apart_and_in_order(tmp_path, middle, levels):
    labels = {"x": {1: "none", 2: middle, 3: middle, 10: "all"}}
    dataset = read_file(statistics_file(tmp_path, [10, 2, 3, 1], variable_value_labels=labels))
    column = dataset.columns[0]
    assert (column.levels, column.values.tolist()) == (("none", *levels, "all"), [3, 1, 2, 0])
    assert as_kind(column, "number", dataset).values.tolist() == [10, 2, 3, 1]


@pytest.mark.parametrize("suffix", [".sav", ".dta"])
def test_labels_and_codes_are_kept_in_a_project(tmp_path, suffix):
    about = {
        "column_labels": {"x": "How worried?"},
        "variable_value_labels": {"x": {1: "b", 5: "a"}},
    }
    dataset = read_file(statistics_file(tmp_path, [5, 1, 5], suffix, **about))
    save_project(Project(dataset, Plan(Selection("y"))), tmp_path / "a.foldwise")
    again = open_project(tmp_path / "a.foldwise").dataset
    assert [column.description for column in again.columns] == ["How worried?", ""]
    assert as_kind(again.columns[0], "number", again).values.tolist() == [5, 1, 5]


APRIL = (datetime.date(2024, 4, 1) - datetime.date(1582, 10, 14)).days * 86400
SINCE_1960 = (datetime.date(2024, 4, 1) - datetime.date(1960, 1, 1)).days


@pytest.mark.parametrize(
    ("suffix", "shown_as", "value", "kind", "text"),
    [
        (".sav", "TIME10", 30.5 * 3600, "number", "30.5"),
        (".sav", "DTIME11", 49 * 3600, "number", "49"),
        (".sav", "MOYR8", APRIL, "date", "2024-04-01"),
        (".sav", "QYR8", APRIL, "date", "2024-04-01"),
        (".sav", "DATETIME20", APRIL + 5400, "date", "2024-04-01 01:30:00"),
        (".dta", "%tm", 64 * 12 + 3, "date", "2024-04-01"),
        (".dta", "%tq", 64 * 4 + 1, "date", "2024-04-01"),
        (".dta", "%tdDD/NN/CCYY", SINCE_1960, "date", "2024-04-01"),
        (".xpt", "DDMMYY10.", SINCE_1960, "date", "2024-04-01"),
        (".xpt", "TIME8.", 30 * 3600, "number", "30"),
    ],
)
def test_durations_months_and_quarters(tmp_path, suffix, shown_as, value, kind, text):
    path = statistics_file(tmp_path, [value, np.nan], suffix, variable_format={"x": shown_as})
    column = read_file(path).columns[0]
    assert (column.kind, texts(column)) == (kind, [text, ""])


def test_the_encoding_of_an_old_stata_file_can_be_chosen(tmp_path):
    city = "Пермь".encode("cp1251").decode("latin-1")
    pd.DataFrame({"city": [city]}).to_stata(tmp_path / "a.dta", version=114, write_index=False)
    dataset = read_file(tmp_path / "a.dta", ImportOptions(encoding="cp1251"))
    assert dataset.columns[0].levels == ("Пермь",)
    with pytest.raises(InputError, match="another encoding"):
        read_file(tmp_path / "a.dta", ImportOptions(encoding="no such thing"))


def test_parquets_zones_durations_and_orders(tmp_path):
    frame = pd.DataFrame(
        {
            "t": pd.to_datetime(["2024-01-15 20:30"] * 2).tz_localize("America/Los_Angeles"),
            "d": pd.to_timedelta(["36h", None]),
            "size": pd.Categorical(["large", "small"], ["small", "large"], ordered=True),
        }
    )
    frame.to_parquet(tmp_path / "a.parquet")
    moment, duration, size = read_file(tmp_path / "a.parquet").columns
    assert (texts(moment)[0], texts(duration)) == ("2024-01-15 20:30:00", ["36", ""])
    assert size.levels == ("small", "large")


@pytest.mark.parametrize(
    ("rows", "weighted"),
    [
        ("1.5,'a, 5%' % checked\n2,b%c", False),
        ("1.5\t'a, 5%'\n2   b", False),
        ("1.5, 'a, 5%', {2}\n2,b,{0.5}", True),
        ("{0 1.5}, {2}\n{0 2, 1 b} % sparse", True),
    ],
)
def test_wekas_comments_separators_and_weights(tmp_path, rows, weighted):
    head = "@relation r\n@attribute x numeric % kg\n@attribute y {'a, 5%', b} % class\n@data\n"
    (tmp_path / "a.arff").write_text(head + rows)
    dataset = read_file(tmp_path / "a.arff")
    assert list(map(texts, dataset.columns)) == [["1.5", "2"], ["a, 5%", "b"]]
    assert ("weights" in raised(dataset)) == weighted


@pytest.mark.parametrize(
    ("declared", "cell", "date"),
    [
        ('"dd/MM/yyyy"', "01/02/2024", "2024-02-01"),
        ("yyyyMMdd", "20240201", "2024-02-01"),
        ("\"yyyy-MM-dd'T'HH:mm\"", "2024-02-01T09:30", "2024-02-01 09:30:00"),
        ("", "2024-02-01T09:30:00", "2024-02-01 09:30:00"),
    ],
)
def test_wekas_declared_dates(tmp_path, declared, cell, date):
    (tmp_path / "a.arff").write_text(f"@relation r\n@attribute d date {declared}\n@data\n{cell}\n?")
    assert texts(read_file(tmp_path / "a.arff").columns[0]) == [date, ""]


def workbook(folder, change, rows=6):
    with xlsxwriter.Workbook(folder / "a.xlsx") as book:
        sheet = book.add_worksheet("Data")
        sheet.write_column(0, 0, ["x", *range(1, rows + 1)])
        sheet.write_column(0, 1, ["y", *"ab" * (rows // 2)])
        change(book, sheet)
    return folder / "a.xlsx"


@pytest.mark.parametrize(
    ("shown_as", "cells", "values"),
    [
        ("0%", [0.57, "30%", 1.2], [57, 30, 120]),
        ("0.0%;[Red]-0.0%", [0.575, 0.1, 0], [57.5, 10, 0]),
        ('0"%"', [57, 30, 1], [57, 30, 1]),
        ("[h]:mm", [1.25, 0.5, 2], [30, 12, 48]),
    ],
)
def test_a_workbooks_percentages_and_durations_are_as_shown(tmp_path, shown_as, cells, values):
    def change(book, sheet):
        sheet.write_column(1, 0, cells * 2, book.add_format({"num_format": shown_as}))

    assert read_file(workbook(tmp_path, change)).columns[0].values.tolist() == values * 2


def test_fractions_among_typed_percentages_where_formats_are_not_known(tmp_path):
    write_ods(tmp_path / "a.ods", [["x", "y"], [0.57, "a"], ["30%", "b"], [0.1, "a"]])
    assert read_file(tmp_path / "a.ods").columns[0].values == approx([57, 30, 10])


def test_hidden_rows_are_read_and_said(tmp_path):
    def change(book, sheet):
        for row in (2, 4, 50):
            sheet.set_row(row, None, None, {"hidden": True})

    dataset = read_file(workbook(tmp_path, change))
    assert len(dataset) == 6 and "hidden" in raised(dataset) and "rows 3 and 5." in raised(dataset)


def ods_of(folder, rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table")
    )
    table = f'<table:table table:name="S">{rows}</table:table>'
    with zipfile.ZipFile(folder / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f"<office:body {spaces}>{table}</office:body>")
    return folder / "a.ods"


def test_an_open_documents_percentages_hidden_rows_and_far_cells(tmp_path):
    cell = '<table:table-cell office:value-type="percentage" office:value="0.25"/>'
    row = f"<table:table-row {{}}>{{}}{cell}</table:table-row>".format
    rows = row('table:number-rows-repeated="2"', "") + row('table:visibility="filter"', "")
    dataset = read_file(ods_of(tmp_path, rows), ImportOptions(header_row=0))
    assert dataset.columns[0].values.tolist() == [25] * 3 and "row 3." in raised(dataset)
    gap = '<table:table-row table:number-rows-repeated="999996"/>'
    far = row("", '<table:table-cell table:number-columns-repeated="26"/>')
    with pytest.raises(InputError, match="as far as AA1000000"):
        read_file(ods_of(tmp_path, rows + gap + far))


def test_a_far_colour_or_a_far_cell_on_another_sheet_is_no_obstacle(tmp_path):
    def change(book, sheet):
        sheet.write_blank(1_048_575, 120, None, book.add_format({"bg_color": "red"}))
        other = book.add_worksheet("Notes")
        other.write(0, 0, "Notes")
        other.write(1_048_575, 200, "end")

    path = workbook(tmp_path, change)
    assert len(read_file(path)) == 6 and "“Notes” is passed over" in raised(read_file(path))
    with pytest.raises(InputError, match="as far as GS1048576"):
        read_file(path, ImportOptions(sheet="Notes"))


def test_a_long_text_that_is_repeated_past_reason_is_refused(tmp_path):
    def change(book, sheet):
        sheet.write_column(1, 2, ["x" * 32_000] * 4000)

    with pytest.raises(InputError, match="repeats long texts"):
        read_file(workbook(tmp_path, change))


def test_a_password_is_named_as_the_cause(tmp_path):
    start = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(1016)
    (tmp_path / "a.xlsx").write_bytes(start + "EncryptedPackage".encode("utf-16-le"))
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("META-INF/manifest.xml", "<manifest:encryption-data/>")
    for name in ("a.xlsx", "a.ods"):
        with pytest.raises(InputError, match="has a password"):
            read_file(tmp_path / name)


@pytest.mark.parametrize("fault", [TypeError("new argument"), WorkbookClosed("closed")])
def test_a_librarys_own_error_is_not_called_a_damaged_file(tmp_path, monkeypatch, fault):
    def fail(*_):
        raise fault

    write_ods(tmp_path / "a.ods", [["x", "y"], [1, "a"], [2, "b"]])
    monkeypatch.setattr("engine.data.reading.readers.workbook.sheet_grid", fail)
    with pytest.raises(InputError, match=f"fault of its own.*{fault}") as raised:
        read_file(tmp_path / "a.ods")
    assert "damaged" not in str(raised.value)


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "parquet", "sav", "dta"])
def test_a_file_that_is_cut_short_is_called_damaged(tmp_path, suffix):
    path, frame = tmp_path / f"a.{suffix}", people(40)
    writers = {
        "xlsx": frame.to_excel,
        "ods": lambda path: write_ods(path, frame.dropna().to_numpy()),
        "parquet": frame.to_parquet,
        "sav": lambda path: pyreadstat.write_sav(frame, str(path)),
        "dta": lambda path: pyreadstat.write_dta(frame, str(path)),
    }
    writers[suffix](path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="it is damaged"):
        read_file(path)
