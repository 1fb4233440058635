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
        session, results = self._session, self._session.results
        if results.analysis is None:
            return
        said = results.verdict
        if not results.analysis.run.plan.fits_like(session.plan) and (said or session.is_stale):
            links: dict[str, Callable[[], object]] = {"Run again": self._runner.run}
            text = " The set-up has changed since they were made."
            self.say(text, "caution", links, "These results are out of date.")
        elif said is None:
            self.say(
                " Each classifier appears as it finishes, the quick ones first.", lead="Running."
            )
        else:
            links = {"Adjust the threshold": self._adjust} if said.suggests_threshold else {}
            if remedy := said.remedy:
                links[remedy.label] = lambda: self._mend(remedy)
            look = "caution" if said.is_doubtful else "good"
            self.say(said.text.removeprefix(said.headline), look, links, said.headline)
