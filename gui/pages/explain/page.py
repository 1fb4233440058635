"""The Explain page: a sentence on the drivers, and a tab for each way of looking closer."""

from functools import partial

from PySide6.QtCore import Signal

from engine.common import words
from engine.common.wording import KeyFigure
from engine.evaluation.decision import conclusion
from engine.evaluation.studies import RankedDriver, rank_drivers, under_verdict
from engine.inspection.explainer import Explainer
from engine.reporting.results.brief import driver_figures, spoken_name
from engine.reporting.results.drivers import drivers_sentence
from engine.reporting.results.rows import find_row, first_test
from engine.reporting.selection import ResultSelection
from gui.pages.compare.chart_tab import ChartTab, add_chart_tabs, show_cell
from gui.pages.compare.verdict import ResultsBand
from gui.pages.explain.case import CaseTab
from gui.pages.explain.context import ExplainContext
from gui.pages.explain.drivers import DriversTab
from gui.pages.explain.model import ModelTab
from gui.session.explaining import ExplanationController
from gui.session.ranking import ListedCase
from gui.session.running import Runner
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.band import Links
from gui.widgets.tabs import Page
from gui.worker import Task

_SENTENCE = "explain-sentence"
_Account = tuple[str, str, tuple[KeyFigure, ...]]  # A headline, a line under it, and figures.
_OF_THE_MODEL = ("importance", "model", "case")


