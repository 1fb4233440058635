"""Makes the manual's pictures, and the icon's PNG, from the real window and a bundled example.

python tests/screenshots.py
"""

from benchmarks.driving import driven_window

if __name__ == "__main__":
    from PySide6.QtWidgets import QApplication, QDialog

    from engine.common.files import RESOURCES
    from engine.data.examples import EXAMPLES

    with driven_window((1366, 768)) as (window, wait):

        def keep(widget, name):
            wait()
            widget.grab().save(str(RESOURCES / "docs" / "images" / f"{name}.png"))

        def dialog():
            return next(each for each in window.findChildren(QDialog) if each.isVisible())

        QApplication.windowIcon().pixmap(256, 256).save(str(RESOURCES / "icon.png"))
        window.files.open_example(EXAMPLES[0])
        keep(window, "data")
        window.statusBar().clearMessage()
        window.runner.run()
        keep(window, "window")
        window.stage.compare.first.threshold.ask()
        dialog().rules["sensitivity"].click()
        dialog().sensitivity.setValue(99)
        keep(dialog(), "threshold")
        dialog().accept()
        wait()
        window.stage.compare.first.export()
        wait(lambda: dialog().note.text())
        keep(dialog(), "export")
