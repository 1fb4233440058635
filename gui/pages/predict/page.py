"""Chooses a model and rows, and opens each tab with its answer."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent

from engine.data.checks.finding import Finding, Severity
from engine.data.checks.new_data import OutOfRange
from engine.data.checks.results import Drift, WorseThanValidated
from engine.data.logs.summaries import moves_with_time
from engine.data.steps.cases import cases_in
from engine.prediction.result import NO_RECORD
from engine.reporting.results.brief import spoken_name
from gui.pages.compare.verdict import ResultsBand
from gui.pages.predict.changes import ChangesTab
from gui.pages.predict.choices import Choices
from gui.pages.predict.ranking import ListTab
from gui.session.predicting import OwnRows, PredictionController, SelectedResult
from gui.session.ranking import RankingController, RankingState
from gui.session.running import Runner
from gui.session.state import Session
from gui.widgets.band import Links
from gui.widgets.tabs import Page

_MOST_FINDINGS = 12


class PredictPage(Page):
    test_wanted = Signal()

    def __init__(self, session: Session, runner: Runner, predictor: PredictionController) -> None:
        super().__init__("Views of the predictions", "call-list")
        self._session = session
        self._predictor = predictor
        self._was_busy = False
        self.ranking = RankingController(session, predictor)
        self.sentence = ResultsBand("Outcome", session.results, runner)
        self.choices = choices = Choices(self, session, predictor)
        self.model = choices.model
        self.list = ListTab(session, predictor, self.ranking, choices.start, choices.ask_rows)
        self.tabs.add("list", "List", lambda: self.list)
        self.tabs.add("changes", "Changes", partial(ChangesTab, session, predictor))
        self.tabs.set_corner(*choices.controls)
        self.tabs.view("list")
        self.arrange(self.sentence)
        self.tabs.currentChanged.connect(lambda _: self._say())
        for signal in (predictor.changed, self.ranking.changed):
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
        self._was_busy = self._predictor.is_busy
        if self.isHidden():
            return
        self.ranking.update()
        self.choices.refresh()
        self._say()
        self.tabs.current.refresh()
        self._open_on_test()

    def _open_on_test(self) -> None:
        """Rows that are chosen here with their outcomes are a test first, and a list second."""
        prediction = self._predictor.prediction
        if prediction and self.choices.has_chosen_rows:
            self.choices.has_chosen_rows, test = False, prediction.test
            # Labels that are no class of the model are matched beside the list.
            if test and not (test.has_training_rows or prediction.labels):
                self.test_wanted.emit()

    def _say(self) -> None:
        predictor, ranked = self._predictor, self.ranking.ranked
        if self.choices.say_obstacle(self.sentence):
            pass
        elif self.tabs.key == "changes":
            self._say_changes()
        elif ranked:
            self._say_list(ranked)
        elif predictor.prediction or isinstance(predictor.request.model, SelectedResult):
            self.sentence.say("Making the list…")
        else:
            self._ask_for_rows()
        if predictor.saved is None:
            self.sentence.warn_if_stale(keeps_words=True)

    def _ask_for_rows(self) -> None:
        model = self._predictor.answer.model
        texts = "Choose the rows to predict.", "Each gets a chance, a rank and its reasons."
        if model and cases_in(model.card.recipe.steps):
            texts = "Choose a newer log.", "Everyone in it is listed as of its last day."
        self.sentence.say(*texts, links=self._own_rows())

    def _own_rows(self) -> Links:
        name = self.choices.unlabelled
        return {f"Predict {name}": self.choices.use_unlabelled} if name else {}

    def _say_list(self, ranked: RankingState) -> None:
        profit, prediction = self.ranking.profit, self._predictor.prediction
        sentences = [profit.headline] if profit else []
        lead, *rest = [*sentences, ranked.ranked_list.summary(ranked.gains)]
        figures = profit.figures if profit else ()
        links = {} if prediction else self._own_rows()
        findings = sorted(prediction.findings if prediction else (), key=_weight)
        if findings and isinstance(findings[0], WorseThanValidated):
            # What acting is worth rests on figures that no longer hold.
            rest, figures = rest[-1:] or [lead], ()
            lead = findings.pop(0).seen
        if prediction and prediction.test and not isinstance(self._predictor.request.rows, OwnRows):
            links["See the test"] = self.test_wanted.emit
        if any(isinstance(each, Drift) for each in findings):
            links["See the changes"] = partial(self.tabs.turn_to, "changes")
        model = self._predictor.request.model
        pick = model.analysis.recommended if isinstance(model, SelectedResult) else None
        if pick and isinstance(model, SelectedResult) and pick.result is not model.result:
            own, other = (spoken_name(model.analysis, each) for each in (model.evaluation, pick))
            rest.append(f"This list is by {own}, but {other} is recommended.")
            links["Use the recommended one"] = partial(self._session.results.select, pick.key)
        if prediction is None:
            rest.append("Their outcomes are known, so this shows how well a list would do.")
        full = "\n\n".join([lead, *rest, *(each.message for each in findings[:_MOST_FINDINGS])])
        if ranked.ranked_list.wording.cut_offs:  # A log's counts and totals are bound to grow.
            findings = [each for each in findings if not _is_of_growth(each)]
        text = " ".join([*rest, *(each.seen for each in findings)])
        is_grave = prediction and any(e.severity == Severity.WARNING for e in prediction.findings)
        look = "caution" if is_grave else "good"
        self.sentence.say(lead, text, look, links, figures, full if findings else "")

    def _say_changes(self) -> None:
        prediction, say = self._predictor.prediction, self.sentence.say
        if prediction is None:
            text = "They are compared with the training data, column by column."
            say("Choose some new rows.", text, links={"Choose a file…": self.choices.ask_rows})
        elif prediction.changes:
            answer, more = prediction.changes.sentences
            say(answer, more, "caution" if prediction.changes.finding else "good")
        elif prediction.predictions.outside.all():
            say("Every row is outside the model's filter, so none is compared.")
        else:
            say("Changes cannot be shown.", NO_RECORD)


def _is_of_growth(finding: Finding) -> bool:
    return isinstance(finding, OutOfRange) and moves_with_time(finding.name)


def _weight(finding: Finding) -> tuple[bool, int, bool]:
    is_fall = isinstance(finding, WorseThanValidated)
    return not is_fall, -finding.severity, not isinstance(finding, Drift)
