"""How the real window responds: its start, its longest pause at each step, a drag, and Cancel.

python tests/benchmarks/window.py FILE [KEY,KEY [FOLDS]]
"""

import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from driving import driven_window

START = """
import os
from gui import app
def painted(self, event):
    print(flush=True)
    os._exit(0)
app.MainWindow.paintEvent = painted
app.run_window([])
"""


def start_up():
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", START],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        check=True,
    )
    return time.perf_counter() - start


def time_the_data_page(window, step):
    from engine.data.steps.blank import Blank
    from engine.data.steps.formula import Formula
    from engine.data.steps.keep import Keep
    from engine.data.steps.rename import Rename
    from engine.validation.edits import add_step

    session, page = window.session, window.stage.data
    numbers = [each.name for each in session.checked.problem.inputs if each.kind == "number"]
    if not numbers:
        return
    number = numbers[0]
    steps = (
        Blank(number, ("0",)),
        Formula(f"LN(ABS([{number}]) + 1)", name="derived"),
        Keep("[derived] > 0.01"),
        Rename("derived", "renamed"),
    )
    step("draw a column", partial(page.columns.list.table.selectRow, 2))
    for each in steps:
        step(f"step: {type(each).__name__}", partial(session.edit, add_step(session.plan, each)))
    step("the rows", partial(page.tabs.turn_to, "rows"))
    rows = page.tabs.current
    step("sort the rows", partial(rows.table.sort_by, 2))
    step("search the rows", partial(rows.search.setText, "12"))
    step("summary table", partial(page.tabs.turn_to, "summary"))


def main(path, keys="", folds="10"):
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from engine.classifiers.entry import Choice
    from gui.session.predicting import ChosenFile

    print(f"first paint after {sorted(start_up() for _ in range(5))[2]:.2f} s (median of 5)")
    with driven_window() as (window, wait):
        session, beats, pulse = window.session, [], QTimer(interval=5)
        pulse.timeout.connect(lambda: beats.append(time.perf_counter()))
        pulse.start()
        time.sleep(5)  # The user picks a file.

        def step(name, act, *until):
            beats[:] = [time.perf_counter()]
            act()
            wait(*until)
            pause = max(later - earlier for earlier, later in pairwise(beats))
            print(f"{name:28} {beats[-1] - beats[0]:6.2f} s, longest pause {1000 * pause:4.0f} ms")

        def has_row():
            return session.results.analysis and session.results.analysis.ranked

        step("open", lambda: window.files.open(Path(path)))
        time_the_data_page(window, step)
        if keys:
            session.edit(replace(session.plan, classifiers=tuple(map(Choice, keys.split(",")))))
        session.edit(replace(session.plan, scheme=replace(session.plan.scheme, folds=int(folds))))
        wait()
        step("run: first row", lambda: window.runner.run(anyway=True), has_row)
        step("run: the rest", lambda: None, lambda: session.results.verdict)
        step("run: draw and keep", lambda: None)
        view = window.stage.compare
        if session.results.analysis.positive is not None:
            start = time.perf_counter()
            for position in range(100):
                view.first.threshold.move_to(0.2 + position / 200)
                QApplication.processEvents()
            print(f"threshold: {100 / (time.perf_counter() - start):.0f} updates a second")
        for page in ("compare", "explain"):
            step(page, partial(window.stage.turn_to, page))
            tabs = window.stage.page.tabs
            for index in range(1, tabs.count()):
                step(tabs.tabText(index), partial(tabs.setCurrentIndex, index))
        step("predict", partial(window.stage.turn_to, "predict"))
        step(
            "predict the file", partial(window.stage.predictor.use_rows, ChosenFile.at(Path(path)))
        )
        step("how well it did", partial(window.stage.turn_to, "test"))
        session.edit(replace(session.plan, seed=1, tune=True))
        window.runner.run(anyway=True)
        wait(lambda: any(worker.job for worker in session.compute_pool._workers))
        step("cancel", window.runner.cancel, lambda: not window.runner.is_busy)


if __name__ == "__main__":
    main(*sys.argv[1:])
