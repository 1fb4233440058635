"""What the forms say and ask about blanks, open ends and percentages."""

import numpy as np
import pandas as pd
import pytest

from engine.data.steps.keep import Keep
from engine.data.steps.recode import Recode
from tests.gui.dialogs.test_step_forms import Mender
from tests.support import people


@pytest.fixture
def mender(user):
    mender = Mender(user)
    frame = people(60)
    frame.insert(1, "returned", np.resize(["Yes", "", ""], 60))
    frame.insert(1, "seen", pd.date_range("2023-01-01", periods=60).strftime("%Y-%m-%d"))
    frame.insert(1, "rate", np.resize(["0.2%", "0.7%", "40%", "60%"], 60))
    frame.insert(1, "team", np.resize(["red", "(blank)", "blue", "green", ""], 60))
    mender.open(frame)
    return mender


def test_the_form_counts_the_blanks_and_asks_what_they_mean(mender):
    form = mender.ask("formula")
    form.formula.setPlainText('IF([returned]="Yes","Yes","No")')
    assert mender.said == "20 rows filled, 40 blank."
    question = mender.dialog.question
    assert question.lead == "40 rows have no answer, for a blank in “returned”."
    question.linkActivated.emit("None or 0, as in a spreadsheet")
    assert mender.said == "60 rows filled." and not question.isVisible()
    form.formula.setPlainText("[spend] * (1 - [rate])")
    mender.settle()
    question.linkActivated.emit("Not known: give no answer")
    assert not question.isVisible()
    assert "30% counts as 0.3" in mender.dialog.remarks.text()
    assert "A blank is taken as not known" in mender.dialog.remarks.text()
    mender.dialog.reject()


@pytest.mark.parametrize(
    ("column", "low", "high", "expression"),
    [
        ("seen", "2023-01-10", "", '[seen] >= "2023-01-10"'),
        ("age", "", "60", "[age] <= 60"),
        ("rate", "0.5", "50%", 'AND([rate] >= "0.5%", [rate] <= 50)'),
    ],
)
def test_an_untouched_end_is_open(mender, column, low, high, expression):
    (row,) = mender.ask("where").rows
    mender.user.choose(row.picker, column)
    for edit, text in ((row.low, low), (row.high, high)):
        if text:
            edit.setText(text)
    assert mender.accept() == (Keep(expression),)


def test_a_value_that_is_spelled_as_a_blank_can_be_merged_into(mender):
    form = mender.ask("recode")
    mender.user.choose(form.picker, "team")
    mender.settle()
    rows = {form.table.item(row, 0).text(): row for row in range(form.table.rowCount())}
    form.table.type_in(rows["blue"], "(blank)")
    form.table.type_in(rows["green"], "(really blank)")
    steps = (Recode("team", (("blue", "(blank)"), ("green", ""))),)
    assert mender.accept() == steps
    mender.edit(0)
    assert mender.accept() == steps
