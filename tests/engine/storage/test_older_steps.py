"""A model of format 2 goes on as it was trained, or names the step that may have changed."""

import json
import zipfile

import pytest

from engine import workflows
from engine.data.steps.formula import Formula
from engine.storage.model_file import write_model
from tests.engine.model.test_own_answer import read
from tests.sharing_support import fitted
from tests.step_support import awkward_table

NEW_FIELDS = {"settled", "is_outdated"}


def as_format_2(path):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(
        parts["manifest.json"],
        object_hook=lambda content: {key: content[key] for key in content.keys() - NEW_FIELDS},
    )
    parts["manifest.json"] = json.dumps(manifest | {"version": 2})
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


@pytest.mark.parametrize(
    ("expression", "is_named"),
    [("[price] * (1 - [disc])", False), ("MONTH(LEFT([ref], 10))", True)],
)
def test_an_older_model_keeps_its_values_or_names_the_step(expression, is_named, tmp_path):
    table = awkward_table(0)[["ref", "price", "disc", "y"]]
    chosen = {"steps": (Formula(expression, name="new"),), "included": ("new",)}
    path = tmp_path / "a.foldwise-model"
    write_model(fitted(table, ["logistic"], selection=chosen)["logistic"], path)
    as_format_2(path)
    write_model(workflows.open_model(path), path)
    rows = read(workflows.open_model(path), table)
    named = [each.message for each in rows.findings if each.code == "outdated-step"]
    assert [expression in each for each in named] == [True] * is_named
    if not is_named:
        points = table["disc"].str.rstrip("%").astype(int)
        assert (
            rows.inputs[-1].values.tolist() == (table["price"].astype(int) * (1 - points)).tolist()
        )
