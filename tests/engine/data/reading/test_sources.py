"""Archives, JSON, blocks of a sheet, and what other programs and languages leave in a file."""

import datetime
import gzip
import json
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter

from engine.common.errors import InputError
from engine.data import limits
from engine.data.checks.catalogue import import_findings
from engine.data.dataset import ImportOptions
from engine.data.reading.files import read_file, read_pasted, sheet_names
from engine.data.target import guess_positive

FRAME = pd.DataFrame({"age": [63.5, 40, 38.25, 51], "bought": ["yes", "no", "no", "yes"]})
CSV = FRAME.to_csv(index=False)
BODY = [f"{50 + row},{170 + row},{('no', 'yes')[row % 2]}" for row in range(20)]


def is_frame(dataset):
    age, bought = dataset.columns
    return (
        (age.name, bought.name) == tuple(FRAME)
        and age.values.tolist() == FRAME["age"].tolist()
        and bought.values.tolist() == [1, 0, 0, 1]
    )


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("suffix", ["csv.zip", "csv.gz", "csv.bz2", "csv.xz"])
def test_a_packed_table_opens(tmp_path, suffix):
    FRAME.to_csv(tmp_path / f"a.{suffix}", index=False)
    dataset = read_file(tmp_path / f"a.{suffix}")
    assert is_frame(dataset) and dataset.name == f"a.{suffix}"


def test_the_files_of_a_zip_are_chosen_among_as_sheets_are(tmp_path):
    members = {"README.txt": "Words. " * 99, "__MACOSX/._a.csv": "x" * 999, "d/a.csv": CSV}
    path = zipped(tmp_path / "a.zip", members | {"b.csv": "p,q\n1,a\n2,b\n"})
    assert is_frame(read_file(path)) and sheet_names(path) == ["d/a.csv", "b.csv", "README.txt"]
    assert len(read_file(path, ImportOptions(sheet="b.csv"))) == 2


def test_a_bad_archive_is_refused_with_its_cause(tmp_path, monkeypatch):
    (tmp_path / "cut.csv.gz").write_bytes(gzip.compress(CSV.encode())[:-12])
    (tmp_path / "big.csv.gz").write_bytes(gzip.compress(CSV.encode() * 999))
    zipped(tmp_path / "none.zip", {"a.png": "x"})
    zipped(tmp_path / "a.omv", {"data.bin": "x"})
    (tmp_path / "a.rda").write_bytes(gzip.compress(b"RDX3"))
    monkeypatch.setattr(limits, "MOST_BYTES", 9999)
    causes = {"cut.csv.gz": "damaged", "big.csv.gz": "unpacks to", "none.zip": "no table in it"}
    for name, cause in (causes | {"a.omv": "jamovi", "a.rda": "R data file"}).items():
        with pytest.raises(InputError, match=cause):
            read_file(tmp_path / name)


