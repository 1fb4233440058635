"""Joins by several keys, and by keys that differ only in how they are written."""

from dataclasses import replace

import numpy as np
import pytest

from engine.common.errors import InputError
from engine.data.dataset import ImportOptions
from engine.data.reading.files import read_pasted
from engine.data.steps.attachments import make_attachment
from engine.data.steps.base import FlagContext
from engine.data.steps.join import Join, likely_keys
from engine.data.steps.sequence import apply_step, apply_steps
from engine.data.steps.stage import Stage
from engine.storage.migrations.combining_2 import may_differ
from engine.storage.schemas.steps import step_from_json, step_to_json
from tests.support import dataset_of

VISITS = "site,year,y\nA,2020,p\nA,2021,q\nb,2020,p\nB,2022,q\n,2020,p\n"
BEDS = "year,site,w\n2020,A,1\n2021,A,2\n2020,B,3\n2021,B,4\n"


def join_of(table, lookup, keys="k"):
    source, other = dataset_of(table), make_attachment(dataset_of(lookup))
    context = FlagContext((), lambda: Stage.of(source), lambda _: other)
    return source, Join.from_flag(("other.csv", keys), context)


def brought(stage):
    column = stage.dataset.column("w")
    return [column.label(value) for value in column.values]


def keyed(ours, theirs):
    table = "k,y\n" + "".join(f"{key},{row}\n" for row, key in enumerate(ours))
    lookup = "k,w\n" + "".join(f"{key},{row}\n" for row, key in enumerate(theirs, 1))
    return table, lookup


def test_a_row_must_match_in_every_key():
    source, step = join_of(VISITS, BEDS, "site, year")
    stage = apply_steps(source, [step])
    assert brought(stage) == ["1", "2", "3", "", ""]
    assert (step.reads, step.makes) == (("site", "year"), ("w",))
    unmatched, loose = step.findings(stage.outcomes[0])
    assert unmatched.examples[0] == "B, 2022" and "2022" not in unmatched.seen_without_cells
    assert (loose.loose, loose.ours, loose.theirs) == (1, "b, 2020", "B, 2020")
    assert "2020" not in loose.seen_without_cells


def test_too_few_keys_are_refused_and_the_form_offers_enough():
    source, step = join_of(VISITS, BEDS, "site")
    with pytest.raises(InputError, match="Match by a further column"):
        apply_steps(source, [step])
    assert likely_keys(source, step.table.dataset) == (("year", "year"), ("site", "site"))


def test_several_keys_are_stored_renamed_and_known_by_their_flag():
    _, step = join_of(VISITS, BEDS, "site,year")
    assert step_from_json(step_to_json(step)) == step
    renamed = step.with_column_renamed("year", "when")
    assert (renamed.reads, renamed.keys) == (("site", "when"), ("site", "year"))
    assert renamed.is_by("year,site") and renamed.is_by("Site, when")
    assert not renamed.is_by("site") and not renamed.is_by("site,year,w")


def test_a_model_looks_new_rows_up_by_every_key():
    _, step = join_of(VISITS, BEDS, "site,year")
    table = dataset_of("site,year,w\nB,2022,9\nB,2020,8\nA,2022,7\n")
    again = step.with_new_table(table, (table.column("w"),))
    assert brought(apply_steps(dataset_of(VISITS), [again])) == ["", "", "8", "9", ""]


@pytest.mark.parametrize(
    ("ours", "theirs", "expected", "loose"),
    [
        (["k7a", "k7A", "K7B"], ["k7A", "k7a", "k7b"], ["2", "1", "3"], 1),
        (["250.1", "250.10", "4.50"], ["250.10", "250.1", "4.5"], ["2", "1", "3"], 1),
        (["250", "250.0"], ["250.0", "250"], ["2", "1"], 0),
        (["7", "007", "12"], ["007", "7", "A1"], ["2", "1", ""], 0),
        (["7", "007"], ["007", "A1", "B2"], ["1", "1"], 1),
        (["01", "001", "A"], ["001", "02", "A", "B"], ["", "1", "3"], 0),
        (["1.0", "2.5"], ["1", "2.5"], ["1", "2"], 0),
    ],
)
def test_an_exact_key_wins_and_a_row_matches_alone_as_in_its_file(ours, theirs, expected, loose):
    table, lookup = keyed(ours, theirs)
    source, step = join_of(table, lookup)
    stage = apply_steps(source, [step])
    assert (brought(stage), stage.outcomes[0].loose) == (expected, loose)
    unread = read_pasted(table, replace(ImportOptions(), model_columns=("k", "y")))
    for row, answer in enumerate(expected):
        alone = Stage.of(unread.take(np.array([row])))
        assert brought(apply_step(alone, step, (), 0, is_strict=False)) == [answer]


def test_a_loose_key_that_fits_two_rows_is_refused():
    source, step = join_of(*keyed(["AB", "cd"], ["ab", "Ab", "cd"]))
    with pytest.raises(InputError, match="more than one row"):
        apply_steps(source, [step])


@pytest.mark.parametrize(("key", "expected"), [("ab", False), ("zz", False), ("AB", True)])
def test_only_a_join_with_loose_matches_outdates_a_project(key, expected):
    source, step = join_of(*keyed([key, "cd"], ["ab", "cd"]))
    assert may_differ(step, Stage.of(source)) == expected
