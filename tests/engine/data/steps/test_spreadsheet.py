"""A formula means what it does in a spreadsheet, and an export's translation means the same."""

import shutil
import subprocess
from random import Random

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from engine.data.dataset import SPREADSHEET_DAY_OF_1970, ImportOptions
from engine.data.reading.files import read_file
from engine.data.steps.formula import Formula
from engine.data.steps.formulas.conversions import CONVERSIONS
from engine.data.steps.formulas.functions import FUNCTIONS, OPERATORS
from engine.data.steps.sequence import apply_steps
from engine.deployment.program.formulas import TRANSLATIONS, translated
from engine.deployment.program.nodes import cell, evaluate, in_order
from engine.deployment.program.values import TypedNode
from engine.deployment.shared_model import UnsupportedModel
from tests.support import dataset_of, skip_without

ROWS = 12
SCALE = {1: "Never", 2: "Rarely", 3: "Sometimes", 4: "Often", 5: "Always"}
# Each letter in braces is a further part: a Number, a Positive one, a percentage (Share), a Date,
# a Time, a Label, a Condition or teXt.
GRAMMAR = {
    "N": (
        *("[a]", "[b]", "0.3", "-2", "[b] - [a]", "{N} + {N}", "{N} - {N}", "{N} * {N}"),
        *("{N} / {P}", "-{N}", "ABS({N})", "INT({N} / 0.1)", "MOD({N}, {P})", "ROUND({N}, 1)"),
        *("ROUND({N} * 100, -1)", "{N} ^ 2", "[b] ^ (1 / 3)", "POWER({P}, 0.5)", "SQRT({P})"),
        *("LN({P})", "LOG10({P})", "LOG({P}, 2)", "EXP([a])", "MIN({N}, {N})", "MAX({N}, {N})"),
        *("SUM({N}, {N}, {N})", "AVERAGE({N}, {N})", "IF({C}, {N}, {N})", "{N} * (1 - {S})"),
        *("{N} * {S}", "{S} * 100", "{N} * 15%", "{D} - {D}", "DAYS(INT({D}), INT({D}))"),
        *("YEAR({D})", "MONTH({D})", "DAY({D})", "WEEKDAY({D})", "YEAR(ROUND({D}, 0))"),
        *("MOD({D}, 7)", "MONTH(AVERAGE({D}, {D}))", 'DATEDIF(DATE(2020, 1, 31), {D}, "M")'),
        *("HOUR({T})", "MINUTE({T})", "({T} - {T}) * 24", "HOUR([day] + {T})", "{L} - {L}"),
        *("AVERAGE({L}, {L})", "LEN({X})", 'SEARCH("a?c", [word] & "abc")', 'VALUE([a] & "")'),
        *('SEARCH("b*~?", {X} & "b?")', 'FIND("c", {X} & "c")', "COUNT([a], [b])"),
    ),
    "P": ("[c]", "1.1", "0.1", "[c] + {P}", "{P} * {P}"),
    "S": ("[disc]", "[tax]", "20%", "{S} + {S}", "MAX({S}, {S})", "IF({C}, {S}, {S})", "{S} / 2"),
    "D": (
        *("[day]", "[due]", "DATE(2023, 14, [k])", "{D} + [k]", "{D} - 30", "MAX({D}, {D})"),
        "IF({C}, {D}, {D})",
    ),
    "T": ("[in]", "[out]", "TIME([k], 90, 0)", "MIN({T}, {T})"),
    "L": ("[before]", "[after]", "IF({C}, {L}, {L})", "MAX({L}, {L})"),
    "C": (
        *("[b] - [a] >= 0.3", "[a] + 0.3 = [b]", "{N} < {N}", "{N} >= {N}", "{N} <> {N}"),
        *("{S} > {S}", "{S} <= 30%", "{D} > {D}", "{D} <= 45100", "{T} < {T}", "{L} > {L}"),
        *("{L} >= 3", "{L} = 2", "AND({C}, {C})", "OR({C}, {C})", "NOT({C})", '{X} = "ABC"'),
    ),
    "X": (
        *("[word]", '"abc"', "LEFT({X}, 2)", "RIGHT({X}, [k])", "{X} & {X}", "UPPER({X})"),
        *('MID({X} & "xy", 2, 2)', "LOWER({X})", 'SUBSTITUTE({X}, "b", "-")', "TRIM({X})"),
        *("CONCATENATE({X}, [a] * 3)", "IF({C}, {X}, {X})"),
    ),
}
# What no spreadsheet has, or does alike.
OWN_FORMULAS = (
    *("SUMKNOWN(2, [a], [gap], [after])", "AVERAGEKNOWN(1, [gap], [b])", "COUNT([gap], [word])"),
    *("MINKNOWN(1, [gap], [a])", "MAXKNOWN(2, [gap], [a])", "IFBLANK([gap], [after])"),
    *("[kids] >= 2", "[kids] > 3", "[kids] = 1", "[band] < 25", "[band] <= [kids] * 9"),
    *('[after] >= "Often"', 'ONEOF([after], "Never", 4)', 'ONEOF([kids], "3+", 0)'),
    *("DAYS([packed], [day])", "[packed] + 30", '[in] > "9:30 am"', "[in] > 12", "[disc] > 20"),
    *("[a] * (100 - [disc]) / 100", 'CONTAINS([word], "B")', "ISBLANK([gap]) + NEGATE([a])"),
    *('MONTH(LEFT([day] & " x", 10))', 'CONCAT([after], "!")'),
)


