import csv
import io
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from engine.common.errors import InputError
from engine.data import limits
from engine.data.dataset import ImportOptions
from engine.data.kinds import as_kind
from engine.data.reading.files import read_file, read_pasted
from tests.support import people, raised, write_ods


def content(dataset):
    return {
        column.name: [
            column.label(v) if column.kind != "text" else column.text(r)
            for r, v in enumerate(column.values)
        ]
        for column in dataset.columns
    }


def one_column(*cells, separator=";"):
    lines = [f"{cell}{separator}{'ab'[row % 2]}" for row, cell in enumerate(cells)]
    dataset = read_pasted("\n".join([f"x{separator}y", *lines]))
    return dataset.columns[0], dataset


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["0,435", "1,286"], [0.435, 1.286]),
        (["1.234,5", "1.000", "12"], [1234.5, 1000, 12]),
        (["1,234.5", "1,000", "12"], [1234.5, 1000, 12]),
        (["1\u00a0234,5", "2 000", "−3,5"], [1234.5, 2000, -3.5]),
        (["1'234.5", "12,34,567", "1e3"], [1234.5, 1234567, 1000]),
        (["$1,200.50", "($30.00)", "-$4", "$-5"], [1200.5, -30, -4, -5]),
        (["12 %", "7,5%", "0%"], [12, 7.5, 0]),
        (["70 kg", "82.5kg", "１２ kg"], [70, 82.5, 12]),
        (["37℃", "38,5 °C"], [37, 38.5]),
        (["22 kg/m²", "30.5 kg/m²"], [22, 30.5]),
        (["1 year", "10 years"], [1, 10]),
    ],
)
def test_numbers_as_people_write_them(cells, values):
    assert one_column(*cells)[0].values == approx(values)


def test_an_ambiguous_mark_follows_the_file_and_is_said():
    dataset = read_pasted("a;b;y\n1.200;0,5;p\n3.450;2,25;q\n")
    assert content(dataset)["a"] == ["1200", "3450"]
    assert "“1.200” is read as 1200" in raised(dataset)
    assert content(read_pasted("a;y\n1,200;p\n3,450;q\n", ImportOptions(decimal=".")))["a"] == [
        "1200",
        "3450",
    ]


@pytest.mark.parametrize(
    "odd", ["n/a", "#DIV/0!", "n.d.", " ", "NA", "about 5", "<", "12k", "1e400"]
)
def test_one_odd_cell_leaves_a_number_column_and_is_listed_by_row(odd):
    column, dataset = one_column("1.5", "2", odd, "4", "5")
    assert column.kind == "number"
    assert column.values == approx([1.5, 2, np.nan, 4, 5], nan_ok=True)
    assert "row 4." in raised(dataset)


@pytest.mark.parametrize(
    ("cells", "levels", "missing"),
    [
        (["APAC", "EUR", "NA", "NA"], ("APAC", "EUR", "NA"), 0),
        (["None", "Mild", "None"], ("Mild", "None"), 0),
        (["True", "", "False", "True"], ("False", "True"), 1),
        (["yes", "Yes ", "YES", "yes", "yes.", "ｙｅｓ", "no"], ("no", "yes"), 0),
        (["0", "1", "2", "3+", "3+", "1", "0", "2"], ("0", "1", "2", "3+"), 0),
        (["70 kg", "80 kg", "150 lb", "160 lb"], ("70 kg", "80 kg", "150 lb", "160 lb"), 0),
    ],
)
def test_categories(cells, levels, missing):
    column, _ = one_column(*cells)
    assert (column.kind, column.levels, column.blank.sum()) == ("category", levels, missing)


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["1.1", "1.10", "1.2"], {"1.1", "1.10", "1.2"}),
        (["1", "1.0", "2.50"], {"1", "2.5"}),
    ],
)
def test_numbered_codes_stay_apart_as_categories(cells, levels):
    column, dataset = one_column(*cells * 2)
    assert column.values.tolist() == [float(cell) for cell in cells * 2]
    assert set(as_kind(column, "category", dataset).levels) == levels


def test_a_merge_is_reported_and_can_be_declined():
    text = "g,y\nAA,1\nAa,2\nAA,3\n"
    assert "merged “Aa” into “AA”: row 3." in raised(read_pasted(text))
    assert read_pasted(text, ImportOptions(keep_case=True)).columns[0].levels == ("AA", "Aa")


