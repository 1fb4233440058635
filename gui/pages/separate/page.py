"""The Test page: the results on a separate file, under a band that says how they stand."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from engine.common import words
from engine.data.checks.results import Drift, WorseThanValidated
from engine.data.steps.cases import cases_in
from engine.prediction.miscalibration import Miscalibrated
from engine.prediction.separate_test import standing
from engine.reporting.results.brief import key_figures
from gui.pages.compare.chart_tab import add_chart_tabs, show_cell
from gui.pages.compare.page import ResultsPage
from gui.pages.compare.verdict import ResultsBand
from gui.pages.predict.choices import Choices, Matches
from gui.pages.separate.recalibrate import RecalibrateDialog
from gui.pages.separate.tabs import CohortsTab, ValidatedTab, add_and_run, can_add
from gui.session.predicting import ChosenFile, PredictionController
from gui.session.results import SeparateTestResults
from gui.session.running import Runner
from gui.widgets import parts
from gui.widgets.band import Links

_DOUBTS = ("training-rows", "uncounted-groups", "not-tested")


class SeparateTestPage(ResultsPage):
    changes_wanted = Signal()

    def __init__(
        self, tested: SeparateTestResults, runner: Runner, predictor: PredictionController
    ) -> None:
        super().__init__(
            tested,
            runner,
            ("cohorts", "Overview", partial(CohortsTab, tested)),
            ("validated", "Before and now", partial(ValidatedTab, tested)),
        )
        self.setProperty("help", "paper#7-test-on-an-outside-cohort")
        self.tested, self._runner, self._predictor = tested, runner, predictor
        self._session = session = tested.session
        self._was_busy = False
        self.sentence = ResultsBand("Outcome of the test", session.results, runner)
        self.choices, self.matches = (
            Choices(self, session, predictor, "to test on"),
            Matches(predictor),
        )
        add_chart_tabs(self.tabs, tested, runner, "rows", "subgroups")
        self.tabs.set_corner(self.classifier)
        self._arrange()
        self.first.cell_clicked.connect(lambda cell: show_cell(self.tabs, cell))
        for signal in (predictor.changed, tested.changed):
            signal.connect(self._show)
        tested.threshold_moved.connect(self._say)
        session.tasks.changed.connect(self._follow_tasks)
        session.opened.connect(lambda: self.tabs.turn_to("cohorts"))

    def _arrange(self) -> None:
        self._pickers = parts.holder(parts.row(*self.choices.controls))
        start = parts.column(self.choices.start, self._pickers, spacing=12)
        middle = parts.row(parts.STRETCH, start, parts.STRETCH)
        self._stack = QStackedWidget()
        self._stack.addWidget(
            parts.holder(parts.column(parts.STRETCH, middle, parts.STRETCH), "card")
        )
        self._stack.addWidget(self.tabs)
        body = parts.column(self.matches, self._stack, spacing=3)
        body.setStretch(1, 1)
        self.arrange(self.sentence, parts.holder(body))

    @property
    def _has_rows(self) -> bool:
        return isinstance(self._predictor.request.rows, ChosenFile | str)

    def refresh(self) -> None:
        if self._has_rows or self._predictor.saved or self._session.project.new_rows:
            self._predictor.update()
        self._show()

    def _follow_tasks(self) -> None:
        if self._was_busy != self._predictor.is_busy:
            self._show()

    def _show(self) -> None:
        predictor, tested = self._predictor, self.tested
        self._was_busy = predictor.is_busy
        if self.isHidden():
            return
        if predictor.saved:
            tested.show_test(predictor.prediction.test if predictor.prediction else None)
        else:
            tested.follow_project()
        self.choices.refresh()
        self.matches.offer(predictor.answer if predictor.is_answered else None)
        has_model = predictor.request.model is not None
        self._pickers.setVisible(has_model and self._has_rows)
        is_ready = tested.test is not None and tested.analysis is not None
        self._stack.setCurrentIndex(int(is_ready))
        self._say()
        if is_ready:
            super().refresh()

    def _say(self) -> None:
        tested, predictor, say = self.tested, self._predictor, self.sentence.say
        is_waiting = self._has_rows and predictor.prediction is None
        if (is_waiting or not predictor.request.model) and self.choices.say_obstacle(self.sentence):
            pass
        elif tested.error:
            say("It cannot be tested.", tested.error, "caution")
        elif tested.test and tested.analysis:
            self._say_tested()
        elif tested.test or tested.is_coming:
            say("Scoring the test…")
        elif self._has_rows:
            text = "Their predictions are under Predict."
            if (model := predictor.answer.model) and cases_in(model.card.recipe.steps):
                text = "A log is listed as of its last day. Refresh tests the model as it grows."
            say("These rows have no outcomes to test on.", text)
        else:
            text = (
                "Choose a file with the same columns and known outcomes, such as another "
                "hospital's or a later year's. No model learns from it."
            )
            say("Does it hold on data from another place or time?", text)
        if predictor.saved is None:
            self.sentence.warn_if_stale(keeps_words=True)

    def _say_tested(self) -> None:
        test, analysis, key = self.tested.test, self.tested.analysis, self.tested.key
        assert test is not None and analysis is not None
        findings, each = test.run.findings, analysis.evaluations[key]
        doubts = sorted(
            (e for e in findings if e.code in _DOUBTS), key=lambda e: _DOUBTS.index(e.code)
        )
        doubts[1:1] = [e for e in findings if isinstance(e, Miscalibrated) and e.key == key]
        fell = any(isinstance(e, WorseThanValidated) and e.key == key for e in findings)
        links: Links = {"Another file…": self.choices.ask_rows}
        has_rows = not self.tested.is_of_project or self._session.project.test_rows is not None
        if each.result.choice and has_rows and not test.has_training_rows:
            links["Recalibrate…"] = lambda: RecalibrateDialog(
                self, self.tested, self._predictor
            ).open()
        if any(isinstance(e, Drift) for e in findings) and self._predictor.prediction:
            links["See the changes"] = self.changes_wanted.emit
        if can_add(self._session, self._predictor, test):
            add = partial(add_and_run, self._session, self._runner, self._predictor)
            links["Learn from these too"] = add
        lead = standing(analysis, test, key)
        about = f"{analysis.name(each)}, on {words.quoted(test.run.problem.dataset.name)}."
        verdict = self.tested.verdict if len(analysis.ranked) > 1 else None
        paragraphs = [lead, about, *(e.message for e in doubts), verdict.text if verdict else ""]
        text = " ".join([about, *(e.message for e in doubts)])
        figures = () if each.has_too_few_rows else key_figures(analysis, each)[:2]
        full = "\n\n".join(filter(None, paragraphs)) if verdict else ""
        self.sentence.say(lead, text, "caution" if fell or doubts else "good", links, figures, full)
