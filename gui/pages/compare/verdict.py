"""The sentences above the results, or why they cannot be relied on just now."""

from collections.abc import Callable

from engine.common import words
from engine.data.checks.finding import Remedy
from engine.validation.column_sets import improving_on
from engine.validation.edits import remedied
from gui.session.running import Runner
from gui.session.state import Session
from gui.widgets import parts

Links = dict[str, Callable[[], object]]


class ResultsNotice(parts.Notice):
    def __init__(self, name: str, session: Session, runner: Runner) -> None:
        super().__init__(name)
        self._session = session
        self._runner = runner

    def _way_back(self) -> Links:
        session = self._session
        if (fuller := session.fuller_work) and not self._runner.is_busy:
            return {"Bring back the earlier results": lambda: session.bring_back(fuller)}
        return {}

    def warn_if_stale(self) -> bool:
        if self._session.is_stale:
            links: Links = {"Run again": self._runner.run, **self._way_back()}
            text = " The set-up has changed since they were made."
            self.say(text, "caution", links, "These results are out of date.")
        return self._session.is_stale


class VerdictView(ResultsNotice):
    def __init__(self, session: Session, runner: Runner, adjust: Callable[[], object]) -> None:
        super().__init__("Verdict", session, runner)
        self._adjust = adjust

    def refresh(self) -> None:
        results = self._session.results
        if results.analysis is None or self.warn_if_stale():
            return
        said = results.verdict
        # The verdict of the run before stays until this one has been analysed.
        if said is None or not results.analysis.run.plan.fits_like(self._session.plan):
            text = " Each classifier appears as it finishes, the quick ones first."
            self.say(text, lead="Running.")
            return
        links = self._way_back()
        look = "caution" if said.is_doubtful or links else "good"
        if remedy := said.remedy:
            links[remedy.label] = lambda: self._mend(remedy)
        if said.suggests_threshold:
            links["Adjust the threshold"] = self._adjust
        if column := self._unchallenged_score():
            question = f"Does a model improve on {words.quoted(words.clipped(column, 30))}?"
            links[question] = lambda: self._challenge(column)
        self.say(said.after_headline, look, links, said.headline)

    def _unchallenged_score(self) -> str:
        """The selected existing score or else the best, unless that is the question already."""
        focus = self._session.results.focus
        if focus is None:
            return ""
        asked = focus.analysis.run.plan.primary if focus.analysis.primary else None
        for each in (focus.chosen, *focus.analysis.ranked):
            if each.result.score:
                return "" if each.key in (asked or ()) else each.result.score.column
        return ""

    def _challenge(self, column: str) -> None:
        self._session.edit(improving_on(self._session.plan, column))
        self._runner.run()
        self._session.noticed.emit(
            f"Classifiers now learn from {words.quoted(column)} as well as the other columns."
        )

    def _mend(self, remedy: Remedy) -> None:
        self._session.edit(remedied(self._session.plan, remedy))
        self._runner.run()
