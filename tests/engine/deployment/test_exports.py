import re
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine import workflows
from engine.common.errors import InputError
from engine.data.steps.attachments import Attachment
from engine.data.steps.formula import Formula
from engine.data.steps.formulas.functions import FUNCTIONS, OPERATORS
from engine.data.steps.join import Join
from engine.deployment.program import formulas, nodes
from engine.deployment.program.prepared import PreparedColumn
from engine.deployment.sql import trees
from engine.model.predictors import Trees
from tests import sharing_support as support
from tests.sharing_support import Trial, fitted
from tests.support import FIXTURES, ROOT, dataset_of, noise, people

OLD = FIXTURES / "version-1"


def in_sqlite(trial, folder, convert=str):
    query = trial.shared(folder / "a.sql").read_text("utf-8")
    table = support.in_sqlite(query, trial.cases, convert)
    trial.check(support.sql_answers(table, trial.saved.card.classes))
    return table


def test_the_command_writes_each_format_with_its_description(foldwise, tmp_path):
    foldwise("run a.csv --classifiers logistic --where [age]>30 --save-model m")
    assert "as a web page" in foldwise("export m --out m.HTML")
    assert foldwise("export m --out m.sql --json") == {"out": "m.sql", "classifier": "logistic"}
    foldwise("export m --out m.xlsx")
    about = " ".join(map(str, support.sheet_rows(tmp_path / "m.xlsx", "About")))
    query = (tmp_path / "m.sql").read_text("utf-8").replace("\n-- ", " ")
    for text in (about, query, (tmp_path / "m.HTML").read_text("utf-8")):
        for fact in ("“left”", "people of “a.csv”", "AUC 0.", "at least 50%", "“age” is above 30"):
            assert fact in text
    assert "must end in .html" in foldwise("export m --out m.pdf", 2)
    (tmp_path / "link.sql").hardlink_to(tmp_path / "m")
    assert "would replace" in foldwise("export m --out link.sql", 2)


@pytest.mark.parametrize(
    ("name", "suffix", "said"),
    [
        ("boosting", ".xlsx", r"Gradient boosting cannot .* web page \(.html\) or a SQL query"),
        ("old mlp", ".sql", r"Neural net \(MLP\) cannot .* as a web page \(.html\)\.$"),
        ("text", ".xlsx", r"reads the words of “note”. It can be shared as a web page \(.html\)\."),
    ],
)
def test_a_refusal_names_the_nearest_thing(trials, tmp_path, name, suffix, said):
    with pytest.raises(InputError, match=said):
        trials[name].shared(tmp_path / f"a{suffix}")
    assert not list(tmp_path.glob("a.*"))


@pytest.mark.parametrize("key", ["nearest-neighbours", "svm"])
def test_training_rows_are_never_shared(key):
    ways = workflows.ways_to_share(workflows.open_model(OLD / f"{key}.foldwise-model"))
    assert all("training rows" in way.refusal and "RBF network" in way.refusal for way in ways)


