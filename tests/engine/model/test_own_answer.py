"""A row's answer is its own: steps keep what they settled, whatever rows come with it."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from engine import workflows
from engine.data.dataset import ImportOptions
from engine.data.problem import build_problem
from engine.data.reading.files import read_file, read_pasted
from engine.data.selection import Selection
from engine.data.steps.blank import Blank
from engine.data.steps.formula import Formula
from engine.data.steps.recode import Recode
from engine.storage.model_file import write_model
from tests.sharing_support import fitted
from tests.step_support import STEPS, awkward_table, generated
from tests.support import dataset_of


def read(saved, table):
    dataset = read_pasted(table.to_csv(index=False), saved.import_options)
    return saved.model.read(dataset, {}, {})


def chances(saved, table):
    return saved.model.predict_proba(read(saved, table).inputs, np.arange(len(table)))


def reopened(table, folder, **plan):
    write_model(fitted(table, ["logistic"], **plan)["logistic"], folder / "a.foldwise-model")
    return workflows.open_model(folder / "a.foldwise-model")


def check(table, selection, saved, rows):
    """The file gets the chances of its training rows, and so does each of these rows alone."""
    problem = build_problem(dataset_of(table), selection)
    trained = [problem.column(each.name) for each in saved.card.columns]
    cases = table.drop(columns="y")
    together = chances(saved, cases)
    expected = saved.model.predict_proba(trained, problem.rows)
    np.testing.assert_allclose(together[problem.rows], expected, atol=1e-9)
    outside = read(saved, cases).outside
    for row in rows:
        alone = cases.iloc[[row]]
        np.testing.assert_allclose(chances(saved, alone)[0], together[row], atol=1e-9)
        assert read(saved, alone).outside[0] == outside[row]


@pytest.mark.parametrize("seed", range(6))
def test_a_row_gets_the_same_chance_alone_and_in_its_file(seed, tmp_path):
    case = generated(seed, most_steps=24)
    check(case.table, case.selection, reopened(case.table, tmp_path, **case.plan), range(5))


@pytest.mark.parametrize(
    "step",
    [STEPS[0], STEPS[3], Recode("icd", (("401.9", "mild"),))],
    ids=["date in text", "amount in text", "codes"],
)
def test_a_notation_that_one_row_does_not_show_is_kept(step, tmp_path):
    table = awkward_table(0)
    table["ref"] = [f"{1 + row % 28:02}/{1 + row % 11:02}/2023 #{row}x" for row in range(80)]
    table["note"] = [f"paid 3.{row + 100}{',50' * (row % 2)} ref{row}" for row in range(80)]
    table = table[[step.reads[0], "price", "y"]]
    chosen = {"steps": (step,), "included": step.makes or step.alters}
    saved = reopened(table, tmp_path, target="y", selection=chosen)
    assert chosen["included"][0] in [each.name for each in saved.card.columns]
    check(table, Selection("y", **chosen), saved, range(1, 20))


@pytest.mark.parametrize("spelling", ["labels", "codes"])
def test_a_labelled_scale_counts_by_its_codes_however_new_rows_spell_it(spelling, tmp_path):
    labels = {1: "Never", 2: "Rarely", 3: "Sometimes", 4: "Often"}
    random = np.random.default_rng(0)
    codes = pd.DataFrame(random.integers(1, 5, (80, 2)), columns=["before", "after"])
    table = codes.assign(y=np.resize(["a", "b"], 80))
    path = tmp_path / "scale.sav"
    pyreadstat.write_sav(table, path, variable_value_labels=dict.fromkeys(codes, labels))
    steps = (Blank("before", ("4",)), Formula("IFBLANK([after] - [before], 9)", name="change"))
    chosen = {"steps": steps, "included": ("change",)}
    saved = reopened(read_file(path, ImportOptions()), tmp_path, selection=chosen)
    expected = (codes["after"] - codes["before"]).where(codes["before"] != 4, 9).tolist()
    cases = codes.map(labels.get) if spelling == "labels" else codes
    assert read(saved, cases).inputs[-1].values.tolist() == expected
    assert [read(saved, cases.iloc[[row]]).inputs[-1].values[0] for row in range(6)] == expected[:6]
