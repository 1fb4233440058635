import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from engine.common.table import Table
from engine.reporting.charts.catalogue import CHART_SPECS
from tests.support import AWKWARD, blobs, noise, people


def legend(canvas):
    return [text.get_text() for text in canvas.figure.legends[0].get_texts()]


def heatmap_texts(view):
    return [text.get_text() for text in view.first.heatmap.drawing.axes.texts]


def spot(canvas, x, y):
    across, up = canvas.drawing.axes.transData.transform((x, y))
    return QPoint(round(across), canvas.height() - round(up))


def test_open_and_run_give_table_curves_and_heatmap(user):
    user.open()
    assert (user.window.dataset.target.currentText(), user.window.dataset.positive.value) == (
        "left",
        "Yes",
    )
    user.click("Run")
    rows = user.cells(user.results.table)
    assert len(rows) == 8 and rows[-1][0] == "Baseline: always “Stayed”"
    assert sum(int(text) for text in heatmap_texts(user.results)[::2]) == 240
    assert user.results.verdict.lead.endswith("is very good at finding people who left.")
    assert user.window.minimumSizeHint().width() <= 1280 and user.window.height() == 736
    assert user.window.stage.key == "compare" and user.results.first.roc.height() >= 300
    user.menu(
        "Enlarge the confusion matrix"
    )  # With some fonts, the table is the small chart's only key.
    named = [f"{row[0]}  {row[2]}" for row in rows[:-1]]
    assert legend(user.results.first.roc) == [*named, "Chance  0.500"]


def test_the_table_sorts_by_number_selects_and_copies(user):
    table = user.run().table
    table.toggle_score("sensitivity")
    table.horizontalHeader().sectionClicked.emit(5)
    table.horizontalHeader().sectionClicked.emit(5)
    shares = [float(row[5][:-1]) for row in user.cells(table)]
    assert shares == sorted(shares) and shares[0] == 0
    row = [row[0] for row in user.cells(table)].index("Naive Bayes")
    user.qtbot.mouseClick(
        table.viewport(),
        Qt.MouseButton.LeftButton,
        pos=table.visualRect(table.model().index(row, 1)).center(),
    )
    user.settle()
    assert user.results.first.heatmap.chart.title == "Naive Bayes at threshold 0.50"
    table.toggle_score("mcc")
    user.qtbot.keyClick(table, "C", Qt.KeyboardModifier.ControlModifier)
    lines = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
    assert (lines[0][-1], lines[3][-1], len(lines)) == ("MCC", "", 4)


def test_export_through_the_dialog(user):
    user.run()
    user.click("Export ROC curves")
    dialog = user.dialog
    user.choose(dialog.paper.preset, "Journal column")
    user.wait(lambda: dialog.note.text().startswith("1,004"))
    path = user.pick("chart.png")
    user.click("Save…")
    with Image.open(path) as image:
        assert image.width == 1004
    user.click("Copy Confusion matrix")
    assert QApplication.clipboard().image().width() == 1890


def test_dragging_sliding_and_typing_the_threshold(user):
    view = user.run()
    first, results = view.first, user.session.results.run.results
    before = user.cells(view.table)
    user.qtbot.mousePress(
        first.roc, Qt.MouseButton.LeftButton, pos=spot(first.roc, *first.roc.chart.marker[:2])
    )
    user.qtbot.mouseMove(first.roc, spot(first.roc, 0.95, 0.999))
    assert "finds 100;" in first.threshold.sentence.text() and heatmap_texts(view)[2] == "0"
    assert user.cells(view.table) != before
    user.qtbot.mouseRelease(first.roc, Qt.MouseButton.LeftButton)
    user.settle()
    assert "Exploratory" in first.notes.text() and len(user.session.plan.thresholds) == 1
    first.threshold.slider.setValue(1000)
    user.settle()
    assert "finds 0;" in first.threshold.sentence.text()
    first.threshold.value.setValue(0.5)
    user.settle()
    assert user.cells(view.table) == before and user.session.results.run.results is results


def test_choose_for_me_in_three_clicks_with_prevalence(user):
    view = user.run()
    user.click("Choose for me…")
    user.click("Find at least")
    user.qtbot.keyClicks(user.dialog.sensitivity, "99")
    user.dialog.prevalence.setValue(2)
    user.settle()
    assert "by mistake" in user.dialog.outcome.text()
    user.click("Use this threshold")
    sentence = view.first.threshold.sentence.text()
    assert "at least 99% sensitivity" in sentence and "Where 2%" in sentence


