"""The real window, driven from a script with a throw-away settings folder."""

import os
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))


@contextmanager
def driven_window(size=(1366, 800)):
    """Yields the window, and a function that waits until a condition holds or all is idle."""
    from PySide6.QtCore import QEventLoop, QTimer
    from PySide6.QtWidgets import QApplication

    from gui import app

    def idle():
        from gui.widgets.canvas import Canvas

        drawn = all(canvas.is_settled for canvas in window.findChildren(Canvas))
        return drawn and not window.session.tasks.busy()

    def wait(condition=idle):
        start, loop, timer = time.perf_counter(), QEventLoop(), QTimer(interval=20)
        timer.timeout.connect(lambda: condition() and loop.quit())
        timer.start()
        loop.exec()
        timer.stop()
        return time.perf_counter() - start

    with tempfile.TemporaryDirectory() as home:
        os.environ["FOLDWISE_HOME"] = home
        app.set_up(QApplication.instance() or QApplication())
        window = app.MainWindow()
        window.resize(*size)
        window.show()
        app.warm_up(window)
        wait(lambda: not window.session.tasks.busy())
        try:
            yield window, wait
        finally:
            window.close_now()
