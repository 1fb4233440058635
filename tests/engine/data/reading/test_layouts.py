"""Text files whose header, quotation marks or cells are not the plain ones."""

import random

import numpy as np
import pytest
from pytest import approx

from engine.common.errors import InputError
from engine.data.dataset import ImportOptions
from engine.data.reading import plain_columns
from engine.data.reading.conform.table import conform_table
from engine.data.reading.files import read_file, read_pasted
from engine.data.schema import ColumnSchema
from tests.support import raised

WEIGHTS = [round(50 + 7 * np.sin(row), 1) for row in range(20)]
ANSWERS = ["yes", "no"] * 10


def names(dataset):
    return [column.name for column in dataset.columns]


def lines(head, row):
    return "\n".join([*head, *(row(n, WEIGHTS[n], ANSWERS[n]) for n in range(20))]) + "\n"


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
@pytest.mark.parametrize(
    "remarks",
    [{3: '"dizzy'}, {3: '"dizzy', 9: 'scar is 2"'}, {0: '"dizzy', 19: '2"'}, {3: '"a', 4: '"b'}],
)
@pytest.mark.parametrize("last", [True, False])
def test_a_stray_quotation_mark_swallows_no_rows(separator, remarks, last):
    def joined(y, weight, remark):
        return separator.join([y, weight, remark] if last else [y, remark, weight])

    head = [joined("y", "weight", "remark")]
    dataset = read_pasted(lines(head, lambda n, w, y: joined(y, str(w), remarks.get(n, "fine"))))
    assert dataset.column("weight").values.tolist() == WEIGHTS
    assert {row: dataset.column("remark").text(row) for row in remarks} == remarks
    assert "quotation mark" in raised(dataset)


@pytest.mark.parametrize("every", [1, 7])
def test_a_cell_of_several_lines_stays_whole_even_with_commas_in_it(every):
    letter = '"Hello\nthanks, Bob"'
    dataset = read_pasted(lines(["w,note"], lambda n, w, y: f"{w},{'x' if n % every else letter}"))
    assert dataset.columns[0].values.tolist() == WEIGHTS
    assert dataset.columns[1].text(0) == letter.strip('"')


def test_a_header_with_gaps():
    text = lines(["Weight,Owns,,,,Again"], lambda n, w, y: f"{w},Helmet,Lock,Lamp,Bell,{y}")
    dataset = read_pasted(text)
    assert (len(dataset), names(dataset)[:3]) == (20, ["Weight", "Owns", "Column 3"])


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("7,flag,3,flag,5,flag", lambda n, w, y: f"{n % 9},{y},{n % 7},{y},{n % 6},{y}"),
        ("12,3,7,type", lambda n, w, y: f"{w},{w + 1},{w + 2},{y}"),
    ],
)
def test_a_header_of_numbers_in_no_order(head, row):
    dataset = read_pasted(lines([head], row))
    assert (len(dataset), names(dataset)[0]) == (20, head.split(",")[0])


def test_a_first_row_with_one_rare_value_is_still_a_case():
    assert len(read_pasted(lines(["51,48,maybe"], lambda n, w, y: f"{w},{w - 1},{y}"))) == 21


SURVEY_MONKEY = [
    "Person,Cycle?,Which do you own?,,Weight",
    ",Response,Helmet,Lock,Open-Ended Response",
]


@pytest.mark.parametrize("needed", [None, ("Cycle?", "Which do you own? Lock", "Weight")])
def test_survey_monkeys_second_row_names_the_parts_of_a_question(needed):
    text = lines(SURVEY_MONKEY, lambda n, w, y: f"{n},{y},Helmet,{'Lock' if n % 3 else ''},{w}")
    dataset = read_pasted(text, ImportOptions(model_columns=needed))
    parts = ["Which do you own? Helmet", "Which do you own? Lock"]
    assert (len(dataset), names(dataset)) == (20, ["Person", "Cycle?", *parts, "Weight"])


CODES = "Q1,Q2"
QUESTIONS = "What do you weigh?,Did it return?"
IMPORT_IDS = '"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"'


@pytest.mark.parametrize("needed", [None, ("Q1",)])
@pytest.mark.parametrize(
    "head", [[CODES, QUESTIONS, IMPORT_IDS], [CODES, QUESTIONS], [QUESTIONS, CODES]]
)
def test_a_questions_text_describes_its_column(head, needed):
    text = lines(head, lambda n, w, y: f"{w},{y}")
    dataset = read_pasted(text, ImportOptions(model_columns=needed))
    assert (len(dataset), names(dataset)) == (20, ["Q1", "Q2"])
    assert [column.description for column in dataset.columns] == QUESTIONS.split(",")


@pytest.mark.parametrize(
    ("types", "roles", "last_kind"),
    [
        ("continuous\tdiscrete\tdiscrete", "\t\tclass", "category"),
        ("c\td\tyes no", "\t\tmeta", "text"),
    ],
)
def test_oranges_rows_of_types_and_roles(types, roles, last_kind):
    dataset = read_pasted(lines(["w\tsite\ty", types, roles], lambda n, w, y: f"{w}\t{n % 3}\t{y}"))
    assert (len(dataset), names(dataset)) == (20, ["w", "site", "y"])
    assert [column.kind for column in dataset.columns] == ["number", "category", last_kind]


