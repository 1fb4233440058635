"""Long to wide, and a table of counts: as steps, and through a saved model."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from engine.common.errors import InputError
from engine.data.steps.repeat_rows import RepeatRows
from engine.data.steps.sequence import apply_steps
from engine.data.steps.widen import Widen
from tests.log_support import frame_of
from tests.support import dataset_of, people

QUICK = "--classifiers logistic --workers 1 --folds 3"
WIDEN = Widen("id", "what", "value")


def long_form(frame, seed=0):
    long = frame.melt(["id", "left"], var_name="what")
    return long.sample(frac=1, random_state=seed)


@pytest.mark.parametrize("seed", range(3))
def test_widening_undoes_melting_and_each_column_has_its_own_kind(seed):
    frame = people(60, seed)
    long = long_form(frame, seed).assign(line=np.arange(180))
    stage = apply_steps(dataset_of(pd.concat([long, long[:5]])), [WIDEN])
    wide = frame_of(stage.dataset).astype({"id": frame.id.dtype}).set_index("id").loc[frame.id]
    pd.testing.assert_frame_equal(wide.reset_index()[frame.columns], frame, check_dtype=False)
    (finding,) = WIDEN.findings(stage.outcomes[0])
    assert finding.columns == ("line",) and stage.names[-1] == "left"
    assert not [note for note in stage.dataset.notes if not note.quiet]


def test_two_values_for_one_cell_are_refused_with_their_rows():
    table = dataset_of("id,what,value\na,x,1\na,y,2\nb,x,3\na,x,4\n")
    with pytest.raises(
        InputError, match="“a” has more than one “x”: “1” in row 2 and “4” in row 5"
    ):
        apply_steps(table, [WIDEN])


def test_a_model_widens_new_rows_into_its_own_columns(foldwise):
    long_form(people()).to_csv("long.csv", index=False)
    foldwise(f"run long.csv --widen id what value --target left {QUICK} --save-model m")
    new = people(30, 1).assign(spend=np.nan)
    new.to_csv("wide.csv", index=False)
    long_form(new.drop(columns="spend").assign(extra=1)).to_csv("new.csv", index=False)
    foldwise("predict m wide.csv --out w.csv")
    foldwise("predict m new.csv --out l.csv")
    wide, long = (pd.read_csv(f).set_index("id").probability_Yes for f in ("w.csv", "l.csv"))
    assert long.to_dict() == approx(wide.to_dict()) and wide.std() > 0.05


@pytest.mark.parametrize(
    ("count", "cause"),
    [("", "blank or no number"), ("-1", "negative"), ("2.5", "not a whole"), ("9000000", "limit")],
)
def test_a_count_that_cannot_be_is_refused_with_its_row(count, cause):
    table = dataset_of(f"sex,ill,n\nF,yes,3\nF,no,{count}\nM,yes,4\nM,no,8\n")
    with pytest.raises(InputError, match=f"{cause}.* row 3"):
        apply_steps(table, [RepeatRows("n")])


def test_a_table_of_counts_is_learned_tested_and_predicted(foldwise):
    cells = pd.MultiIndex.from_product(
        [["F", "M"], list("abcd"), ["no", "yes"]], names=["sex", "ward", "ill"]
    ).to_frame(index=False)
    counts = cells.assign(n=[90, 10, 60, 0, 70, 30, 50, 50, 40, 60, 30, 70, 20, 80, 5, 35])
    counts[:9].to_csv("one.csv", index=False)
    counts[9:].to_csv("two.csv", index=False)
    counts.assign(n=counts.n // 5).to_csv("test.csv", index=False)
    steps = "--recode ward d c --repeat-rows n --append two.csv"
    made = foldwise(f"run one.csv {steps} {QUICK} --test test.csv --save-model m --json")
    assert made["classes"] == {"no": 365, "yes": 335} and made["test"]["rows"] == 140
    assert [each["name"] for each in made["columns"] if each["used"]] == ["sex", "ward"]
    assert made["scheme"]["name"] == "k-fold"
    assert "duplicates" not in [each["code"] for each in made["findings"]]
    assert foldwise("predict m test.csv --out o.csv --json")["rows"] == 140
    for without in ("n", "ill"):
        counts.drop(columns=without).to_csv("new.csv", index=False)
        assert foldwise("predict m new.csv --out o.csv --json")["rows"] == 16