@pytest.mark.parametrize(
    "text",
    [
        *(FRAME.to_json(orient=each) for each in ("records", "columns", "index", "split")),
        FRAME.to_json(orient="table", index=False),
        FRAME.to_json(orient="records", lines=True),
        json.dumps(FRAME.to_dict("list")),
        json.dumps({"count": 4, "result": {"rows": FRAME.to_dict("records")}}),
    ],
)
def test_json_opens_in_its_usual_shapes(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    assert is_frame(read_file(tmp_path / "a.json"))


def test_json_records_may_be_nested_or_lack_fields(tmp_path):
    path = tmp_path / "a.json"
    path.write_text(json.dumps([{"home": {"zip": "01234"}, "n": 1}, {"home": {"zip": "00007"}}]))
    code, number = read_file(path).columns
    assert (code.name, code.text(0), number.blank.tolist()) == ("home.zip", "01234", [False, True])
    for text, cause in (('[{"a": 1}, {"a"', "cut short"), ('{"a": 1}', "holds no table")):
        path.write_text(text)
        with pytest.raises(InputError, match=cause):
            read_file(path)


@pytest.mark.parametrize("needed", [None, ("weight", "height")])
@pytest.mark.parametrize("gap", [[], [""], ["", "Second ward"]])
def test_a_block_in_another_order_is_matched_by_name(gap, needed):
    turned = [",".join(line.split(",")[::-1]) for line in BODY]
    lines = ["weight,height,y", *BODY, *gap, "Y,Height,Weight", *turned]
    dataset = read_pasted("\n".join(lines), ImportOptions(model_columns=needed))
    weights = [dataset.column("weight").text(row) for row in range(len(dataset))]
    assert weights == [str(50 + row) for row in range(20)] * 2


@pytest.mark.parametrize(
    "summary",
    [
        ["field,plots,check", "North,30,ok", "South,30,redo"],
        ["Summary", "y,weight,", "yes,49.1,", "no,51.4,"],
        ["weight,pulse,y", *BODY],
    ],
)
def test_another_table_below_is_skipped_and_named(summary):
    header = "weight,height,y"
    dataset = read_pasted("\n".join([header, *BODY, "", *summary, "", header, *BODY]))
    assert (len(dataset), dataset.column("y").levels) == (40, ("no", "yes"))
    assert any("another table" in note.message and not note.quiet for note in dataset.notes)


def test_a_case_with_words_for_numbers_starts_no_other_table():
    lines = ["weight,height,y", *BODY, "", "refused,absent,no", *BODY]
    assert len(read_pasted("\n".join(lines))) == 41


@pytest.mark.parametrize(("value", "is_calculated"), [("", False), (0, False), (7, True)])
def test_formulas_that_were_never_calculated_are_named(tmp_path, value, is_calculated):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["units", "total", "y"])
        for row in range(1, 9):
            sheet.write_row(row, 0, [row, None, "ab"[row % 2]])
            sheet.write_formula(row, 1, f"=A{row + 1}*2", None, value)
    dataset = read_file(tmp_path / "a.xlsx")
    named = [each.columns for each in import_findings(dataset.notes) if each.topic == "Formula"]
    assert named == ([] if is_calculated else [("total",)])
    assert dataset.column("total").blank.all() != is_calculated


@pytest.mark.parametrize("error", ["#N/D", "#N/B", "#Н/Д", "#¡VALOR!", "#BEZUG!"])
def test_error_cells_of_other_languages_are_blank(error):
    column = read_pasted(f"x;y\n{error};1\nred;2\nblue;3\nred;4\n").column("x")
    assert (column.levels, column.blank.sum()) == (("blue", "red"), 1)


@pytest.mark.parametrize(("no", "yes"), [("Não", "Sim"), ("Nie", "Tak"), ("Нет", "Да"), ("N", "S")])
def test_yes_is_the_class_to_detect_in_other_languages(no, yes):
    assert guess_positive((no, yes), np.array([10, 50])) == yes


@pytest.mark.parametrize("types", ["continuous,1 2 3,no yes", ",,"])
def test_oranges_roles_are_no_case(types):
    dataset = read_pasted("\n".join(["a,b,y", types, ",,class", *BODY]))
    assert (len(dataset), dataset.column("y").levels) == (20, ("no", "yes"))


def test_a_user_s_own_sas_format_makes_no_dates(tmp_path):
    frame = pd.DataFrame({"died": [0.0, 1.0], "seen": [0.0, 86400.0]})
    formats = {"died": "DTHFMT", "seen": "DTDATE9"}
    pyreadstat.write_xport(frame, tmp_path / "a.xpt", variable_format=formats)
    assert [each.kind for each in read_file(tmp_path / "a.xpt").columns] == ["number", "date"]


def test_a_zoned_date_at_the_end_of_time_is_blank(tmp_path):
    moments = [datetime.datetime(2024, 1, 1, 23), datetime.datetime(9999, 12, 31, 23, 59), None]
    cells = pa.array(moments, pa.timestamp("us")).cast(pa.timestamp("us", "Asia/Tokyo"))
    pq.write_table(pa.table({"until": cells}), tmp_path / "a.parquet")
    (column,) = read_file(tmp_path / "a.parquet").columns
    assert list(map(column.label, column.values)) == ["2024-01-02 08:00:00", "", ""]


def test_a_receipt_s_findings_can_be_worded_without_its_cells():
    lines = ["weight,height,y", *BODY, "Zq Smith,170,no"]
    (finding,) = import_findings(read_pasted("\n".join(lines)).notes)
    assert "Zq" in finding.seen and "Zq" not in finding.seen_without_cells
    assert "row 22" in finding.seen_without_cells