def test_a_changed_plan_marks_results_out_of_date(user):
    view = user.run()
    user.choose(user.window.dataset.positive, "Stayed")
    assert view.first.roc.chart.title.endswith("people who stayed") and not user.session.is_stale
    user.window.scheme.folds.setValue(5)
    user.settle()
    assert view.verdict.lead == "These results are out of date."
    user.menu("Undo")
    assert "out of date" not in view.verdict.lead


@pytest.mark.parametrize(
    "frame", [people(), blobs(AWKWARD)], ids=["two classes", "awkward classes"]
)
def test_every_view_shows_something(user, frame):
    user.run(frame, ["logistic"])
    seen = set()
    for page, key in [
        *(("compare", key) for key in ("calibration", "differences", "classes", "more")),
        *(("explain", key) for key in ("rows", "subgroups", "fit")),
    ]:
        tab = user.turn_to(page, key)
        for row in range(tab.list.count()):
            tab.list.setCurrentRow(row)
            user.settle()
            if tab.spec.study:
                user.click("Work it out")
            assert isinstance(tab.shown, Table) == tab.spec.is_table and tab.hint.text()
            assert tab.table.model().columnCount() if tab.spec.is_table else tab.canvas.drawing
            seen.add(tab.spec.key)
    unseen = set(CHART_SPECS) - seen - {"added-value", "added-value-chart", "column-sets"}
    unseen.remove("risk-over-time")  # It needs follow-up.
    unseen.remove("chosen-columns")  # It needs a classifier that chooses them.
    unseen -= {"centres", "centre-ratios", "centre-slopes", "centre-table"}  # They need groups.
    if user.session.project.run.plan.positive is None:
        unseen.remove("optimism")
    assert unseen <= {"roc", "confusion", "confused-pairs", "importance", "subgroup-errors"}


def test_many_classes_choose_their_curve_and_percentages(user):
    first = user.run(blobs(AWKWARD)).first
    assert "mean over 6 classes" in first.roc.chart.title and not first.threshold.isVisible()
    user.choose(first.one_class, "<b>x</b>")
    assert first.roc.chart.title.endswith("“<b>x</b>”")
    user.click("Percentages")
    assert all(text.endswith("%") for text in heatmap_texts(user.results))


def test_a_click_on_a_cell_lists_its_rows(user):
    view = user.run()
    missed = int(heatmap_texts(view)[2])
    user.qtbot.mouseClick(
        view.first.heatmap, Qt.MouseButton.LeftButton, pos=spot(view.first.heatmap, 1, 0)
    )
    user.settle()
    assert user.window.stage.key == "explain"
    table = user.window.stage.page.tabs.current.table
    assert [row[2:4] for row in user.cells(table)] == [["Left", "Stayed"]] * missed


def test_a_click_on_the_complexity_curve_adopts_its_value(user):
    user.run(keys=["tree"])
    tab = user.turn_to("explain", "fit")
    tab.turn_to("complexity")
    user.settle()
    user.click("Work it out")
    canvas = tab.canvas
    user.qtbot.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=spot(canvas, 2, 0.9))
    assert user.session.plan.classifiers[0].settings == (("depth", 3),)
    assert "flatters" in user.window.statusBar().currentMessage()


def test_drop_paste_and_example(user):
    noise(40).to_csv(user.folder / "dropped.csv", index=False)
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(user.folder / "dropped.csv")])
    user.window.dropEvent(
        QDropEvent(
            QPointF(),
            Qt.DropAction.CopyAction,
            data,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
    )
    user.settle()
    assert user.window.dataset.name.text() == "dropped.csv"
    QApplication.clipboard().setText(noise(30).to_csv(index=False, sep="\t"))
    user.menu("Paste cells as a dataset")
    assert user.window.dataset.summary.text().startswith("30 rows")
    user.menu("Wine")
    assert user.window.dataset.summary.text() == "178 wines"


def test_many_classes_after_two_leave_the_window_as_wide_as_it_was(user):
    user.run()
    width = user.window.width()
    blobs(list("abcdefghij")).to_csv(user.pick("b.csv"), index=False)
    user.click("Open…")
    user.click("Don't save")
    user.click("Run")
    assert user.results.first.one_class.isVisible() and user.window.width() == width
