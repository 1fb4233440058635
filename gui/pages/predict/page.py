"""Chooses a model and new rows, and says what it makes of them."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu

from engine import door
from engine.common import words
from engine.common.files import MODEL_SUFFIX
from engine.data.checks.finding import Severity
from engine.data.steps.kinds import Join
from gui.pages.predict.listing import ListTab
from gui.pages.predict.tested import TestedTab
from gui.results.verdict import ResultsNotice
from gui.session.predicting import Answer, File, Predictor, Request, Selected
from gui.session.running import Runner
from gui.session.state import Session
from gui.widgets import parts, preferences
from gui.widgets.asking import DATA_FILES, ask_open, file_filter, tell
from gui.widgets.tabs import Page

_MOST_FINDINGS = 2


class PredictPage(Page):
    def __init__(self, session: Session, runner: Runner, predictor: Predictor) -> None:
        super().__init__("Views of the predictions", "sharing")
        self._session = session
        self._predictor = predictor
        self.staleness = ResultsNotice("Out of date", session, runner)
        self.sentence = parts.Notice("Outcome")
        self.model = parts.Picker(
            "Model", "The selected classifier, or a saved model.", self._choose_model, 22
        )
        self._rows_menu = QMenu(self)
        self._rows_menu.aboutToShow.connect(self._list_rows)
        self.rows = parts.menu_button("", self._rows_menu, "The rows to predict.")
        self._ask_model = parts.button("Open a saved model…", self.ask_model, look="primary")
        self._ask_rows = parts.button("Choose a file to predict…", self.ask_rows, look="primary")
        self._own_rows = parts.button("", self._use_own_rows, look="link")
        start = parts.column(self._ask_model, self._ask_rows, self._own_rows)
        self.list = ListTab(session, predictor, start)
        self.tabs.add("list", "List", lambda: self.list)
        self.tabs.add("tested", "How well it did", partial(TestedTab, session, predictor))
        self.tabs.set_corner(self.rows, self.model)
        self.tabs.view("list")
        self.setLayout(parts.column(self.staleness, self.sentence, self.tabs, spacing=5))
        predictor.changed.connect(self._show)
        session.tasks.changed.connect(self._follow_tasks)
        self._was_busy = False

    def refresh(self) -> None:
        self._predictor.update()
        self._show()

    def _follow_tasks(self) -> None:
        if self._was_busy != self._predictor.is_busy:
            self._show()

    def _show(self) -> None:
        predictor, request = self._predictor, self._predictor.request
        self._was_busy = predictor.is_busy
        answer = predictor.answer if predictor.is_answered else None
        self.staleness.setVisible(predictor.saved is None and self.staleness.warn_if_stale())
        self._offer_choices(request)
        self.tabs.offer("tested", bool(answer and answer.applied and answer.applied.tested))
        self._say(request, answer)
        self.tabs.current.refresh()

    def _offer_choices(self, request: Request) -> None:
        options: dict[str | Path | None, str] = dict(self._session.results.names().items())
        last = Path(preferences.recall("model") or "")
        for path in (last, *([request.model.path] if isinstance(request.model, File) else [])):
            if path.is_file():
                options[path] = f"Saved: {path.stem}"
        options[None] = "Open a saved model…"
        current: str | Path = ""
        if request.model:
            model = request.model
            current = model.path if isinstance(model, File) else model.result.key
        self.model.setPlaceholderText("Choose a model")
        self.model.offer(options, current)
        name = "Rows to predict"
        if request.rows is not None:
            name = request.rows.path.name if isinstance(request.rows, File) else "Unlabelled rows"
        self.rows.setText(parts.literal(words.clipped(name, 28)))
        self._ask_model.setVisible(request.model is None)
        self._ask_rows.setVisible(request.model is not None)
        self._own_rows.setText(f"Or predict {self._own_rows_name()}")
        self._own_rows.setVisible(bool(request.model and self._own_rows_name()))

    def _say(self, request: Request, answer: Answer | None) -> None:
        say = self.sentence.say
        if self._predictor.is_busy:
            is_fitted = self._predictor.answer.request.model == request.model
            fits = isinstance(request.model, Selected) and not (
                is_fitted and self._predictor.answer.model
            )
            say("Fitting on all rows, and then predicting…" if fits else "Predicting…")
        elif answer is None:
            say("Stopped.", "caution", {"Try again": self._predictor.try_again})
        elif answer.error:
            say(answer.error, "caution")
        elif request.model is None:
            say(
                " Run to compare classifiers, or open one that was saved.",
                lead="A model is needed.",
            )
        elif answer.unjoined:
            join = answer.unjoined[0]
            text = f"The model looks columns up in a table like {words.quoted(join.table.name)}."
            say(text, "caution", {"Choose that table…": partial(self._ask_table, join)})
        elif answer.missing:
            names = words.named(words.clipped(name, 50) for name in answer.missing)
            say(f"The model needs {names}, which these rows lack. Say where to find it.", "caution")
        elif answer.applied:
            self._say_outcome(answer.applied)
        else:
            say(" Each gets a class, and its probability.", lead="Choose the rows to predict.")

    def _say_outcome(self, applied: door.Applied) -> None:
        findings = sorted(applied.findings, key=lambda each: -each.severity)
        text = " ".join(words.clipped(each.seen, 200) for each in findings[:_MOST_FINDINGS])
        links = {}
        if findings:
            more = len(findings) - _MOST_FINDINGS
            details = "\n\n".join(words.clipped(each.message, 500) for each in findings[:20])
            links[f"{more} more" if more > 0 else "Details"] = lambda: tell(self, details)
        is_grave = any(each.severity == Severity.WARNING for each in findings)
        lead = words.clipped(applied.predictions.summary(), 300)
        self.sentence.say(f" {text}", "caution" if is_grave else "good", dict(links), lead)

    def _choose_model(self, choice: str | Path | None) -> None:
        if choice is None:
            self.ask_model()
        elif isinstance(choice, Path):
            self._predictor.use_model(choice)
        else:
            self._session.results.select(choice)
            self._predictor.use_model(None)

    def ask_model(self) -> None:
        if path := ask_open(self, "Open a model", file_filter("Foldwise models", [MODEL_SUFFIX])):
            self._predictor.use_model(path)
        self._show()

    def ask_rows(self) -> None:
        if path := ask_open(self, "Choose the rows to predict", DATA_FILES):
            self._predictor.use_rows(path)

    def _ask_table(self, join: Join) -> None:
        if path := ask_open(self, f"Choose a table like {join.table.name}", DATA_FILES):
            self._predictor.use_table(join, path)

    def _own_rows_name(self) -> str:
        review = self._session.review
        count = len(review.problem.unlabelled) if review else 0
        return f"the {words.counted(count, 'unlabelled row')} here" if count else ""

    def _use_own_rows(self) -> None:
        if review := self._session.review:
            self._predictor.use_rows(review.problem)

    def _list_rows(self) -> None:
        self._rows_menu.clear()
        self._rows_menu.addAction("A file…", self.ask_rows)
        if name := self._own_rows_name():
            self._rows_menu.addAction(name.capitalize(), self._use_own_rows)
        model = self._predictor.answer.model
        for join in model.joins if model else ():
            name = parts.literal(f"Another table for {words.quoted(join.table.name)}…")
            self._rows_menu.addAction(name, partial(self._ask_table, join))