def column_of(cells):
    dataset = read_pasted("\n".join(["x\ty", *(f"{cell}\ta" for cell in cells)]))
    return dataset.columns[0], dataset


def test_values_beyond_a_limit_and_infinite_ones_keep_their_rank():
    column, dataset = column_of(["<0.5", "0.5", "1", "2", "3", "90", "> 90", "Inf", "-inf"])
    assert np.argsort(column.values).tolist() == [8, 0, 1, 2, 3, 4, 5, 6, 7]
    assert np.isfinite(column.values).all()
    assert "“<0.5” counts as 0.25" in raised(dataset) and "“Inf” counts as" in raised(dataset)


@pytest.mark.parametrize("cells", [["<=50K", ">50K"], ["<18", "18-65", ">65"], ["1", "2", ">2"]])
def test_bands_are_categories(cells):
    assert set(column_of(cells * 4)[0].levels) == set(cells)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ([" $-   ", " $2,135.15 ", " $  (40.00)", "$ -"], [0, 2135.15, -40, 0]),
        (["- €", "1.200,50 €"], [0, 1200.5]),
        (["$950", "$1.2k", "$3M"], [950, 1200, 3e6]),
        (["1.8 m", "1.65 m"], [1.8, 1.65]),
    ],
)
def test_sums_as_accountants_write_them(cells, values):
    assert column_of(cells)[0].values == approx(values)


TRAVEL = ["Bus, Train", "Train", "Bike, Bus", "Bus", "Train, Bike, Bus", "Bike", "", "bus, Ski"]


@pytest.mark.parametrize("separator", [", ", ";", " | "])
def test_each_choice_of_a_list_is_a_yes_or_no(separator):
    _, dataset = column_of([cell.replace(", ", separator) for cell in TRAVEL] + TRAVEL[1:2])
    assert names(dataset) == ["x", "x: Bike", "x: Bus", "x: Train", "y"]
    bus = dataset.column("x: Bus")
    assert "/".join(map(bus.label, bus.values)) == "yes/no/yes/yes/yes/no//yes/no"
    assert "“Ski”" in raised(dataset)


def test_new_lists_are_read_by_the_known_choices():
    known = [ColumnSchema.of(column) for column in column_of(TRAVEL)[1].columns[1:4]]
    new = read_pasted('x\n"train;BIKE"\n"Bus, Boat"\n', ImportOptions(model_columns=("x",)))
    reading = conform_table(known, new)
    assert [column.values.tolist() for column in reading.columns] == [[1, 0], [0, 1], [1, 0]]
    assert [(each.code, each.columns) for each in reading.findings] == [("unseen-category", ("x",))]


@pytest.mark.parametrize(
    "cells",
    [
        ["Yes, often", "Yes, rarely", "No, never", "No, rarely", "No", "Yes"],
        ["Lyon, France", "Paris, France", "Paris, Texas", "Austin, Texas", "Lyon"],
        ["1,2", "2,3", "3,1", "1", "2", "three", "four"],
    ],
)
def test_not_every_comma_makes_a_list(cells):
    assert names(column_of(cells * 3)[1]) == ["x", "y"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<!DOCTYPE html>\n<html><table><tr><td>1</td></tr></table>", "a web page"),
        ("\ufeff <TABLE border=1><tr><td>1,2</td></tr></TABLE>", "a web page"),
        ('<?xml version="1.0"?><a xmlns="urn:schemas-microsoft-com:office:spreadsheet"/>', "XML"),
    ],
)
def test_a_page_with_the_name_of_a_workbook_is_called_what_it_is(tmp_path, text, cause):
    (tmp_path / "a.xls").write_text(text, "utf-8")
    with pytest.raises(InputError, match=cause):
        read_file(tmp_path / "a.xls")


@pytest.mark.parametrize("needed", [None, ()])
@pytest.mark.parametrize("separator", [",", ";"])
def test_columns_read_in_bulk_are_just_as_when_read_alone(monkeypatch, separator, needed):
    plain = ["1.5", "-2", "0", "3.0", "4.125", "1e-05", "45000"]
    odd = ["", "NA", "?", "nan", "2.50", "007", "+1", "1E5", "1 ", "x", "inf", "1" * 16, "0.5e-10"]
    chance = random.Random(0)
    pools = [chance.sample(plain, chance.randint(1, 3)) for _ in range(300)]
    pools = [pool * 3 + chance.sample(odd, chance.randint(0, 2)) for pool in pools]
    head = ["date", *(f"c{place}" for place in range(len(pools)))]
    rows = [["45000", *map(chance.choice, pools)] for _ in range(12)]
    text = "\n".join(map(separator.join, [head, *rows]))
    bulk = read_pasted(text, ImportOptions(model_columns=needed))
    monkeypatch.setattr(plain_columns, "is_wide", lambda rows, columns: False)
    alone = read_pasted(text, ImportOptions(model_columns=needed))
    assert bulk.notes == alone.notes
    for one, other in zip(bulk.columns, alone.columns, strict=True):
        assert (one.kind, one.notation, one.written) == (other.kind, other.notation, other.written)
        np.testing.assert_array_equal(one.values, other.values)
