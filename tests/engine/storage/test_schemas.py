"""What is stored is whole, and comes back as it was."""

import json
import zipfile
from dataclasses import dataclass, fields

import msgspec
import numpy as np
import pytest

from engine.classifiers.entry import Choice
from engine.cli.output import results_json
from engine.common.errors import DamagedFile
from engine.data.checks.classes import Imbalance
from engine.data.checks.finding import Finding, Remedy, Severity, WordedFinding
from engine.data.dataset import ImportOptions, Notation, Note
from engine.data.problem import SetAside
from engine.data.schema import ColumnSchema
from engine.data.selection import ScoreColumn, Selection
from engine.data.steps.rename import Rename
from engine.evaluation.analysis import Analysis
from engine.model.recipe import Recipe
from engine.prediction.model_card import ModelCard
from engine.prediction.profit import CostBenefit
from engine.stats.thresholds import Threshold
from engine.storage.codec import OPTIONAL_FIELDS, from_json, to_json
from engine.storage.migrations.project_1 import migrate_manifest
from engine.storage.project import Project
from engine.storage.project_file import open_project, save_project
from engine.storage.schemas.findings import StoredFinding
from engine.storage.schemas.model import StoredCard
from engine.storage.schemas.project import StoredCostBenefit
from engine.storage.schemas.run import StoredResult
from engine.validation.plan import Plan, Scheme
from engine.validation.run import FoldFacts, Result
from engine.validation.studies.study import Study
from tests.support import FIXTURES, analysed, people

OLD_PROJECT = FIXTURES / "version-1" / "project.foldwise"
STORED_AS_THEY_ARE = (
    Plan,
    Selection,
    Choice,
    Scheme,
    Threshold,
    ScoreColumn,
    ImportOptions,
    Notation,
    Note,
    Remedy,
    FoldFacts,
    SetAside,
    Study,
    ColumnSchema,
    Recipe,
)


def through_json(stored):
    return from_json(msgspec.json.decode(msgspec.json.encode(to_json(stored))), type(stored))


def reopened(work, folder):
    save_project(work, folder / "a.foldwise")
    return open_project(folder / "a.foldwise")


def example(kind, counter):
    """A value of this type, with no field at its default and no two alike."""
    inspect = msgspec.inspect
    match kind:
        case inspect.CustomType():
            return Rename("old", "new")
        case inspect.StructType() | inspect.DataclassType():
            return kind.cls(**{each.name: example(each.type, counter) for each in kind.fields})
        case inspect.UnionType():
            return example(kind.types[0], counter)
        case inspect.VarTupleType():
            return example(kind.item_type, counter), example(kind.item_type, counter)
        case inspect.TupleType():
            return tuple(example(each, counter) for each in kind.item_types)
        case inspect.LiteralType():
            return kind.values[-1]
        case inspect.BoolType():
            return True
        case inspect.IntType():
            return next(counter)
        case inspect.FloatType():
            return next(counter) + 0.5
        case inspect.StrType():
            return f"text {next(counter)}"
    raise AssertionError(f"No example of {kind}")


@pytest.mark.parametrize("live", STORED_AS_THEY_ARE, ids=lambda live: live.__name__)
def test_every_field_of_a_value_is_stored(live):
    value = example(msgspec.inspect.type_info(live), iter(range(100, 1000)))
    assert through_json(value) == value
    assert [each.name for each in fields(live) if getattr(value, each.name) == each.default] == []


@pytest.mark.parametrize("live", STORED_AS_THEY_ARE, ids=lambda live: live.__name__)
def test_only_an_optional_field_may_be_absent(live):
    content = to_json(example(msgspec.inspect.type_info(live), iter(range(100, 1000))))
    for name in content:
        without = {key: value for key, value in content.items() if key != name}
        if name in OPTIONAL_FIELDS.get(live, ()):
            from_json(without, live)
        else:
            with pytest.raises((DamagedFile, msgspec.ValidationError)):
                from_json(without, live)


@pytest.mark.parametrize(
    ("live", "stored", "unstored"),
    [
        (ModelCard, StoredCard, set()),
        (CostBenefit, StoredCostBenefit, {"money"}),
        (Result, StoredResult, {"predictions"}),
    ],
)
def test_a_stored_form_keeps_up_with_its_value(live, stored, unstored):
    assert {each.name for each in fields(live)} - unstored == set(stored.__struct_fields__)


