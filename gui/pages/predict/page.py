"""Chooses a model and rows, and opens each tab with its answer."""

from functools import partial

from PySide6.QtGui import QHideEvent

from engine.common import words
from engine.data.checks.finding import Finding, Severity
from engine.data.checks.results import Drift, WorseThanValidated
from engine.data.steps.cases import cases_in
from engine.data.steps.history import History
from engine.prediction.miscalibration import Miscalibrated
from engine.prediction.result import NO_RECORD
from engine.prediction.separate_test import standing
from gui.pages.compare.verdict import Links, ResultsNotice
from gui.pages.predict.changes import ChangesTab
from gui.pages.predict.choices import Choices
from gui.pages.predict.ranking import ListTab
from gui.pages.predict.recalibrate import RecalibrateDialog
from gui.pages.predict.separate_test import SeparateTestTab, add_and_run, can_add
from gui.session.predicting import OwnRows, PredictionController, RowSource, SelectedResult
from gui.session.ranking import RankingController, RankingState
from gui.session.results import SeparateTestResults
from gui.session.running import Runner
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.asking import tell
from gui.widgets.tabs import Page

_MOST_FINDINGS = 2
_DOUBTS = ("training-rows", "uncounted-groups", "not-tested")


class PredictPage(Page):
    def __init__(self, session: Session, runner: Runner, predictor: PredictionController) -> None:
        super().__init__("Views of the predictions", "predicting")
        self._session = session
        self._runner = runner
        self._predictor = predictor
        self._was_busy = False
        self._opened_rows: RowSource | None = None
        self.ranking = RankingController(session, predictor)
        self.tested = SeparateTestResults(session)
        self.staleness = ResultsNotice("Out of date", session.results, runner)
        self.sentence = parts.Notice("Outcome")
        self.choices = choices = Choices(self, session, predictor)
        self.model = choices.model
        self.list = ListTab(session, predictor, self.ranking, choices.start, choices.ask_rows)
        self.tabs.add("list", "List", lambda: self.list)
        self.tabs.add("changes", "Changes", partial(ChangesTab, session, predictor))
        self.tabs.add("tested", "Separate test", partial(SeparateTestTab, self.tested, runner))
        self.tabs.set_corner(choices.rows, choices.model)
        self.tabs.view("list")
        self.setLayout(parts.column(self.staleness, self.sentence, self.tabs, spacing=5))
        self.tabs.currentChanged.connect(lambda _: self._say())
        for signal in (predictor.changed, self.ranking.changed, self.tested.changed):
            signal.connect(self._show)
        session.tasks.changed.connect(self._follow_tasks)
        session.opened.connect(lambda: self.tabs.turn_to("list"))

    def refresh(self) -> None:
        self._predictor.update()
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():
            self._predictor.pause()

    def _follow_tasks(self) -> None:
        if self._was_busy != self._predictor.is_busy:
            self._show()

    def _show(self) -> None:
        predictor = self._predictor
        self._was_busy = predictor.is_busy
        if self.isHidden():
            return
        self.ranking.update()
        if predictor.saved:
            self.tested.show_test(predictor.prediction.test if predictor.prediction else None)
        else:
            self.tested.follow_project()
        self.staleness.setVisible(predictor.saved is None and self.staleness.warn_if_stale())
        self.choices.refresh()
        self._open_on_test()
        self._say()
        self.tabs.current.refresh()

    def _open_on_test(self) -> None:
        """Rows that are chosen with their outcomes are a test first, and a list second."""
        answer = self._predictor.answer
        rows = answer.request.rows
        if answer.prediction and rows != self._opened_rows:
            self._opened_rows, test = rows, answer.prediction.test
            # Labels that are no class of the model are matched beside the list.
            is_ready = test and not (test.has_training_rows or answer.prediction.labels)
            if is_ready and not isinstance(rows, OwnRows):
                self.tabs.turn_to("tested")

    def _say(self) -> None:
        tab, ranked = self.tabs.key, self.ranking.ranked
        if tab == "tested" and self.tested.error:
            self.sentence.say(f" {self.tested.error}", "caution", lead="It cannot be tested.")
        elif tab == "tested" and (self.tested.test or self.tested.is_coming):
            self._say_tested()
        elif self._predictor.request.rows is not None and self._predictor.prediction is None:
            self._say_obstacle()
        elif tab == "list" and ranked:
            self._say_list(ranked)
        elif tab == "list" or self._predictor.request.model is None:
            self._say_obstacle()
        elif tab == "changes":
            self._say_changes()
        else:
            text = " Choose a file whose outcomes are known, and it is scored as a separate test."
            self.sentence.say(text, links=self._choosing(), lead="No outcomes to test on.")

    def _choosing(self) -> Links:
        return {"Choose a file…": self.choices.ask_rows}

    def _say_obstacle(self) -> None:
        predictor, say = self._predictor, self.sentence.say
        answer = predictor.answer
        sheets: Links = {}
        if self.choices.has_other_sheets:
            sheets["Choose another sheet"] = self.choices.rows.showMenu
        if predictor.is_busy:
            say("Fitting on all rows…" if predictor.is_fitting else "Predicting…")
        elif not predictor.is_answered:
            say("Stopped.", "caution", {"Try again": predictor.try_again})
        elif answer.error:
            say(answer.error, "caution", sheets)
        elif answer.request.model is None:
            text = " Run to compare classifiers, or open one that was saved."
            say(text, lead="A model is needed.")
        elif answer.unjoined:
            join = answer.unjoined[0]
            name, ask = words.quoted(join.table.name), partial(self.choices.ask_table, join)
            if isinstance(join, History):
                text = f"The model sums up each row's history from a log like {name}."
                say(text, "caution", {"Choose that log…": ask})
            else:
                text = f"The model looks columns up in a table like {name}."
                say(text, "caution", {"Choose that table…": ask})
        elif answer.missing:
            names = words.named(words.clipped(name, 50) for name in answer.missing)
            text = f"The model needs {names}, which these rows lack. Say where to find it."
            say(text, "caution", sheets)
        elif answer.prediction or isinstance(answer.request.model, SelectedResult):
            say("Ranking the rows…")
        else:
            text, lead = (
                " Each gets a chance, a rank and its reasons.",
                "Choose the rows to predict.",
            )
            if answer.model and cases_in(answer.model.card.recipe.steps):
                text, lead = " Everyone in it is listed as of its last day.", "Choose a newer log."
            say(text, links=self._own_rows(), lead=lead)

    def _own_rows(self) -> Links:
        name = self.choices.unlabelled
        return {f"Predict {name}": self.choices.use_unlabelled} if name else {}

    def _say_list(self, ranked: RankingState) -> None:
        profit, prediction = self.ranking.profit, self._predictor.prediction
        lead = words.clipped(ranked.ranked_list.summary(ranked.gains), 260)
        sentences = [profit.headline] if profit else []
        if prediction is None:
            self.sentence.say(f" {' '.join(sentences)}", links=self._own_rows(), lead=lead)
            return
        findings = sorted(prediction.findings, key=_weight)
        links: Links = {}
        if findings and isinstance(findings[0], WorseThanValidated):
            sentences = [lead]  # What acting is worth rests on figures that no longer hold.
            lead = findings.pop(0).seen
            links["See the test"] = partial(self.tabs.turn_to, "tested")
        shown = findings[: _MOST_FINDINGS - len(links)]
        sentences += [words.clipped(each.seen, 170) for each in shown]
        if any(isinstance(each, Drift) for each in findings):
            links["See the changes"] = partial(self.tabs.turn_to, "changes")
        if others := [each for each in findings if not isinstance(each, Drift)]:
            more = sum(each not in shown for each in others)
            details = "\n\n".join(words.clipped(each.message, 500) for each in others[:20])
            links[f"{more} more" if more else "Details"] = lambda: tell(self, details)
        is_grave = any(each.severity == Severity.WARNING for each in prediction.findings)
        self.sentence.say(f" {' '.join(sentences)}", "caution" if is_grave else "good", links, lead)

    def _say_changes(self) -> None:
        prediction = self._predictor.prediction
        if prediction is None:
            text = " They are compared with the training data, column by column."
            self.sentence.say(text, links=self._choosing(), lead="Choose some new rows.")
        elif prediction.changes:
            answer, more = prediction.changes.sentences
            look = "caution" if prediction.changes.finding else "good"
            self.sentence.say(f" {more}", look, lead=answer)
        elif prediction.predictions.outside.all():
            self.sentence.say("Every row is outside the model's filter, so none is compared.")
        else:
            self.sentence.say(f" {NO_RECORD}", lead="Changes cannot be shown.")

    def _say_tested(self) -> None:
        test, analysis = self.tested.test, self.tested.analysis
        if test is None or analysis is None:
            self.sentence.say("Scoring the test…")
            return
        key, findings = self.tested.key, test.run.findings
        doubts = [each for each in findings if each.code in _DOUBTS]
        doubts.sort(key=lambda each: _DOUBTS.index(each.code))
        off = [each for each in findings if isinstance(each, Miscalibrated) and each.key == key]
        doubts[1:1] = off
        fell = any(isinstance(each, WorseThanValidated) and each.key == key for each in findings)
        links: Links = {}
        has_rows = not self.tested.is_of_project or self._session.project.test_rows is not None
        if analysis.evaluations[key].result.choice and has_rows and not test.has_training_rows:
            links["Recalibrate…"] = self._recalibrate
        if any(isinstance(each, Drift) for each in findings) and self._predictor.prediction:
            links["See the changes"] = partial(self.tabs.turn_to, "changes")
        if can_add(self._session, self._predictor, test):
            add = partial(add_and_run, self._session, self._runner, self._predictor)
            links["Add these rows and run again"] = add
        text = " ".join(each.message for each in doubts[:_MOST_FINDINGS])
        if len(doubts) > _MOST_FINDINGS:
            details = "\n\n".join(each.message for each in doubts)
            links[f"{len(doubts) - _MOST_FINDINGS} more"] = lambda: tell(self, details)
        lead = standing(analysis, test, key)
        if len(analysis.ranked) > 1 and not fell:
            lead = f"{analysis.name(analysis.evaluations[key])}: {words.mid_sentence(lead)}"
        look = "caution" if fell or doubts else "good"
        self.sentence.say(f" {text}", look, links, lead)

    def _recalibrate(self) -> None:
        RecalibrateDialog(self, self.tested, self._predictor).open()


def _weight(finding: Finding) -> tuple[bool, int, bool]:
    is_fall = isinstance(finding, WorseThanValidated)
    return not is_fall, -finding.severity, not isinstance(finding, Drift)
