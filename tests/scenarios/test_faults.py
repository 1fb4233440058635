import logging
import multiprocessing
import subprocess
import sys
import time

import psutil
import pytest

from engine.jobs.pool import CRASHED, Pool
from engine.validation import WARM_MODULES, runner
from engine.workflows import CheckedProject
from gui import app
from gui.session.origin import Origin
from gui.session.recovery import Recovery
from gui.session.results import NO_PROJECT
from gui.widgets import preferences
from tests.support import ROOT, noise, people


def start_slow_run(user):
    user.open()
    user.start_slow_run()


def workers():
    return {each.pid for each in multiprocessing.active_children()}


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "is empty"), ("x,y\n1.5,a\n2.5,a\n", "only one class"), ("x\na\nb\n", "only one column")],
)
def test_a_bad_file_leaves_the_open_work_intact(user, text, message):
    before = user.cells(user.run().table)
    user.pick("bad.csv").write_text(text)
    user.click("Open…")
    user.click("Don't save")
    assert message in user.message
    assert user.cells(user.results.table) == before and user.session.dataset.name == "a.csv"


def test_too_few_rows_for_the_folds(user):
    user.open(noise(8))
    user.choose(user.window.scheme.method, "k-fold")
    assert "8 rows are too few for 10 folds" in user.window.scheme.sentence.text()
    user.click("Run")
    assert "too few" in user.message


def test_cancel_keeps_what_finished_and_a_changed_plan_is_never_current(user):
    start_slow_run(user)
    user.window.scheme.folds.setValue(5)
    user.click("Cancel")
    assert [row[0] for row in user.cells(user.results.table)] == [
        "Naive Bayes",
        "Baseline: always “Stayed”",
    ]
    assert user.results.verdict.lead == "These results are out of date."


def test_the_first_pass_is_read_while_repeats_run_and_outlives_a_cancel(
    user, automatic_repeats, monkeypatch
):
    run_batch = runner.run_batch

    def first_pass_only(pool, work, jobs, names, deliver, control, workers):
        first = {job: cost for job, cost in jobs.items() if job.arguments[1].start < 10}
        run_batch(pool, work, first, names, deliver, control, workers)
        while True:
            control.check()
            time.sleep(0.01)

    monkeypatch.setattr(runner, "run_batch", first_pass_only)
    user.open()
    user.only("logistic")
    notices = []
    user.session.noticed.connect(notices.append)
    user.click("Run", settle=False)
    user.wait(lambda: user.results.verdict.message.startswith("So far"))
    user.click("Cancel")
    assert "So far" not in user.results.verdict.message
    assert user.session.project.run.folds.repeats == 1 and "first pass alone" in notices[-1]


def test_skipping_or_losing_a_worker_costs_one_row(user, pool):
    start_slow_run(user)
    user.click("Skip it")
    assert user.cells(user.results.table)[-1][:2] == [
        "Random forest",
        "No result. Skipped at your request.",
    ]
    user.click("Run", settle=False)
    user.wait(lambda: any(worker.job for worker in pool._workers))
    next(worker for worker in pool._workers if worker.job).process.kill()
    user.settle()
    assert user.cells(user.results.table)[-1][1] == f"No result. {CRASHED}"
    assert user.results.verdict.text().startswith("Naive Bayes beats the baseline")


def test_opening_another_file_in_mid_run_shows_no_old_results(user):
    start_slow_run(user)
    user.pick("b.csv").write_text(noise().to_csv(index=False))
    user.click("Open…", settle=False)
    user.click("Don't save")
    assert user.session.results.run is None and user.window.stage.page is user.window.stage.data


def test_fifty_rounds_of_run_and_cancel_then_closing_leave_nothing(user):
    user.open(people(2000))
    others, me, held = workers(), psutil.Process(), []
    user.session.compute_pool = Pool(2, WARM_MODULES)
    for _ in range(50):
        user.click("Run", settle=False)
        user.wait(lambda: user.session.results.run and workers() - others)
        user.click("Cancel")
        assert workers() == others
        held.append((me.num_threads(), me.memory_info().rss))
    assert held[-1][0] <= held[9][0] + 2 and held[-1][1] < held[9][1] + 60e6
    user.click("Run", settle=False)
    user.wait(lambda: workers() - others)
    user.window.close_now()
    assert workers() == others and not list((preferences.home() / "recovery").iterdir())


def test_the_last_run_is_recovered_after_a_crash_and_not_from_a_live_window(user):
    before = user.cells(user.run().table)
    assert Recovery(user.session, user.window.runner.earlier).abandoned() is None
    recovery = user.window.files.recovery
    user.wait(lambda: recovery.is_current)
    recovery._is_closed = True  # These two are what the death of its process would do.
    recovery._lock.unlock()
    user.session.adopt(CheckedProject(NO_PROJECT, None), Origin())
    user.window.files.recovery = Recovery(user.session, user.window.runner.earlier)
    notice = user.window.recovery
    user.window.files.offer_recovery(notice)
    user.follow(notice, "Recover it")
    assert user.session.results.verdict is not None
    assert user.cells(user.results.table) == before and user.session.is_unsaved


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_exception_is_calm_and_logged(user, monkeypatch):
    before = user.cells(user.run().table)
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    handler = app.catch_faults(user.window)
    user.session.tasks.start("faulty", app.Task(lambda _: 1 / 0))
    user.settle()
    logging.getLogger("foldwise").removeHandler(handler)
    handler.close()
    assert "Your work is still open" in user.message and user.cells(user.results.table) == before
    assert "ZeroDivisionError" in (preferences.home() / "foldwise.log").read_text()


def test_the_window_opens_before_the_slow_libraries_load():
    program = (
        "import sys; from gui.app import *; application = QApplication(); MainWindow().show()\n"
        "print([name for name in ('sklearn', 'pandas', 'matplotlib', 'scipy', 'pyarrow', "
        "'babel') if "
        "name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True) == "[]\n"
