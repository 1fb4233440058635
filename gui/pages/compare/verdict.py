"""The sentences above the results, or why they cannot be relied on just now."""

from collections.abc import Callable

from engine.common import words
from engine.data.checks.finding import Remedy
from engine.validation.edits import apply_remedy, with_score_comparison
from gui.session.results import ProjectResults, Results
from gui.session.running import Runner
from gui.widgets import parts

Links = dict[str, Callable[[], object]]


class ResultsNotice(parts.Notice):
    def __init__(self, name: str, results: Results, runner: Runner) -> None:
        super().__init__(name)
        self._results = results
        self._runner = runner

    def _way_back(self) -> Links:
        """Offer the results that an unfinished run of the session's own project replaced."""
        earlier = self._runner.earlier
        fuller = earlier.fuller_project
        if fuller is None or self._runner.is_busy or not isinstance(self._results, ProjectResults):
            return {}
        return {"Bring back the earlier results": lambda: earlier.bring_back(fuller)}

    def warn_if_stale(self) -> bool:
        if self._results.is_stale:
            links: Links = {"Run again": self._runner.run, **self._way_back()}
            text = f" {self._results.why_stale}"
            self.say(text, "caution", links, "These results are out of date.")
        return self._results.is_stale


class VerdictView(ResultsNotice):
    def __init__(self, results: Results, runner: Runner, adjust: Callable[[], object]) -> None:
        super().__init__("Verdict", results, runner)
        self._adjust = adjust

    def refresh(self) -> None:
        results = self._results
        if results.analysis is None or self.warn_if_stale():
            return
        verdict = results.verdict
        # The verdict of the run before stays until this one has been analysed.
        if verdict is None or not results.analysis.run.plan.fits_like(self._results.plan):
            text = " Each classifier appears as it finishes, the quick ones first."
            self.say(text, lead="Running.")
            return
        if self._runner.is_firming_up and isinstance(results, ProjectResults):
            text = f"{verdict.after_headline} Repeats are now firming these figures up."
            look = "caution" if verdict.is_doubtful else "good"
            self.say(text, look, lead=f"So far: {verdict.headline}")
            return
        links = self._way_back()
        look = "caution" if verdict.is_doubtful or links else "good"
        remedy = verdict.remedy
        if remedy and isinstance(results, ProjectResults):
            links[remedy.label] = lambda: self._mend(remedy)
        if verdict.suggests_threshold:
            links["Adjust the threshold"] = self._adjust
        if column := self._unchallenged_score():
            question = f"Does a model improve on {words.quoted(words.clipped(column, 30))}?"
            links[question] = lambda: self._challenge(column)
        self.say(verdict.after_headline, look, links, verdict.headline)

    def _unchallenged_score(self) -> str:
        """Return the selected existing score or else the best, unless it is in question already."""
        selection = self._results.selection
        if selection is None:
            return ""
        asked = selection.analysis.run.plan.primary if selection.analysis.primary else None
        for each in (selection.chosen, *selection.analysis.ranked):
            if each.result.score:
                return "" if each.key in (asked or ()) else each.result.score.column
        return ""

    def _challenge(self, column: str) -> None:
        self._results.edit(with_score_comparison(self._results.plan, column))
        self._runner.run()
        self._results.session.noticed.emit(
            f"Classifiers now learn from {words.quoted(column)} as well as the other columns."
        )

    def _mend(self, remedy: Remedy) -> None:
        self._results.edit(apply_remedy(self._results.plan, remedy))
        self._runner.run()