@pytest.mark.parametrize(
    "cells",
    [
        ("2024-01-31", "2024-02-03"),
        ("31/01/2024", "03/02/2024"),
        ("1/31/24", "2/3/24"),
        ("31.01.2024", "2024/2/3"),
        ("31 Jan 2024", "February 3, 2024"),
        ("31-Jan-24", "2024-02-03T00:00:00"),
    ],
)
def test_date_spellings(cells):
    assert content(one_column(*cells)[1])["x"] == ["2024-01-31", "2024-02-03"]


def test_ambiguous_dates_say_what_was_assumed_and_can_be_turned():
    text = "when,y\n01/02/2024,a\n03/04/2024,b\n"
    assert "taken as month, day, year" in raised(read_pasted(text))
    assert content(read_pasted(text, ImportOptions(day_first=True)))["when"][0] == "2024-02-01"


@pytest.mark.parametrize(
    ("encoding", "filler"), [("cp1252", 30), ("utf-16", 30), ("utf-8", 40_000)]
)
def test_accents_survive(tmp_path, encoding, filler):
    path = tmp_path / "a.csv"
    path.write_bytes(("Land,Wert\n" + "Schweiz,1\n" * filler + "Österreich,2\n").encode(encoding))
    assert read_file(path).columns[0].levels == ("Schweiz", "Österreich")


UNTIDY = {
    "title": lambda rows: [["Customer survey, 2024"], [], *rows],
    "details": lambda rows: [["Exported", "2024-03-01"], ["Rows", "30"], [], *rows],
    "groups": lambda rows: [["Who", "", "Account", "", "Result"], *rows],
    "units": lambda rows: [rows[0], ["", "years", "", "EUR", ""], *rows[1:]],
    "header again": lambda rows: [*rows[:12], rows[0], *rows[12:]],
    "blank": lambda rows: [*rows[:7], [], [""] * 5, *rows[7:], []],
    "total": lambda rows: [*rows, ["Total", "1500", "", "1800", ""]],
    "note": lambda rows: [*rows, [], ["Source: our own records"]],
}


@given(
    st.lists(st.sampled_from(sorted(UNTIDY)), max_size=3, unique=True),
    st.sampled_from([",", ";", "\t", "|"]),
    st.booleans(),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["", " "]),
    st.integers(0, 50),
)
def test_a_table_in_many_spellings_reads_back_unchanged(
    faults, separator, comma, end, quoting, pad, seed
):
    clean = people(30, seed).to_csv(index=False)
    rows = list(csv.reader(io.StringIO(clean)))
    rows[1:] = [
        [pad + (c.replace(".", ",") if comma else c) + pad for c in row] for row in rows[1:]
    ]
    order = ["header again", "blank", "total", "note", "units", "groups", "details", "title"]
    for fault in sorted(faults, key=order.index):
        rows = UNTIDY[fault](rows)
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end, quoting=quoting).writerows(rows)
    assert content(read_pasted(text.getvalue())) == content(read_pasted(clean))


def test_skipped_rows_are_listed_by_spreadsheet_row():
    dataset = read_pasted(
        "Report\nname,n,y\nu,1,a\nv,2,b\nu,3,a\nv,4,b\nTotal,10,\nSee also: page 2\n"
    )
    assert dataset.row_numbers.tolist() == [3, 4, 5, 6]
    assert sorted(
        r for note in dataset.notes if note.topic == "Skipped row" for r in note.rows
    ) == [1, 7, 8]


def test_rows_that_only_look_like_totals_are_kept():
    rows = ["Average,3,a", "Good,4,b", "Average,,b", "Total knee,2,a", "Good,1,a", "Average,5,"]
    assert len(read_pasted("\n".join(["rating,n,y", *rows * 3]))) == 18


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("5,2,a\n4,5,b\n7,3,a\n1,1,b\n", ["Column 1", "Column 2", "Column 3"]),
        ("a,a,,y\n1,2,3,p\n4,5,6,q\n", ["a", "a (2)", "Column 3", "y"]),
        ("firm,2021,2022,y\nu,5,7,p\nv,8,2,q\nw,1,1,p\n", ["firm", "2021", "2022", "y"]),
        ("0,1,2\n0.5,3.1,1\n2.2,0.1,0\n", ["0", "1", "2"]),
        ('"x" "y"\n"1" 2.5 "a"\n"2" 3.5 "b"\n', ["Column 1", "x", "y"]),
    ],
)
def test_column_names(text, names):
    assert [column.name for column in read_pasted(text).columns] == names


def test_a_stray_separator_or_quote_never_passes_in_silence():
    assert "more cells than there are columns" in raised(
        read_pasted("a,b,y\n1,2,p\n1,5,2,q\n3,4,q\n5,6,p\n")
    )
    with pytest.raises(InputError, match="opens in row 3"):
        read_pasted('a,b,y\n1,2,p\n3,"four\nor so,q\n5,6,p\n7,8,q\n')
    assert len(read_pasted('a,b,y\n1,"two\nlines",p\n3,x,q\n')) == 2