@pytest.mark.parametrize(
    "kind", Finding.kinds.values(), ids=lambda kind: f"{kind.__module__}.{kind.__name__}"
)
def test_the_figures_of_every_kind_of_finding_can_be_stored(kind):
    shared = {each.name for each in fields(Finding)}
    own = [each for each in msgspec.inspect.type_info(kind).fields if each.name not in shared]
    counter = iter(range(100, 1000))
    finding = kind(**{each.name: example(each.type, counter) for each in own}, columns=("a", "b"))
    assert through_json(StoredFinding.of(finding)).restore() == finding


def test_a_stored_finding_is_worded_from_its_figures():
    finding = Imbalance("No", np.float32(0.9375), np.int64(2), severity=Severity.WARNING)
    stored = msgspec.structs.replace(StoredFinding.of(finding), seen="An older wording.")
    assert through_json(stored).restore().seen == "93.8% of the rows are “No”."


@pytest.mark.parametrize(
    "change", [{"variant": "gone"}, {"figures": {"renamed": 1}}, {"figures": None}]
)
def test_a_finding_whose_figures_no_longer_fit_keeps_its_sentences(change):
    finding = Imbalance("No", 0.95, 2, columns=("y",), severity=Severity.WARNING)
    again = msgspec.structs.replace(StoredFinding.of(finding), **change).restore()
    assert (again.code, again.message) == ("imbalance", finding.message)
    assert (again.columns, again.severity) == (("y",), Severity.WARNING)


def test_two_kinds_of_finding_cannot_share_a_stored_name():
    with pytest.raises(TypeError, match="needs a variant"):

        @dataclass(frozen=True)
        class Twin(Finding, code="imbalance"):
            pass


def test_a_project_of_format_1_keeps_its_sentences_and_can_be_saved_again(tmp_path):
    old = open_project(OLD_PROJECT)
    for work in (old, reopened(old, tmp_path)):
        first = work.run.findings[0]
        assert isinstance(first, WordedFinding)
        assert (first.code, first.severity) == ("identifier", Severity.ADVICE)
        assert first.seen == "“id” looks like an ID, so it is left out."
        assert first.leaves_out and first.remedies[0].names == ("id",)
        assert work.run.problem.set_aside == (SetAside("filter", 2, ("age",)),)
        assert work.run.problem.unused == ("id", "vendor")
        assert (work.selected, work.source) == (None, None)
        assert (work.plan, work.studies) == (old.plan, old.studies)


@pytest.mark.parametrize(
    ("phrase", "reason", "columns"),
    [
        ("with no “risk score”", "no-target", ["risk score"]),
        ("with no “risk” score", "no-score", ["risk"]),
        ("filtered out by “a “b””", "filter", ["a “b”"]),
        ("in a class that was set aside", "class", []),
        ("with no class that the model knows", "unknown-class", []),
    ],
)
def test_each_of_format_1s_reasons_for_setting_rows_aside(phrase, reason, columns):
    with zipfile.ZipFile(OLD_PROJECT) as archive:
        manifest = json.loads(archive.read("manifest.json"))
    manifest["run"]["set_aside"] = [[phrase, 3]]
    assert migrate_manifest(manifest)["run"]["set_aside"] == [
        {"reason": reason, "count": 3, "columns": columns}
    ]


def test_a_reopened_project_still_leaves_out_a_leak(pool, tmp_path):
    frame = people()
    frame.insert(1, "exit fee", (frame.left == "Yes") * 50)
    made = analysed(pool, frame).run
    work = Project(made.problem.dataset, made.plan, made, (), "logistic", "/data/people.csv")
    again = reopened(work, tmp_path)
    assert again.plan.selection.left_out == ("id", "exit fee")
    assert [column.name for column in again.run.problem.inputs] == ["age", "plan", "spend"]
    assert again.run.findings == made.findings
    assert (again.selected, again.source) == ("logistic", "/data/people.csv")


def test_the_results_note_the_rows_with_no_score(pool, tmp_path):
    frame = people().rename(columns={"left": "final score"})
    frame.loc[frame.spend.notna().idxmax(), "final score"] = None
    made = analysed(pool, frame, (), selection={"scores": (ScoreColumn("spend"),)}).run
    work = Project(made.problem.dataset, made.plan, made)
    for each in (made, reopened(work, tmp_path).run):
        notes = results_json(Analysis(each))["notes"]
        assert f"{frame.spend.isna().sum()} rows with no “spend” score: set aside." in notes
        assert "final score" not in notes
