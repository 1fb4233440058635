import threading
from contextlib import contextmanager
from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QMessageBox

from gui import app
from gui.widgets.canvas import Canvas
from gui.window import MainWindow
from tests.support import people


class Driver:
    """Works the real window as a user would. Only the system's file pickers are stood in for."""

    def __init__(self, window, qtbot, folder, monkeypatch):
        self.window, self.session, self.qtbot, self.folder = window, window.session, qtbot, folder
        self._monkeypatch = monkeypatch

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=90_000)

    def settle(self):
        QApplication.processEvents()
        canvases = lambda: all(each.is_settled for each in self.window.findChildren(Canvas))  # noqa: E731
        self.wait(lambda: not self.session.tasks.busy() and canvases())
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def save(self, name="p.foldwise"):
        path = self.pick(name)
        self.menu("Save project as…")
        return path

    def reopen(self, path):
        self.window.files.open(path)
        self.settle()

    def start_slow_run(self):
        """Naive Bayes finishes; the forest would take far longer."""
        self.only("naive-bayes", "random-forest")
        plan = self.session.plan.with_setting("random-forest", "trees", 2000)
        self.session.edit(replace(plan, scheme=replace(plan.scheme, folds=90)))
        self.click("Run", settle=False)
        self.wait(lambda: "forest" in self.window.run.status.text())
        self.wait(lambda: len(self.names) == 2 and self.names[0] == "Naive Bayes")

    @contextmanager
    def held(self, module, name):
        """Calls of this function, from a task's thread, wait until the block ends."""
        gate, original = threading.Event(), getattr(module, name)

        def waiting(*arguments):
            assert gate.wait(90)
            return original(*arguments)

        with self._monkeypatch.context() as patch:
            patch.setattr(module, name, waiting)
            try:
                yield
            finally:
                gate.set()
                self.settle()

    @property
    def names(self):
        return [row[0] for row in self.cells(self.results.table)]

    @property
    def is_asked(self):
        return any(each.isVisible() for each in self.window.findChildren(QMessageBox))

    def pick(self, name):
        """The file that the next picker answers with."""
        path = self.folder / name
        for method in ("getOpenFileName", "getSaveFileName"):
            self._monkeypatch.setattr(QFileDialog, method, lambda *_: (str(path), ""))
        self._monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))
        return path

    def open(self, frame=None, name="a.csv"):
        (people() if frame is None else frame).to_csv(self.pick(name), index=False)
        self.click("Open…")

    def only(self, *keys):
        self.window.classifiers.show_all()
        for key, box in self.dialog.boxes.items():
            box.setChecked(key in keys)
        self.dialog.reject()

    def run(self, frame=None, keys=("logistic", "naive-bayes")):
        self.open(frame)
        self.only(*keys)
        self.click("Run")
        return self.results

    @property
    def results(self):
        return self.window.stage.compare

    def turn_to(self, page, tab=None):
        """The page, or else its tab."""
        stage = self.window.stage
        self.qtbot.mouseClick(stage.buttons[page], Qt.MouseButton.LeftButton)
        if tab:
            stage.page.tabs.turn_to(tab)
        self.settle()
        return stage.page.tabs.current if tab else stage.page

    @property
    def dialog(self):
        return [each for each in self.window.findChildren(QDialog) if each.isVisible()][-1]

    @property
    def message(self):
        assert isinstance(self.dialog, QMessageBox)
        return self.dialog.text()

    def click(self, text, settle=True):
        """Press the last button on show that starts so, or is called so for a screen reader."""

        def found():
            return [
                each
                for each in self.window.findChildren(QAbstractButton)
                if each.isVisible()
                and (each.text().replace("&", "").startswith(text) or each.accessibleName() == text)
            ]

        if not found() and self.window.side.is_folded:
            self.window.side.toggle.click()
        button = found()[-1]
        assert button.isEnabled()
        self.qtbot.mouseClick(
            button, Qt.MouseButton.LeftButton, pos=QPoint(8, button.height() // 2)
        )
        if settle:
            self.settle()

    def menu(self, text, settle=True):
        actions = self.window.menuBar().findChildren(QAction)
        (action,) = [each for each in actions if each.text().replace("&", "") == text]
        assert action.isEnabled()
        action.trigger()
        if settle:
            self.settle()

    def choose(self, picker, text):
        picker.setCurrentIndex(picker.findText(text, Qt.MatchFlag.MatchStartsWith))
        self.settle()

    def follow(self, notice, link):
        notice.follow(link)
        self.settle()

    def cells(self, view):
        model = view.model()
        return [
            [model.index(r, c).data() for c in range(model.columnCount())]
            for r in range(model.rowCount())
        ]


@pytest.fixture
def user(qapp, qtbot, pool, io_pool, tmp_path, monkeypatch):
    app.set_up(qapp)
    window = MainWindow()
    window.session.compute_pool, window.session.io_pool = pool, io_pool
    window.resize(1362, 736)  # As on a screen of 1366 by 768.
    window.show()
    yield Driver(window, qtbot, tmp_path, monkeypatch)
    qtbot.waitUntil(lambda: not window.session.tasks.is_writing, timeout=90_000)
    window.close_now()
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert [each for each in qapp.topLevelWidgets() if each.isVisible()] == []
