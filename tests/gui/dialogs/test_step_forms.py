"""Each step's form, worked as a user would."""

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication

from engine.data.steps.blank import Blank
from engine.data.steps.catalogue import STEP_TYPES
from engine.data.steps.formula import Formula
from engine.data.steps.keep import Keep
from engine.data.steps.recode import Recode
from engine.data.steps.rename import Rename
from gui.pages.data.steps_panel import StepsPanel
from tests.support import blobs, people


class Mender:
    def __init__(self, user):
        self.user, self.session, self.qtbot = user, user.session, user.qtbot

    def open(self, frame=None):
        self.user.open(frame)
        self.panel = StepsPanel(self.session)
        self.qtbot.addWidget(self.panel)

    def settle(self):
        self.user.settle()
        self.user.wait(lambda: self.dialog.is_settled and not self.session.tasks.busy())

    @property
    def dialog(self):
        return QApplication.activeModalWidget()

    @property
    def said(self):
        self.settle()
        return self.dialog.outcome.lead + self.dialog.outcome.message

    def ask(self, key):
        (action,) = [
            a
            for a in self.panel.menu.findChildren(QAction)
            if a.text() == f"{STEP_TYPES[key].title}…"
        ]
        action.trigger()
        self.settle()
        return self.dialog.form

    def edit(self, position):
        self.qtbot.keyClick(self.panel.rows[position], Qt.Key.Key_Return)
        self.settle()
        return self.dialog.form

    def tick(self, ticks, start):
        item = ticks.findItems(start, Qt.MatchFlag.MatchStartsWith)[0]
        ticks.setCurrentItem(item)
        self.qtbot.keyClick(ticks, Qt.Key.Key_Space)
        self.settle()

    def accept(self):
        self.dialog.accept_button.click()
        self.user.wait(lambda: self.dialog is None)
        self.user.settle()
        return self.session.plan.selection.steps

    @property
    def listed(self):
        return [(row.text.text(), row.effect.text()) for row in self.panel.rows]


@pytest.fixture
def mender(user):
    return Mender(user)


