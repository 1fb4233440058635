from engine.validation.plan import AUTOMATIC, Scheme
from tests import tables


def test_the_panel_says_what_automatic_chose_and_a_named_method_is_the_way_back(
    user, automatic_repeats
):
    panel = user.window.scheme
    user.open(tables.visits(0))
    assert panel.method.currentText() == "Automatic"
    assert (panel.folds.value(), panel.repeats.value()) == (10, 5)
    assert "grouped by “patient”" in panel.sentence.text()
    assert "60 subjects" in panel.sentence.text()
    panel.folds.setValue(4)
    user.settle()
    assert user.session.checked.scheme == Scheme("grouped", 4, 5, by="patient")
    user.choose(panel.method, "k-fold")
    assert user.session.checked.scheme == Scheme()
    assert user.session.findings[0].code == "repeated-subjects"
    user.choose(panel.method, "Automatic")
    assert user.session.plan.scheme == AUTOMATIC


def test_time_order_has_no_repeats_to_set(user):
    user.open(tables.drifting(0))
    panel = user.window.scheme
    assert panel.folds.value() == 5 and not panel.repeats.isVisible()