def written(random, letter, depth):
    """Return a random formula of this type."""
    forms = [form for form in GRAMMAR[letter] if depth or "{" not in form]
    return filled(random, random.choice(forms), depth)


def filled(random, form, depth):
    start, *rest = form.split("{")
    return start + "".join(f"({written(random, each[0], depth - 1)}){each[2:]}" for each in rest)


def formulas():
    random = Random(0)
    forms = [
        form for letter in "NSDTCX" for form in GRAMMAR[letter] if form[-1] != "]" or " " in form
    ]
    return list(dict.fromkeys(filled(random, form, depth) for form in forms for depth in (1, 2, 3)))


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """The same rows as a spreadsheet holds them, and as Foldwise reads them from an SPSS file."""
    random = np.random.default_rng(0)
    tenths = random.integers(-30, 30, ROWS)
    sheet = pd.DataFrame(
        {
            "a": tenths / 10,
            "b": (tenths + random.integers(2, 5, ROWS)) / 10,
            "c": random.integers(1, 60, ROWS) / 10,
            "k": random.integers(1, 9, ROWS),
            "word": random.choice(["abc", "Cab", "a-c b", "ABBA"], ROWS),
        }
    )
    cells = sheet.copy()
    for name in ("disc", "tax"):
        points = random.choice([7, 20, 29, 30, 57], ROWS)
        sheet[name], cells[name] = points / 100, [f"{each}%" for each in points]
    for name in ("day", "due"):
        sheet[name] = random.integers(44900, 45400, ROWS)
        cells[name] = pd.to_datetime(sheet[name], unit="D", origin="1899-12-30").dt.strftime("%F")
    for name in ("in", "out"):
        minutes = random.integers(0, 96, ROWS) * 15
        sheet[name], cells[name] = minutes / 1440, [f"{m // 60}:{m % 60:02}" for m in minutes]
    for name in ("before", "after"):
        sheet[name] = cells[name] = np.resize(random.permutation(5) + 1.0, ROWS)
    cells["gap"] = np.resize([1.5, np.nan, -4], ROWS)
    cells["kids"] = np.resize(["0", "1", "2", "3+", ""], ROWS)
    cells["band"] = np.resize(["under 18", "18-24", "25 to 64", "65 or more"], ROWS)
    cells["packed"] = cells["due"].str.replace("-", "").astype(int)
    path = tmp_path_factory.mktemp("spreadsheet") / "table.sav"
    labels = dict.fromkeys(("before", "after"), SCALE)
    pyreadstat.write_sav(cells[list(labels)], path, variable_value_labels=labels)
    dataset = dataset_of(cells.drop(columns=list(labels)))
    columns = (*dataset.columns, *read_file(path, ImportOptions()).columns)
    return sheet, type(dataset)(dataset.name, columns, dataset.row_numbers, used=dataset.used)