class ExplainPage(Page):
    wanted = Signal()  # A run that it asked for has ended.

    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__("Explanations", "drivers")
        self._session = session
        self._asked: object = None
        self._looked_at: str | None = None
        self._sentence: _Account | None = None
        self.explaining = ExplanationController(session, runner)
        self._context = context = ExplainContext(session, runner, self.explaining)
        self.sentence = ResultsBand("Explanation", session.results, runner)
        self.classifier = parts.Picker(
            "Classifier",
            "The one to look at. The list and the report keep theirs.",
            self._select,
            20,
        )
        self.one_class = parts.Picker(
            "Class", "The class whose chance is explained.", self._pick_class, 8
        )
        self.tabs.add("importance", "Drivers", partial(DriversTab, context))
        self.tabs.add(
            "model", "The model", partial(ModelTab, context, self.look_at, self._run_and_return)
        )
        self.tabs.add("case", "One case", partial(CaseTab, context))
        self.tabs.add("rows", "Mistakes", self._mistakes)
        add_chart_tabs(self.tabs, session.results, runner, "subgroups", "fit")
        self.tabs.set_corner(self.one_class, self.classifier)
        self.arrange(self.sentence)
        self.explaining.changed.connect(self._refresh_if_shown)
        self.tabs.currentChanged.connect(lambda _: self._refresh_if_shown())
        session.opened.connect(self._forget)

    @property
    def case(self) -> CaseTab:
        tab = self.tabs.view("case")
        assert isinstance(tab, CaseTab)
        return tab

    def _forget(self) -> None:
        self._context.one_class = self._looked_at = self._session.results.looked_at = None
        self.case.open_row(None)

    def _mistakes(self) -> ChartTab:
        tab = ChartTab(self._session.results, self._context.runner, "rows")

        def open_row(row: int) -> None:
            rows, selection = tab.table.rows, self._context.selection
            if selection and len(rows.table) and selection.is_fitted:
                number = rows.table.fields[0].text(rows.source_row(max(row, 0)))
                self._show_row(selection, find_row(selection.analysis.run, number))

        tab.table.activated.connect(lambda index: open_row(index.row()))
        why = parts.button(
            "Explain this row",
            lambda: open_row(tab.table.currentIndex().row()),
            "Open the selected row under One case. So does a double click.",
        )
        tab.add_button(why, lambda selection: selection.is_fitted)
        return tab

    def _show_row(self, selection: ResultSelection, row: int | None) -> None:
        """Explain a row. Of many classes, the one wrongly predicted is explained."""
        if row is not None and (test := first_test(selection.analysis.run, row)) is not None:
            self._context.one_class = int(selection.chosen.predicted[test])
        self.case.open_row(row)
        self.tabs.turn_to("case")

    def open_case(self, case: ListedCase | int) -> None:
        self.look_at(None)
        if isinstance(case, ListedCase):
            self.case.open_row(None, case)
        else:
            self.case.open_row(case)
        self.tabs.offer("case", True)
        self.tabs.turn_to("case")

    def show_cell(self, cell: tuple[int, int]) -> None:
        show_cell(self.tabs, cell)

    def _select(self, key: str) -> None:
        if self.case.visitor and self.case.visitor.saved:
            self.case.open_row(None)
        self.look_at(key)

    def look_at(self, key: str | None) -> None:
        """Show a classifier here alone. None goes back to the one in use."""
        in_use = self._session.results.in_use
        self._looked_at = None if in_use and key == in_use.chosen.key else key
        self._refresh_if_shown()

    def _use(self, key: str) -> None:
        self._looked_at = None
        self._session.results.select(key)

    def _pick_class(self, code: int) -> None:
        self._context.one_class = code
        self.refresh()

    def _run_and_return(self) -> None:
        runner = self._context.runner
        runner.run()
        self._session.tasks.when(lambda: not runner.is_busy, self.wanted.emit)

    def _refresh_if_shown(self) -> None:
        if self.isVisible():
            self.refresh()

    def refresh(self) -> None:
        self._session.results.looked_at = self._looked_at
        selection = self._context.selection
        visitor = self.case.visitor if self.tabs.key == "case" else None
        is_fitted = selection is not None and selection.analysis.run.scheme.key != "all"
        self.tabs.offer("case", is_fitted or self.case.visitor is not None)
        for key in ("importance", "model", "fit"):  # Existing scores alone are not fitted.
            self.tabs.offer(key, is_fitted)
        for key in ("rows", "subgroups"):
            self.tabs.offer(key, selection is not None)
        self._offer_choices(None if visitor and visitor.saved else selection)
        if visitor and visitor.saved:
            self.sentence.say(f"{visitor.name}.", f"{visitor.saved.card.summary}.")
        elif selection:
            self.explaining.update()
            self._write_sentence(selection)
        self.tabs.current.refresh()

    def _offer_choices(self, selection: ResultSelection | None) -> None:
        self.classifier.setVisible(selection is not None)
        has_many = selection is not None and selection.analysis.positive is None
        self.one_class.setVisible(has_many and self.tabs.key in _OF_THE_MODEL)
        if selection:
            self.classifier.offer(self._session.results.names(), selection.chosen.key)
            classes, wording = (
                selection.analysis.run.problem.classes,
                selection.analysis.run.wording,
            )
            self.one_class.offer(
                {code: wording.label(name) for code, name in enumerate(classes)}, selection.code
            )

    def _write_sentence(self, selection: ResultSelection) -> None:
        explainer, study = self._context.explainer, selection.study("importance")
        ranked = rank_drivers(study, together=True) if study else self.explaining.own_ranking
        ranked = under_verdict(ranked, selection.analysis)
        asked = (
            explainer,
            study,
            selection.code,
            selection.analysis.run.plan,
            conclusion(selection.analysis),
        )
        if asked != self._asked:
            self._asked = asked
            self._sentence = None
            self._session.tasks.drop(_SENTENCE)
            if explainer and ranked:
                task = Task(lambda _: _account(selection, explainer, ranked), self._take_sentence)
                self._session.tasks.start(_SENTENCE, task)
        if not self.sentence.warn_if_stale():
            answer, more, figures = self._sentence or (*_meanwhile(selection), ())
            links: Links = {}
            in_use = self._session.results.in_use
            if in_use and in_use.chosen is not selection.chosen:
                name = spoken_name(selection.analysis, in_use.chosen)
                more = f"The list and the report still use {name}. {more}"
                links["Use this classifier instead"] = partial(self._use, selection.chosen.key)
            self.sentence.say(answer, more, links=links, figures=figures)

    def _take_sentence(self, sentence: _Account) -> None:
        self._sentence = sentence
        self.explaining.changed.emit()


def _account(
    selection: ResultSelection, explainer: Explainer, ranked: list[RankedDriver]
) -> _Account:
    code, wording, title = selection.code, selection.analysis.run.wording, selection.title
    answer, more = drivers_sentence(explainer, ranked, code, wording, title)
    return answer, more, driver_figures(explainer, ranked, code, title)


def _meanwhile(selection: ResultSelection) -> tuple[str, str]:
    """Return what can be said while there are no drivers."""
    confusion = selection.chosen.confusion
    share, rows = 1 - confusion.trace() / confusion.sum(), selection.analysis.run.wording.rows
    wrong = f"gets {words.percent(share)} of the {rows} wrong."
    if selection.chosen.is_baseline:
        return "The baseline goes by no column.", f"It {wrong}"
    if not selection.is_fitted:
        return f"{selection.name} is taken as it is.", f"It {wrong}"
    return (
        f"{selection.name} {wrong}",
        "Drivers shows what it goes by, and Mistakes where it fails.",
    )
