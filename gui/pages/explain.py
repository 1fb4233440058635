"""The Explain page: what does it go by?"""

from engine.analysis.explanation import explanation
from gui.results.exhibit_tab import add_exhibit_tabs, show_cell
from gui.results.verdict import ResultsNotice
from gui.session.running import Runner
from gui.session.state import Session
from gui.widgets import parts
from gui.widgets.tabs import Page


class ExplainPage(Page):
    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__("Explanations", "improving")
        self._session = session
        self.sentence = ResultsNotice("Explanation", session, runner)
        self.classifier = parts.Picker(
            "Classifier", "The one that is selected on every page.", session.results.select, 22
        )
        add_exhibit_tabs(self.tabs, session, runner, "importance", "rows", "subgroups", "fit")
        self.tabs.set_corner(self.classifier)
        self.setLayout(parts.column(self.sentence, self.tabs, spacing=5))

    def refresh(self) -> None:
        results = self._session.results
        focus = results.focus
        if focus is None:
            return
        self.classifier.offer(results.names(), focus.chosen.key)
        if not self.sentence.warn_if_stale():
            answer, more = explanation(focus.analysis, focus.chosen, focus.study("importance"))
            self.sentence.say(f" {more}", lead=answer)
        for key in ("importance", "fit"):  # Existing scores alone are not fitted.
            self.tabs.offer(key, focus.analysis.run.scheme.key != "all")
        self.tabs.current.refresh()

    def show_cell(self, cell: tuple[int, int]) -> None:
        show_cell(self.tabs, cell)
