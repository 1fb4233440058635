"""Files that the system hands over: by a double click, or dropped on the program."""

from PySide6.QtGui import QFileOpenEvent

from gui import app
from tests.support import people


def test_a_file_open_event_opens_the_file(user, qtbot, tmp_path):
    people().to_csv(tmp_path / "é x.csv", index=False)
    event = QFileOpenEvent(str(tmp_path / "é x.csv"))
    assert app.FileOpener(user.window).eventFilter(user.window, event)
    qtbot.waitUntil(lambda: user.session.dataset is not None, timeout=60_000)
    assert user.session.dataset.name == "é x.csv"


def test_the_event_that_repeats_an_argument_opens_nothing(user, monkeypatch, tmp_path):
    opened, path = [], tmp_path / "a.csv"
    monkeypatch.setattr(user.window.files, "open", opened.append)
    opener = app.FileOpener(user.window, [path])
    opener.eventFilter(user.window, QFileOpenEvent(str(path)))
    assert opened == []
    opener.eventFilter(user.window, QFileOpenEvent(str(path)))  # A later double click.
    assert opened == [path]


def test_of_two_files_the_first_is_opened_and_the_user_is_told(user, qtbot, tmp_path):
    paths = [tmp_path / "first.csv", tmp_path / "second.csv"]
    for path in paths:
        people().to_csv(path, index=False)
    app.open_first(user.window, paths)
    assert "one file at a time" in user.message
    qtbot.waitUntil(lambda: user.session.dataset is not None, timeout=60_000)
    assert user.session.dataset.name == "first.csv"