def test_a_released_model_is_shared_without_scikit_learn(tmp_path):
    script = f"""
import sys
from pathlib import Path
sys.modules["sklearn"] = None
from engine import workflows
from engine.deployment.formats import export_model, export_options
saved = workflows.open_model(Path({str(OLD / "tree.foldwise-model")!r}))
for option in export_options(saved):
    export_model(saved, Path({str(tmp_path)!r}, "a" + option.suffix))
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
    assert {path.suffix for path in tmp_path.glob("a.*")} == {".html", ".xlsx", ".sql"}


@pytest.mark.parametrize("name", ["logistic", "tree of three", "logistic with steps"])
def test_the_calculator_stores_its_answer_and_keeps_text_out_of_formulas(trials, tmp_path, name):
    trial = trials[name]
    path = trial.shared(tmp_path / "a.xlsx")
    rows = support.sheet_rows(path)
    case = {name: str(rows[row][2]) for name, row in support.form_rows(rows).items()}
    panel = support.answer_panel(rows)
    chances = [rows[panel[f"Chance of “{each}”"]][6] for each in trial.saved.card.classes]
    example = replace(trial, cases=trial.cases[:1].assign(**case))
    example.check([(rows[panel["Prediction"]][6], chances)])
    with zipfile.ZipFile(path) as book:
        sheets = "".join(book.read(each).decode() for each in book.namelist() if "sheets/" in each)
    written = re.findall("<f>(.*?)</f>", sheets)
    assert max(map(len, written)) < 8192
    assert not any("=1+1" in each or "SUM(A1)" in each or "SORT" in each for each in written)


def test_a_saved_model_gives_the_chances_of_real_use(foldwise, tmp_path):
    odds = []
    for flag in ("", "--prevalence 0.02"):
        run = foldwise(f"run a.csv --classifiers plain-logistic {flag} --save-model m --json")
        foldwise("predict m a.csv --out b.csv")
        chances = pd.read_csv(tmp_path / "b.csv")[f"probability_{run['positive']}"]
        odds.append(chances / (1 - chances))
    share = run["classes"][run["positive"]] / run["rows"]
    np.testing.assert_allclose(odds[1] / odds[0], (0.02 / 0.98) / (share / (1 - share)), rtol=0.02)
    foldwise("export m --out m.sql")
    assert "prevalence of 2%" in (tmp_path / "m.sql").read_text("utf-8").replace("\n-- ", " ")


def test_the_page_names_no_address(trials, tmp_path):
    page = trials["blend"].shared(tmp_path / "a.html").read_text("utf-8")
    assert "default-src 'none'" in page
    assert not re.search(r"https?:|url\(|@import|<img", page)


@pytest.mark.parametrize(("centre", "scale"), [(50.3, 9.7), (1.7e9, 3.0), (-2e-7, 1e-9)])
def test_values_beside_a_threshold_take_its_branches(centre, scale):
    values = centre + scale * np.random.default_rng(0).normal(size=2000)
    values = np.array([float(f"{each:.12g}") for each in values])
    prepared = ((values - centre) / scale).astype(np.float32)
    column = PreparedColumn("x", nodes.node_of(0), centre, scale)
    just_below = np.nextafter(prepared, np.float32(-np.inf))
    for thresholds, expected in ((prepared, False), (just_below, True)):
        for value, (_, border, goes_up) in zip(values, column.borders(thresholds), strict=True):
            assert (value >= border if goes_up else value > border) == expected


@pytest.mark.parametrize("centre", [1 / 3, 2 / 3, -1e6 / 7, 0.0])
def test_a_blank_takes_its_branch_at_a_threshold_on_the_mean(centre):
    given = nodes.cell("number", "x")
    column = PreparedColumn("x", nodes.otherwise(given, centre), centre, 2.0, unfilled=given)
    thresholds = np.float32([0, -1e-30])
    for (tested, border, goes_up), expected in zip(
        column.borders(thresholds), (False, True), strict=True
    ):
        value = nodes.evaluate(nodes.in_order([tested]), {})[tested]
        assert (value >= border if goes_up else value > border) == expected


def test_every_function_is_translated_and_a_wrong_one_stops_the_export(
    trials, tmp_path, monkeypatch
):
    assert set(formulas.TRANSLATIONS) >= {*FUNCTIONS, *OPERATORS}
    monkeypatch.setitem(formulas.TRANSLATIONS, "LN", formulas.TRANSLATIONS["LOG10"])
    with pytest.raises(InputError, match="the steps that make “made 12” cannot be repeated"):
        trials["logistic with steps"].shared(tmp_path / "a.html")


def test_the_query_reads_cells_as_the_training_file_wrote_them(tmp_path):
    frame = people(120)
    days = pd.Timestamp("2023-01-01") + pd.to_timedelta(np.arange(120) * 37 % 365, "D")
    frame["spend"] = [f"{each * 40:,.2f} €".translate({44: ".", 46: ","}) for each in frame["age"]]
    frame["joined"] = days.strftime("%d.%m.%Y")
    frame["zone"] = np.resize(["007", "010", "36 B"], 120)
    frame = frame.drop(columns=["id", "age"]).astype(str)
    saved = fitted(frame, ["plain-logistic"], target="left")["plain-logistic"]
    frame.loc[0, ["zone", "joined"]] = ["7", "3.2.2023 9:30"]
    frame.loc[1, "spend"] = "lots"
    remarks = in_sqlite(Trial(saved, frame), tmp_path)["remark"]
    assert remarks.dropna().to_dict() == {
        1: "“spend” is not read as a number, and counts as blank."
    }


def test_a_step_sees_the_leading_zeros_of_a_postcode(tmp_path):
    frame = people(80)[["age", "left"]].assign(zip=["01234", "02111", "90210", "10001"] * 20)
    selection = {"steps": (Formula("LEFT([zip], 2)", name="area"),)}
    saved = fitted(frame, ["plain-logistic"], target="left", selection=selection)["plain-logistic"]
    in_sqlite(Trial(saved, frame.astype(str)), tmp_path)


def test_a_case_brings_the_columns_of_a_join(tmp_path):
    frame = people(120)
    other = Attachment("ages.csv", "0", dataset_of(frame[["id", "age"]]))
    steps = (Join("id", other, "id", (("age", "age"),)), Formula("[age] * 2", name="twice"))
    saved = fitted(frame.drop(columns="age"), ["tree"], selection={"steps": steps})["tree"]
    in_sqlite(Trial(saved, frame.drop(columns="id").astype(str).fillna("")), tmp_path)


def test_the_query_stays_within_sqlites_limits_on_a_wide_table(tmp_path):
    frame = noise(30, 1100, labels=("a", "b", "c"))
    saved = fitted(frame, ["logistic"], selection={"included": tuple(frame)[:-1]})["logistic"]
    in_sqlite(Trial(saved, frame[:3].astype(str)), tmp_path, support.typed)


def test_a_deep_and_bushy_tree_fits_sqlites_parser(tmp_path, monkeypatch):
    frame = noise(60, 2)
    saved = fitted(frame, ["tree"])["tree"]
    random = np.random.default_rng(0)
    chain = 1500
    bush = 2**13 - 1
    own = np.arange(2 * chain + bush)
    children = np.c_[own, own]
    children[: 2 * chain : 2] += [1, 2]
    inner = np.arange(bush // 2)
    children[2 * chain + inner] = 2 * chain + 2 * inner[:, None] + [1, 2]
    thresholds = np.where(own < 2 * chain, own / 1000 - 4, random.normal(size=len(own)))
    shares = random.random(len(own))
    values = np.c_[1 - shares, shares]
    tree = Trees(own[:1], own // 2 % 2, thresholds.astype(np.float32), children, own, values)
    model = saved.model
    model = replace(model, members=(replace(model.members[0], predictor=tree),))
    trial = Trial(replace(saved, model=model), frame.astype(str))
    in_sqlite(trial, tmp_path)
    monkeypatch.setattr(trees, "MOST_QUESTIONS", 5000)
    with pytest.raises(InputError, match=r"5,595 questions.*web page"):
        trial.shared(tmp_path / "a.sql")