def applied(expression, dataset):
    stage = apply_steps(dataset, [Formula(expression, name="new")])
    return stage.column("new"), stage.outcomes[0].fitted


def as_in_sheet(column):
    """Return the values that a spreadsheet would hold: day numbers, fractions, or text."""
    if column.is_coded:
        return [column.text(row).lower() or None for row in range(ROWS)]
    values = column.values / (100 if column.notation.unit == "%" else 1)
    values += SPREADSHEET_DAY_OF_1970 * (column.kind == "date")
    return [None if np.isnan(each) else pytest.approx(each, rel=1e-9, abs=1e-9) for each in values]


def in_libreoffice(sheet, expressions, folder):
    """Return each formula's values, with "" for an error."""
    office = shutil.which("soffice") or shutil.which("libreoffice") or skip_without("LibreOffice")
    with xlsxwriter.Workbook(folder / "formulas.xlsx", {"use_future_functions": True}) as book:
        answers, data = book.add_worksheet(), book.add_worksheet("data")
        general = book.add_format({"num_format": "0.00"})
        for row, cells in enumerate(sheet.to_numpy().tolist()):
            data.write_row(row, 0, cells)
            for place, expression in enumerate(expressions):
                for column, name in enumerate(sheet):
                    expression = expression.replace(
                        f"[{name}]", f"data!{chr(65 + column)}{row + 1}"
                    )
                answers.write_formula(place, row, expression, general, "")
    command = [office, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    command += ["--convert-to", "xlsx", "--outdir", folder / "out", folder / "formulas.xlsx"]
    subprocess.run(command, capture_output=True, check=True, timeout=300)
    worked = CalamineWorkbook.from_path(folder / "out" / "formulas.xlsx")
    return worked.get_sheet_by_name("Sheet1", load_merged_cells=False).to_python(False)


def test_generated_formulas_give_what_libreoffice_gives(tables, tmp_path):
    sheet, dataset = tables
    expressions = formulas()
    differing = {}
    for expression, row in zip(
        expressions, in_libreoffice(sheet, expressions, tmp_path), strict=True
    ):
        column, _ = applied(expression, dataset)
        if column.levels == ("False", "True"):
            row = [each if each == "" else str(bool(each)) for each in row]
        theirs = [each.lower().strip() or None if isinstance(each, str) else each for each in row]
        if as_in_sheet(column) != theirs:
            differing[expression] = (as_in_sheet(column), theirs)
    assert not differing, "\n".join(f"{key}: {both}" for key, both in differing.items())


def translation(step, dataset):
    """Return the values of a step's translation, given the columns as Foldwise read them."""

    def column(name):
        read = dataset.column(name)
        if read.is_coded:
            return TypedNode("text", cell("text", name), read.notation)
        return TypedNode(read.kind, cell("number", name), read.notation)

    def case(row):
        cells = {each.name: each.text(row) if each.is_coded else each.values[row] for each in read}
        return {name: None if value != value else value for name, value in cells.items()}

    read = list(map(dataset.column, step.reads))
    value = translated(step.tree, column)
    node = value.text if value.type == "truth" else value.node
    nodes = in_order([node])
    return [evaluate(nodes, case(row))[node] for row in range(ROWS)]


def test_the_translation_of_a_settled_formula_gives_what_the_engine_gives(tables):
    _, dataset = tables
    expressions = [*formulas(), *OWN_FORMULAS]
    assert set(TRANSLATIONS) == {*FUNCTIONS, *OPERATORS, *CONVERSIONS}
    assert [name for name in FUNCTIONS if f"{name}(" not in " ".join(expressions)] == []
    differing = {}
    for expression in expressions:
        column, fitted = applied(expression, dataset)
        if "SEARCH" in expression:
            with pytest.raises(UnsupportedModel, match="wildcards"):
                translation(fitted, dataset)
            continue
        theirs = translation(fitted, dataset)
        if column.is_coded:
            ours = as_in_sheet(column)
            theirs = [(each or "").lower().strip() or None for each in theirs]
        else:
            ours = pytest.approx(column.values, rel=1e-12, abs=1e-12, nan_ok=True)
            theirs = np.array(theirs, float)
        if ours != theirs:
            differing[fitted.settled] = (ours, theirs)
    assert differing == {}
