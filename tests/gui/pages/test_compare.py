from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support import people


def tick(card, *names):
    for name in names:
        card.items[name].setCheckState(Qt.CheckState.Checked)


def test_what_a_column_adds_is_asked_kept_and_gone_back_from(user):
    user.run(keys=("logistic",))
    user.click("What a column adds…")
    known, more = user.dialog.cards
    assert not user.dialog.accept_button.isEnabled()
    tick(known, "plan", "spend")
    tick(more, "age")
    user.settle()
    user.click("OK")
    user.click("Run")
    assert user.results.verdict.lead == "Adding “age” improves on “plan + spend”."
    assert "the primary comparison" in user.results.verdict.message
    assert user.cells(user.turn_to("compare", "differences").table)[0][-1] == "better (primary)"
    user.reopen(user.save())
    user.click("Earlier runs…")
    dialog = user.dialog
    assert [row[0] for row in user.cells(dialog.list)] == ["Run 1", "Run 2 (on show)"]
    assert "they are paired" in dialog.note.text()
    QTest.keyClicks(dialog.name, "All\r")
    user.settle()
    user.click("Go back to it")
    assert user.names[0] == "Logistic regression" and not user.session.is_stale
    assert (user.session.results.run.label, user.session.project.history[0].number) == ("All", 2)


def test_a_score_is_challenged_in_one_click_and_one_rule_serves_all(user):
    user.open(people())
    user.only()
    user.click("Existing scores…")
    user.dialog.table.item(0, 0).setCheckState(Qt.CheckState.Checked)
    assert user.dialog.outcome.text() == "Classifiers do not learn from “age”."
    user.click("OK")
    user.click("Run")
    user.follow(user.results.verdict, "Does a model improve on “age”?")
    assert user.results.verdict.lead.endswith(" on “age”.")
    user.click("Choose for me…")
    user.dialog.rules["cost"].setChecked(True)
    user.dialog.for_all.setChecked(True)
    user.click("Use this threshold")
    assert [each.rule for _, each in user.session.plan.thresholds] == ["cost", "cost"]
    assert "per 100 people" in user.results.verdict.text()
    for key in ("threshold", "npv"):
        user.results.table.toggle_score(key)
    user.settle()
    assert any(cell.startswith("≥") for row in user.cells(user.results.table) for cell in row)
    tab = user.turn_to("explain", "subgroups")
    user.choose(tab.options.picker, "age")
    QTest.keyClicks(tab.options.bands, "45; 55\r")
    user.settle()
    assert [row[0] for row in user.cells(tab.table)] == ["Under 45", "45 to under 55", "55 or more"]
