"""The dialog of existing scores keeps what the user says of each."""

from dataclasses import replace

from engine.data.selection import ScoreColumn
from gui.dialogs.scores import ScoresDialog
from tests.support import people, reviewed


def test_a_column_under_1_can_be_called_a_measurement(user):
    table = people()
    table.insert(0, "troponin", table.age / 1000)
    problem = reviewed(table, selection={"scores": (ScoreColumn("troponin"),)}).problem
    dialog = ScoresDialog(user.window, problem)
    assert list(dialog.readings) == ["troponin"] and dialog.scores == (ScoreColumn("troponin"),)
    dialog.readings["troponin"].setCurrentText("A measurement")
    said = replace(problem, selection=dialog.applied_to(problem.selection))
    again = ScoresDialog(user.window, said)
    assert again.scores == (ScoreColumn("troponin", is_probability=False),)
