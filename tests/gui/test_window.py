"""What holds on every page: a steady layout, whole words, names for all, and the keyboard."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QScrollBar,
    QStyleOptionViewItem,
    QTabBar,
    QWidget,
)

from engine.data.examples import EXAMPLES
from engine.data.selection import ColumnSet
from engine.validation.plan import DEFAULT_CHOICES
from gui.pages.stack import QUESTIONS
from gui.widgets.band import Band
from gui.widgets.canvas import Canvas
from gui.widgets.fitted import cut_after_word
from tests.support import people

CONTROLS = (
    *(QAbstractButton, QAbstractItemView, QAbstractSlider, QAbstractSpinBox),
    *(QComboBox, QLineEdit, QTabBar),
)


def controls_of(widget):
    """Return what a user can work, without the parts that Qt builds those from."""
    return [
        each
        for each in widget.findChildren(QWidget)
        if isinstance(each, (*CONTROLS, Canvas))
        and each.isVisible()
        and not isinstance(each, QScrollBar | QHeaderView)
        and not isinstance(each.parentWidget(), CONTROLS)
    ]


def assert_all_can_be_named_and_reached(widget):
    for each in controls_of(widget):
        name = QAccessible.queryAccessibleInterface(each).text(QAccessible.Text.Name)
        assert (each.accessibleName() if isinstance(each, QComboBox) else name).strip(), each
        assert isinstance(each, Canvas) or each.focusPolicy() & Qt.FocusPolicy.TabFocus, name


def every_view(user):
    user.run(keys=["logistic", "tree"])
    people(200, 1).to_csv(user.pick("new.csv"), index=False)
    user.turn_to("test")
    user.click("Choose a file to test on…")
    for key in QUESTIONS:
        page = user.turn_to(key)
        for _ in range(page.tabs.count()):
            yield page
            user.menu("Next tab")


def test_nothing_moves_and_everything_has_a_name_and_a_way_out(user):
    window, places = user.window, set()
    for page in every_view(user):
        (band,) = page.findChildren(Band)
        tabs = page.tabs.mapTo(window, QPoint()).y()
        places.add((band.height(), tabs, window.stage.buttons["data"].mapTo(window, QPoint()).x()))
        assert len([each for each in page.findChildren(QTabBar) if each.isVisible()]) == 1
        assert_all_can_be_named_and_reached(window)
        shown = controls_of(page)
        texts = [each.text() for each in shown if isinstance(each, QAbstractButton)]
        charts = sum(isinstance(each, Canvas) and each.chart is not None for each in shown)
        assert min(texts.count("Copy"), texts.count("Export…")) >= charts
    assert len(places) == 1 and (window.width(), window.height()) == (1362, 736)


@pytest.mark.parametrize(
    "button",
    [
        *("Name the rows and classes…", "All classifiers…", "Existing scores…"),
        *("What a column adds…", "Checks", "Choose for me…", "Export ROC curves"),
    ],
)
def test_a_dialog_s_controls_have_names(user, button):
    user.run()
    user.click(button)
    assert_all_can_be_named_and_reached(user.dialog)


def test_open_and_run_give_a_large_roc_curve_under_one_sentence(user):
    assert not user.window.findChildren(QCheckBox)
    user.window.files.open_example(EXAMPLES[0])
    user.settle()
    user.click("Run")
    plot, band = user.results.first.roc.drawing.axes.bbox, user.results.verdict
    assert min(plot.width, plot.height) >= 320
    assert band.lead.endswith("good at finding customers who left.") and len(band.figures) == 3
    user.click("In full")
    assert user.message.startswith(user.session.results.verdict.headline)


def test_the_panels_fold_by_themselves_and_one_click_brings_them_back(user):
    user.run()
    side = user.window.side
    assert not side.is_folded and side.width() < 0.2 * user.window.width()
    user.turn_to("predict")
    assert side.is_folded and side.width() < 60 and user.window.run.button.isVisible()
    user.click("Show the panels")
    assert user.window.dataset.target.isVisible()
    user.click("1  Dataset")
    assert not user.window.dataset.target.isVisible()
    assert user.window.dataset.line.text().endswith("Predicting left")


def test_an_open_question_stays_in_view_and_keeps_the_verdict_provisional(user):
    frame = people(300)
    frame["age"] = np.where(frame.index % 10 == 0, 999, frame.age)
    band = user.run(frame).verdict
    assert band.message.startswith("This is provisional")
    user.turn_to("explain")
    (question,) = [each for each in user.window.checks.notices if each.isVisible()]
    assert "999" in question.message and "Mark as blank" in question.links
    user.follow(question, "No, keep it as it is")
    assert not question.isVisible() and not user.session.is_stale
    user.reopen(user.save())
    assert not user.window.checks.questions and "provisional" not in band.message
    user.click("Checks")
    kinds = [each.accessibleName() for each in user.dialog.notices]
    assert kinds == ["Mended for you", "For your information"]


def test_the_user_s_words_reach_every_page_without_a_refit(user):
    results = user.run() and user.session.results.run.results
    user.click("Name the rows and classes…")
    user.qtbot.keyClicks(user.dialog.singular, "member")
    assert user.dialog.classes["No"].placeholderText() == "members who stayed"
    user.qtbot.keyClicks(user.dialog.classes["Yes"], "leavers")
    user.click("OK")
    user.reopen(user.save())
    assert not user.session.is_stale and len(user.session.results.run.results) == len(results)
    assert user.results.verdict.lead.endswith("finding leavers.")
    assert "leavers" in user.results.first.roc.chart.y_label.lower()
    assert user.window.dataset.summary.text() == "240 members"
    for key in ("data", "explain", "predict"):
        assert "leavers" in user.turn_to(key).sentence.text().lower()
    assert any("leavers" in each.meaning for each in user.window.stage.predict.sentence.figures)


def test_a_choice_in_plain_words_ticks_its_classifiers(user):
    user.open()
    picker = user.window.classifiers.line_up
    assert picker.currentText() == "The usual seven" and len(DEFAULT_CHOICES) == 7
    user.choose(picker, "For a paper")
    assert user.session.plan.keys == ("points", "plain-logistic")
    user.choose(picker, "My own")
    user.dialog.boxes["tree"].click()
    user.click("Close")
    assert picker.currentText() == "My own choice" and "tree" in user.session.plan.keys


def test_looking_at_odds_ratios_leaves_the_list_s_model_alone(user):
    user.run(keys=["additive"])
    user.turn_to("explain", "model")
    user.click("For odds ratios")
    explain, in_use = user.window.stage.explain, user.session.results.in_use.chosen.key
    user.choose(explain.classifier, "Additive" if in_use != "additive" else "Plain")
    looked_at = explain.classifier.currentText()
    assert "still use" in explain.sentence.message
    assert user.turn_to("predict").model.currentText() != looked_at
    user.follow(user.turn_to("explain").sentence, "Use this classifier instead")
    page = user.turn_to("predict")
    assert page.model.currentText() == looked_at and "is recommended" in page.sentence.message


def test_the_verdict_s_figures_are_of_the_classifier_that_was_chosen(user):
    user.run(keys=["logistic", "tree"])
    results, verdict = user.session.results, user.window.stage.compare.verdict
    analysis = results.analysis
    other = next(each for each in analysis.ranked if each is not analysis.recommended)
    results.select(other.key)
    user.settle()
    assert "You chose" in f"{verdict.lead} {verdict.message}"
    assert verdict.figures[0].value == f"{other.value(analysis.metric):.3f}"
    user.follow(verdict, "Use the recommended one")
    assert results.in_use.chosen.key == analysis.recommended.key


def test_a_page_s_key_takes_the_focus_along_and_return_presses_a_button(user, qtbot):
    user.run(keys=["logistic"])
    stage = user.window.stage
    stage.go_to("explain")
    assert user.window.focusWidget() is stage.explain.tabs.tabBar()
    stage.buttons["data"].setFocus()
    qtbot.keyClick(stage.buttons["data"], Qt.Key.Key_Return)
    assert stage.key == "data"


def test_long_names_wrap_in_the_results_table(user):
    user.open()
    sets = (
        ColumnSet("Clinical findings at the first visit", ("age",)),
        ColumnSet("Clinical findings at the first visit and the marker", ("age", "spend")),
    )
    user.session.select(replace(user.session.plan.selection, column_sets=sets))
    user.only("plain-logistic")
    user.click("Run")
    table = user.results.table
    for row, name in enumerate(user.names[:2]):
        option = QStyleOptionViewItem()
        option.initFrom(table)
        table.itemDelegate().initStyleOption(option, table.model().index(row, 0))
        assert option.text.replace("\u2028", " ") == name


def test_text_is_cut_after_a_word():
    def within(count):
        return lambda text: len(text) <= count

    assert cut_after_word("days since, last order", within(14)) == "days since…"
    assert cut_after_word("unbroken", within(5)) == "unbr…"
    assert cut_after_word("short", within(5)) == "short"
