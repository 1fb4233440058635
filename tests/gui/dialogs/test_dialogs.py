import pytest
from PySide6.QtCore import Qt

from engine.classifiers.catalogue import CLASSIFIERS
from gui.widgets import theme
from tests.support import blobs, people


def test_a_remedy_takes_one_click_and_can_be_undone(user):
    user.open(people().rename(columns={"id": "<i>id"}))
    band = user.window.stage.data.sentence
    user.click("Checks")
    (notice,) = user.dialog.notices
    assert "&lt;i&gt;id" in notice.text() and band.figures[-1].value == "3 of 4"
    user.follow(notice, "Use it anyway")
    user.click("Close")
    assert band.figures[-1].value == "4 of 4" and not user.window.checks.questions
    user.follow(user.window.checks.done, "Undo")
    assert band.figures[-1].value == "3 of 4"


def test_the_receipt_and_import_options(user):
    user.pick("a.csv").write_text("Title\nx;y\n1,200;a\n3,450;b\n2,100;a\n5,000;b\n")
    user.click("Open…")
    user.menu("Import receipt…")
    assert ["Skipped row", "1"] in [[row[0], row[3]] for row in user.cells(user.dialog.receipt)]
    user.click("Close")
    user.menu("Import options…")
    assert user.cells(user.dialog.table)[0] == ["3", "1.2", "a"]
    user.choose(user.dialog.pickers["decimal"], "Point")
    assert user.cells(user.dialog.table)[0] == ["3", "1200", "a"]
    user.click("Open")
    assert user.session.dataset.column("x").values[0] == 1200


def test_the_same_classifier_twice_and_an_existing_score(user):
    user.open()
    user.only("tree")
    user.click("All classifiers…")
    user.click("Settings…")
    user.click("Add a copy to compare")
    user.dialog.editors["depth"].setValue(2)
    user.click("OK")
    user.click("Existing scores…")
    user.dialog.table.item(0, 0).setCheckState(Qt.CheckState.Checked)
    user.click("OK")
    user.click("Run")
    names = {row[0] for row in user.cells(user.results.table)}
    assert names > {"age", "Decision tree (depth 2)", "Decision tree (depth unlimited)"}


def test_every_setting_has_a_form_that_explains_it(user):
    user.only(*CLASSIFIERS)
    user.click("All classifiers…")
    user.click("Settings…")
    for row, choice in enumerate(user.session.plan.classifiers):
        user.dialog.list.setCurrentRow(row)
        assert list(user.dialog.editors) == [s.key for s in CLASSIFIERS[choice.classifier].settings]
        assert all(editor.toolTip() for editor in user.dialog.editors.values())


def test_a_project_is_saved_after_a_prompt_and_reopens(user):
    view = user.run()
    view.first.threshold.value.setValue(0.3)
    user.settle()
    before = user.cells(view.table)
    user.open(blobs(list("abc")), "b.csv")
    assert "Save this work" in user.message
    path = user.pick("p.foldwise")
    user.click("Save…")
    assert user.session.dataset.name == "b.csv" and user.window.stage.page is not view
    (user.folder / "a.csv").unlink()
    user.window.files.open(path)
    user.settle()
    assert (
        user.cells(view.table) == before
        and not user.session.is_unsaved
        and not user.session.is_stale
    )


@pytest.mark.parametrize(
    ("command", "name"), [("Export slides…", "r.pptx"), ("Export Excel workbook…", "r.xlsx")]
)
def test_exports_from_the_menu(user, command, name):
    user.run()
    path = user.pick(name)
    user.menu(command)
    assert path.stat().st_size > 10_000


def test_charts_follow_the_theme(user):
    canvas = user.run().first.roc
    user.menu("Dark")
    dark = canvas.figure.get_facecolor()[0]
    user.menu("Follow the system")
    assert dark < 0.2 and canvas.figure.get_facecolor()[0] == 1 and theme.colours() is theme.LIGHT


def test_f1_opens_the_page_for_what_has_the_keyboard(user):
    user.window.activateWindow()
    user.window.scheme.method.setFocus()
    user.wait(user.window.scheme.method.hasFocus)
    user.menu("Manual")
    assert user.dialog.pages.currentItem().text() == "Cross-validation"


def test_the_demonstration_follows_its_slider(user):
    user.menu("Over- and under-fitting")
    assert user.dialog.reading.text().startswith("Under-fitting")
    user.dialog.slider.setValue(12)
    assert user.dialog.reading.text().startswith("Over-fitting")
