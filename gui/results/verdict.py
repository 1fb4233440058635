"""The sentences above the table, or why there are none just now."""

from collections.abc import Callable

from engine.data.checks.finding import Remedy
from engine.validation.edits import remedied
from gui.session.running import Runner
from gui.session.state import Session
from gui.widgets import parts


class VerdictView(parts.Notice):
    def __init__(self, session: Session, runner: Runner, adjust: Callable[[], object]) -> None:
        super().__init__("Verdict")
        self._session, self._runner, self._adjust = session, runner, adjust
        session.changed.connect(self.refresh)

    def _mend(self, remedy: Remedy) -> None:
        self._session.edit(remedied(self._session.plan, remedy))
        self._runner.run()

    def refresh(self) -> None:
        session, said = self._session, self._session.results.verdict
        if session.results.analysis is None:
            return
        links: dict[str, Callable[[], object]] = {}
        if (fuller := session.fuller_work) and not self._runner.is_busy:
            links["Bring back the earlier results"] = lambda: session.bring_back(fuller)
        if not session.results.analysis.run.plan.fits_like(session.plan) and (
            said or session.is_stale
        ):
            text = " The set-up has changed since they were made."
            links = {"Run again": self._runner.run} | links
            self.say(text, "caution", links, "These results are out of date.")
        elif said is None:
            text = " Each classifier appears as it finishes, the quick ones first."
            self.say(text, lead="Running.")
        else:
            if remedy := said.remedy:
                links[remedy.label] = lambda: self._mend(remedy)
            if said.suggests_threshold:
                links["Adjust the threshold"] = self._adjust
            look = "caution" if said.is_doubtful or fuller else "good"
            self.say(said.after_headline, look, links, said.headline)