def test_a_workbook_with_prose_first_and_an_error_cell(tmp_path):
    path = tmp_path / "a.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Read me").write_column(0, 0, ["About this study", "Ask us first."])
        sheet = book.add_worksheet("Data")
        for row, cells in enumerate(
            [["dose", "typed", "y"], [1.234, "1,5", "a"], [2.345, "2,5", "b"], [0, "3", "a"]]
        ):
            sheet.write_row(row + 1, 1, cells)
        sheet.write_formula(4, 1, "=1/0", None, "#DIV/0!")
    dataset = read_file(path)
    assert content(dataset) == {
        "dose": ["1.234", "2.345", ""],
        "typed": ["1.5", "2.5", "3"],
        "y": ["a", "b", "a"],
    }
    assert "row 5." in raised(dataset) and "“Data” is read" in raised(dataset)
    with pytest.raises(InputError, match="The sheets are “Read me” and “Data”"):
        read_file(path, ImportOptions(sheet="Nope"))


@pytest.mark.parametrize("suffix", [".sav", ".dta", ".xpt", ".parquet", ".arff", ".ods"])
def test_other_formats(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    coded = pd.DataFrame({"x": [1.5, np.nan, 3.0], "y": [0.0, 1.0, 0.0]})
    plain, labels = (
        coded.assign(y=["No", "Yes", "No"]),
        {"variable_value_labels": {"y": {0: "No", 1: "Yes"}}},
    )
    if suffix == ".ods":
        write_ods(path, [["x", "y"], [1.5, "No"], ["", "Yes"], [3, "No"]])
    elif suffix == ".arff":
        path.write_text(
            "% note\n@relation r\n@attribute 'x' real\n@attribute y {No, "
            "'Yes'}\n@data\n1.5,No\n?,'Yes'\n{0 3}\n"
        )
    elif suffix == ".parquet":
        plain.to_parquet(path)
    elif suffix == ".xpt":
        pyreadstat.write_xport(plain, str(path))
    else:
        getattr(pyreadstat, f"write_{suffix[1:]}")(coded, str(path), **labels)
    assert content(read_file(path)) == {"x": ["1.5", "", "3"], "y": ["No", "Yes", "No"]}


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", b"a,b\n", "no rows of data"),
        ("a.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "not a spreadsheet"),
        *((f"a.{end}", b"nonsense", "could not be read") for end in ("xlsx", "sav", "parquet")),
    ],
)
def test_unreadable_files_get_a_plain_message(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_file(tmp_path / name)


def test_limits_refuse_before_unpacking(tmp_path, monkeypatch):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, 1), sheet.write(1_000_000, 16_000, 1)
    with pytest.raises(InputError, match="as far as WQK1000001"):
        read_file(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="50,000 columns"):
        read_pasted("x," * 60_000 + "\n1,2\n")
    monkeypatch.setattr(limits, "MOST_BYTES", 1_000_000)
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2_000_000)
    with pytest.raises(InputError, match="unpacks to"):
        read_file(tmp_path / "packed.xlsx")


@pytest.mark.parametrize(
    ("cells", "first", "said"),
    [
        (["03/14/45", "07/01/29"], "1945-03-14", "1930 to 2029"),
        ([f"24-11-{day:02}" for day in range(1, 29)], "2024-11-01", "year, month, day"),
    ],
)
def test_two_digit_years_are_placed_and_said(cells, first, said):
    _, dataset = one_column(*cells)
    assert content(dataset)["x"][0] == first and said in raised(dataset)


def test_a_padded_number_beside_a_whole_one_has_a_thousands_mark():
    column, dataset = one_column("950", "1.200", "2.350", separator="\t")
    assert list(column.values) == [950, 1200, 2350] and "“1.200”" in raised(dataset)


def test_column_names_that_look_like_measures_are_a_header():
    dataset = read_pasted("400nm,410nm,420nm,type\n0.1,0.2,0.3,a\n0.4,0.5,0.7,b\n0.2,0.1,0.9,a\n")
    assert list(content(dataset)) == ["400nm", "410nm", "420nm", "type"] and len(dataset) == 3


def test_a_sum_row_without_a_label_is_skipped():
    frame = people(30).drop(columns="id")
    sums = f"{frame.age.sum():.1f},,{frame.spend.sum():.2f},\n"
    dataset = read_pasted(frame.to_csv(index=False) + sums)
    assert len(dataset) == 30 and "32" in " ".join(note.message for note in dataset.notes)
