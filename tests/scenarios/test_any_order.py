"""Edits, Run, Cancel, Undo, Save and reopening, in seeded random order and without waiting."""

import random
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QMessageBox

from engine.stats.thresholds import Threshold
from engine.storage.project_file import open_project
from engine.validation.edits import with_columns_used, with_target
from tests.support import people


class Analyst:
    """Acts at random, and keeps an account of its own of what may not be lost."""

    def __init__(self, user, seed):
        self.user, self.session, self.random = user, user.session, random.Random(seed)
        frame = people(90)
        user.open(
            frame.assign(copy=frame.left.map({"Yes": "gone", "No": "here"}), side=["a", "b"] * 45)
        )
        user.only("logistic")
        user.window.scheme.folds.setValue(3)
        self.data = user.folder / "a.csv"
        self.content = self.data.read_bytes()
        self.project = user.folder / "p.foldwise"
        self.finished = None
        user.window.runner.finished.connect(self._note_results)

    def _note_results(self):
        run = self.session.results.run
        if run and not run.unfinished:
            self.finished = run

    def edit(self):
        plan, choice = self.session.plan, self.random.choice
        edits = [
            with_target(plan, choice(["left", "plan", "side", "id"])),
            replace(plan, scheme=replace(plan.scheme, repeats=choice([1, 2]))),
            replace(
                plan, selection=with_columns_used(plan.selection, ["spend"], choice([True, False]))
            ),
            plan.with_threshold("logistic", Threshold("fixed", choice([0.3, 0.6]))),
        ]
        self.session.edit(choice(edits))

    def tick(self):
        keys = {each.classifier for each in self.user.session.plan.classifiers}
        self.user.only(*keys ^ {self.random.choice(["tree", "naive-bayes"])})

    def undo(self):
        self.random.choice([self.session.undo, self.session.undo, self.session.redo])()

    def run(self):
        self.user.window.runner.run()

    def run_to_the_end(self):
        self.run()
        self.user.settle()

    def run_and_cancel(self):
        before, runner = self.session.results.run, self.user.window.runner
        self.run()
        self.user.wait(lambda: self.session.results.run is not before or not runner.is_busy)
        runner.cancel()

    def cancel(self):
        self.user.window.runner.cancel()

    def save(self):
        self.user.pick(self.project.name)
        self.user.menu("Save project", settle=False)

    def save_onto_the_data(self):
        link = self.user.pick("link.foldwise")
        if not link.exists():
            link.hardlink_to(self.data)
        self.user.menu("Save project as…", settle=False)
        self.answer()
        self.user.settle()
        assert link.read_bytes() == self.content

    def reopen(self):
        self.rest()
        self.save()
        self.rest()
        finished, self.finished = self.finished, None
        self.user.window.files.opener.open_project(self.project)
        self.user.settle()
        if finished:
            self.finished = self.session.results.run
            np.testing.assert_array_equal(
                self.finished.results[-1].predictions, finished.results[-1].predictions
            )

    def answer(self):
        """With each question's default."""
        while self.user.is_asked:
            box = [b for b in self.user.window.findChildren(QMessageBox) if b.isVisible()][-1]
            assert "damaged" not in box.text()
            (box.defaultButton() or box.escapeButton()).click()

    def rest(self):
        self.user.settle()
        while self.user.is_asked:
            self.answer()
            self.user.settle()

    def check(self):
        session = self.session
        held = [
            session.results.run,
            *(work.run for work in self.user.window.runner.earlier.set_aside),
        ]
        if self.finished:
            kept = [result.predictions for run in held if run for result in run.results]
            for result in self.finished.results[1:]:
                assert any(result.predictions is each for each in kept)
        assert self.data.read_bytes() == self.content
        if self.project.exists() and not session.tasks.is_writing:
            run = open_project(self.project).run
            assert (
                run is None or run.plan.selection.target != "left" or "copy" in run.problem.unused
            )


ACTS = (
    *("edit", "edit", "edit", "tick", "undo", "run", "run_to_the_end", "run_to_the_end"),
    *("run_and_cancel", "cancel", "save", "save_onto_the_data", "reopen", "rest"),
)


@pytest.mark.parametrize("seed", range(3))
def test_results_survive_projects_open_and_the_data_is_untouched(user, seed):
    analyst = Analyst(user, seed)
    for act in ("run_to_the_end", *analyst.random.choices(ACTS, k=40), "reopen"):
        print(act)
        getattr(analyst, act)()
        QApplication.processEvents()
        analyst.answer()
        analyst.check()
    assert analyst.finished
