"""Makes the guide's pictures, and the icon's PNG, from the real window and the invented examples.

python tests/screenshots.py
"""

import time
from contextlib import contextmanager

from benchmarks.driving import driven_window

PATIENCE = 120  # Seconds.


class Camera:
    def __init__(self, window, wait):
        self.window, self._wait = window, wait

    def settle(self, condition=lambda: True):
        """Wait until the condition holds and the window has been idle for a moment."""
        from gui.widgets.canvas import Canvas

        start = busy_at = time.monotonic()

        def is_over():
            nonlocal busy_at
            now = time.monotonic()
            drawn = all(canvas.is_settled for canvas in self.window.findChildren(Canvas))
            if self.window.session.tasks.busy() or not drawn or not condition():
                busy_at = now
            return now - busy_at > 0.2 or now - start > PATIENCE

        if self._wait(is_over) > PATIENCE:
            raise TimeoutError("The window did not settle.")

    def dialogs(self):
        from PySide6.QtWidgets import QDialog

        return [each for each in self.window.findChildren(QDialog) if each.isVisible()]

    @contextmanager
    def dialog(self, name):
        """Yield the dialog that is opening, then keep its picture and close it."""
        self.settle(self.dialogs)
        dialog = self.dialogs()[-1]
        yield dialog
        self.keep(name, dialog)
        dialog.reject()

    def keep(self, name, widget=None):
        from engine.common.files import RESOURCES

        self.window.statusBar().clearMessage()
        self.settle()
        path = RESOURCES / "docs" / "images" / f"{name}.png"
        if not (widget or self.window).grab().save(str(path), quality=0):  # The smallest file.
            raise OSError(f"{path} was not written.")

    def turn_to(self, key, tab=None):
        self.window.stage.turn_to(key)
        if tab:
            self.window.stage.page.tabs.turn_to(tab)
        self.settle()
        return self.window.stage.page

    def open(self, invented):
        from engine.data.examples import EXAMPLES

        self.window.files.open_example(next(e for e in EXAMPLES if e.invented == invented))
        self.settle()
        for question in self.dialogs():
            next(each for each in question.buttons() if each.text() == "Don't save").click()
        self.settle()

    def run(self):
        self.window.runner.run()
        self.settle(lambda: self.window.session.results.verdict)


def customers(camera):
    window = camera.window
    camera.open("customers")
    camera.keep("data")
    camera.run()
    camera.keep("window")
    window.stage.compare.first.threshold.ask()
    with camera.dialog("threshold") as dialog:
        dialog.rules["sensitivity"].click()
        dialog.sensitivity.setValue(80)
    camera.turn_to("explain")
    camera.keep("drivers")
    profit = camera.turn_to("predict").list.acting
    for box, value in ((profit.cost, 20), (profit.value, 300), (profit.success, 30)):
        box.setValue(value)
    camera.keep("list")


def orders(camera):
    from engine.data.steps.cases import Cases
    from gui.dialogs.steps.asking import ask_step

    window = camera.window
    camera.open("orders")
    ask_step(window, window.session, Cases.tag, ())
    with camera.dialog("log") as dialog:
        camera.settle(lambda: dialog.is_settled)


def patients(camera):
    window = camera.window
    camera.open("patients")
    picker = window.classifiers.line_up
    picker.setCurrentIndex(picker.findText("For a paper"))
    camera.settle()
    camera.run()
    window.stage.compare.first.export()
    with camera.dialog("export") as dialog:
        dialog.add_panel("calibration")
        camera.settle(dialog.note.text)
    picker = camera.turn_to("explain", "model").classifier
    for name, picture in (("Plain logistic regression", "odds-ratios"), ("Points score", "card")):
        picker.setCurrentIndex(next(n for n in range(picker.count()) if name in picker.itemText(n)))
        camera.keep(picture, window.stage.explain)


if __name__ == "__main__":
    from PySide6.QtWidgets import QApplication

    from engine.common.files import RESOURCES

    with driven_window((1362, 736)) as driven:
        QApplication.windowIcon().pixmap(256, 256).save(str(RESOURCES / "icon.png"))
        for take in (customers, orders, patients):
            take(Camera(*driven))
