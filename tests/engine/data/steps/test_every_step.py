"""What every registered step must do. A new one needs only an entry in EXAMPLES."""

import json

import numpy as np
import pandas as pd
import pytest

from engine.cli.arguments import parse
from engine.cli.flags import log_options
from engine.data.reading.files import read_file
from engine.data.steps.attachments import make_attachment
from engine.data.steps.base import FlagContext, RowEffect
from engine.data.steps.catalogue import STEP_TYPES
from engine.data.steps.history import History
from engine.data.steps.lineage import final_names, follow_renames
from engine.data.steps.rebuilding import Rebuilding
from engine.data.steps.rename import Rename
from engine.data.steps.repeat_rows import RepeatRows
from engine.data.steps.sequence import apply_steps
from engine.storage.schemas.steps import step_from_json, step_to_json
from gui.dialogs.steps.catalogue import FORMS

# The values of each step's flag.
EXAMPLES = {
    "rename": ("age", "years"),
    "blank": ("age", "999"),
    "recode": ("region", "Nrth", "North"),
    "cut": ("age", "40; 65"),
    "formula": ("months", "[age] * 12"),
    "where": ("[age] < 100",),
    "append": ("more.csv",),
    "join": ("regions.csv", "region"),
    "follow-up": ("age", "region", "50", "--event", "North", "--censored", "South"),
    "cases": ("region", "age"),
    "history": ("visits.csv", "name", "day"),
    "summarise": ("region",),
    "widen": ("name", "region", "age"),
    "repeat-rows": ("age",),
    "transpose": (),
}
TABLES = {
    "people.csv": {
        "name": ["Ann", "Bo", "Cy", "Di"],
        "age": [30, 999, 70, 45],
        "region": ["North", "South", "Nrth", "South"],
    },
    "more.csv": {"name": ["Ed", "Flo"], "age": [52, 61], "region": ["North", "South"]},
    "visits.csv": {"name": ["Ann", "Ann", "Bo"], "day": [0, 30, 0], "dose": [1.5, 2, 4]},
    "regions.csv": {"region": ["North", "South"], "rain": [9.5, 2.5]},
}


@pytest.fixture
def read(tmp_path):
    for name, columns in TABLES.items():
        pd.DataFrame(columns).to_csv(tmp_path / name, index=False)
    return lambda path: make_attachment(read_file(tmp_path / path))


@pytest.fixture
def source(read):
    return read("people.csv").dataset


@pytest.fixture(params=STEP_TYPES)
def step(request, source, read):
    tag = request.param
    arguments = parse(["inspect", "people.csv", f"--{tag}", *EXAMPLES[tag]])
    (flag,) = arguments.steps
    context = FlagContext((), lambda: apply_steps(source, []), read, log_options(arguments))
    return STEP_TYPES[flag.name].from_flag(flag.values, context)


def cells(dataset):
    return {
        column.name: [column.text(row) for row in range(len(dataset))] for column in dataset.columns
    }


def test_it_is_stored_as_json_and_comes_back_equal(step, source):
    content = json.loads(json.dumps(step_to_json(step)))
    assert content["step"] == step.tag
    restored = step_from_json(content, {table.digest: table for table in step.attachments})
    assert restored == step and hash(restored) == hash(step)
    assert all(table.dataset is not None for table in restored.attachments)


def test_a_model_keeps_no_rows_of_another_table(step):
    kept = step.without_attached_data()
    assert kept == step
    assert all(table.dataset is None and table.path is None for table in kept.attachments)


def test_it_is_described_with_its_columns_and_its_effect(step, source):
    (outcome,) = apply_steps(source, [step]).outcomes
    named = step.reads if isinstance(step, History) else (*step.reads, *step.makes)
    assert all(name in step.describe() for name in named)
    assert outcome.effect and outcome.describe().startswith(step.describe())
    assert all(finding.message for finding in step.findings(outcome))


def test_it_has_a_form_a_menu_item_and_help(step):
    assert FORMS[type(step)].dialog_size
    assert step.title and step.tooltip and step.flag_help


def test_its_lineage_and_its_effect_on_rows_are_true(step, source):
    stage = apply_steps(source, [step])
    before, after = cells(source), cells(stage.dataset)
    if isinstance(step, Rebuilding):
        fitted = stage.outcomes[0].fitted
        assert set(step.reads) <= set(fitted.sources_of(after)) <= set(stage.outcomes[0].reads)
        assert cells(apply_steps(source, [fitted]).dataset) == after
        return
    assert stage.outcomes[0].reads == step.reads
    assert step.is_filter == (not stage.kept.all())
    assert step.is_reshaping == (len(stage.dataset) != len(source))
    if isinstance(step, RepeatRows):
        assert set(after) == set(before) - set(step.reads)
        return
    if step.row_effect is RowEffect.REPLACES:
        assert cells(step.reshape_new_data(source)) == after
        return
    final = {name: follow_renames(name, [step])[-1] for name in before}
    assert set(after) == {*final.values(), *step.makes}
    altered = [name for name in before if after[final[name]][: len(source)] != before[name]]
    assert tuple(altered) == step.alters
    assert set(step.retypes) <= set(step.alters) and step.derives in (None, *step.makes)


def test_a_row_step_gives_a_row_the_same_answer_alone(step, source):
    if not step.is_reshaping:
        whole = cells(apply_steps(source, [step]).dataset)
        alone = cells(apply_steps(source.take(np.array([0])), [step]).dataset)
        assert alone == {name: texts[:1] for name, texts in whole.items()}


def test_it_follows_a_rename_of_each_column_that_it_reads(step, source):
    expected = apply_steps(source, [step])
    assert step.with_column_renamed("unread", "new") == step
    for old in step.reads:
        stage = apply_steps(source, [Rename(old, "new"), step.with_column_renamed(old, "new")])
        assert list(cells(stage.dataset).values()) == list(cells(expected.dataset).values())
        assert "new" in stage.outcomes[1].reads and (stage.kept == expected.kept).all()
        (final,) = final_names([old], stage.outcomes)
        assert follow_renames(final, stage.outcomes, backwards=True)[-1] == old