def test_a_pasted_list_renames_columns_and_the_target_follows(mender):
    mender.open()
    form = mender.ask("rename")
    assert not mender.dialog.accept_button.isEnabled()
    form.table.type_in(1, "plan")
    assert "already a column “plan”" in mender.said
    QApplication.clipboard().setText("id\tyears\tplan\tspend\tgone")
    mender.qtbot.keyClick(form.table, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert mender.said == "2 columns renamed."
    assert mender.accept() == (Rename("age", "years"), Rename("left", "gone"))
    assert mender.session.checked.problem.selection.target == "gone"
    mender.panel.rows[1].cross.click()
    mender.user.settle()
    assert mender.session.checked.problem.selection.target == "left"
    mender.session.undo()
    mender.user.settle()
    assert len(mender.panel.rows) == 2


def test_names_are_typed_one_below_the_other(mender):
    mender.open()
    table = mender.ask("rename").table
    for name in ("key", "years"):
        mender.qtbot.keyClick(table, name[0])
        editor = table.indexWidget(table.currentIndex())
        mender.qtbot.keyClicks(editor, name[1:])
        assert name in table.typed() and mender.said.endswith("renamed.")
        mender.qtbot.keyClick(editor, Qt.Key.Key_Return)
        mender.settle()
    assert mender.accept() == (Rename("id", "key"), Rename("age", "years"))


def test_zeros_are_marked_in_several_columns(mender):
    frame = people()
    frame.loc[:2, "age"] = 0
    frame.loc[:0, "spend"] = 0
    mender.open(frame)
    form = mender.ask("blank")
    mender.tick(form.columns, "age")
    mender.tick(form.columns, "spend")
    mender.tick(form.values, "0   (4 rows)")
    assert mender.said == "Rows changed: 3 in “age” and 1 in “spend”."
    assert mender.user.cells(mender.dialog.table)[0] == ["2", "age", "0", "(blank)"]
    assert mender.accept() == (Blank("age", ("0",)), Blank("spend", ("0",)))
    assert mender.listed[0] == ("In “age”, mark “0” as blank", "3 rows changed")
    assert mender.edit(1).values.ticked() == ["0"]
    mender.dialog.reject()


def test_slips_are_offered_and_classes_merged(mender):
    frame = blobs(list("abc"))
    frame.insert(0, "region", ["North", "South"] * 29 + ["Nrth", "Sotuh"])
    mender.open(frame)
    form = mender.ask("recode")
    form.suggestion.linkActivated.emit("Merge them")
    assert mender.said == "2 rows changed."
    assert mender.accept() == (Recode("region", (("Nrth", "North"), ("Sotuh", "South"))),)
    form = mender.ask("recode")
    mender.user.choose(form.picker, "y")
    form.table.selectRow(1)
    form.against.click()
    mender.accept()
    assert mender.session.checked.problem.classes == ("Not b", "b")
    assert mender.session.plan.positive == "b"


def test_a_continuous_target_is_offered_a_cut(mender):
    mender.open()
    mender.user.choose(mender.user.window.dataset.target, "age")
    mender.settle()
    mender.dialog.form.values.setText("55")
    mender.settle()
    assert mender.user.cells(mender.dialog.table)[1] == ["55 or more", f"{sum(people().age >= 55)}"]
    mender.accept()
    assert mender.session.checked.problem.classes == ("Under 55", "55 or more")


def test_a_formula_is_completed_checked_and_changed(mender):
    mender.open()
    form = mender.ask("formula")
    form.name.setText("rate")
    mender.qtbot.keyClicks(form.formula, "[sp")
    mender.qtbot.keyClick(form.formula.completer.popup(), Qt.Key.Key_Return)
    mender.qtbot.keyClicks(form.formula, " / [agee]")
    assert "character 11: there is no column “agee”. Did you mean [age]?" in mender.said
    assert form.formula.extraSelections()[0].cursor.selectedText() == "[agee]"
    form.formula.setPlainText('[left] = "Yes"')
    assert "a leak" in mender.said
    form.formula.setPlainText("[spend] / [age]")
    assert mender.accept() == (Formula("[spend] / [age]", name="rate"),)
    mender.edit(0).name.setText("ratio")
    mender.accept()
    assert mender.session.checked.problem.inputs[-1].name == "ratio"


def test_a_filter_is_clicked_together_and_comes_back_so(mender):
    frame = people()
    mender.open(frame)
    form = mender.ask("where")
    mender.user.choose(form.rows[0].picker, "age")
    form.rows[0].low.setText("40")
    form.rows[0].high.setText("60,5")
    form.add_another()
    mender.user.choose(form.rows[1].picker, "plan")
    assert mender.said == "Choose values of “plan”."
    mender.tick(form.rows[1].values, "pro")
    within, is_pro = frame.age.between(40, 60.5), frame.plan == "pro"
    assert mender.said == f"{sum(within & is_pro)} of 240 rows kept."
    assert mender.accept() == (Keep('AND(AND([age] >= 40, [age] <= 60.5), ONEOF([plan], "pro"))'),)
    assert "(filtered)" in mender.user.window.dataset.summary.text()
    form = mender.edit(0)
    assert (form.rows[0].high.text(), form.rows[1].values.ticked()) == ("60.5", ["pro"])
    mender.user.choose(form.joiner, "any")
    assert len(mender.accept()) == 1
    assert len(mender.session.checked.problem) == sum(within | is_pro)


def test_a_file_is_joined_and_another_appended(mender):
    mender.open()
    fees = pd.DataFrame({"Plan": ["basic", "plus"], "fee": [5, 9], "note": ["a", "b"]})
    fees.to_csv(mender.user.pick("fees.csv"), index=False)
    form = mender.ask("join")
    form.choose.click()
    assert "have no match in “fees.csv”" in mender.said
    mender.tick(form.brought, "note")
    assert mender.accept()[0].makes == ("fee",)
    people(30, 1).to_csv(mender.user.pick("more.csv"), index=False)
    mender.ask("append").choose.click()
    assert mender.said == "30 rows added."
    mender.accept()
    assert [text.split()[0] for text, _ in mender.listed] == ["Append", "Look"]
    assert not mender.session.checked.problem.column("fee").blank[240:].all()
    assert mender.user.folder / "fees.csv" in mender.session.guard().inputs


def test_a_join_takes_a_further_key(mender):
    mender.open()
    fees = {"plan": ["basic", "basic", "plus"], "gone": ["Yes", "No", "No"], "fee": [5, 7, 9]}
    pd.DataFrame(fees).to_csv(mender.user.pick("fees.csv"), index=False)
    form = mender.ask("join")
    form.choose.click()
    assert "more than one row" in mender.said
    form.keys[0].button.click()
    mender.user.choose(form.keys[1].ours, "left")
    mender.user.choose(form.keys[1].theirs, "gone")
    assert "by “plan” and “left”" in mender.said
    (step,) = mender.accept()
    assert (step.keys, step.makes) == (("plan", "gone"), ("fee",))


def test_a_step_that_a_later_one_needs_is_not_removed(mender):
    mender.open()
    for key, text in (("formula", "[age] * 2"), ("formula", "[Formula 1] + 1")):
        mender.ask(key).formula.setPlainText(text)
        mender.accept()
    mender.panel.rows[0].cross.click()
    mender.user.settle()
    assert "no column “Formula 1”" in mender.user.message
    assert len(mender.panel.rows) == 2
    mender.user.click("OK")
