"""The band above some results: the verdict, or why they cannot be relied on just now."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal

from engine.common import words
from engine.data.checks.finding import Remedy
from engine.evaluation.evaluation import Evaluation
from engine.reporting.results.brief import key_figures, verdict_brief
from engine.reporting.results.verdict import Verdict
from engine.validation.edits import apply_remedy, with_score_comparison
from gui.dialogs.findings import ChecksDialog
from gui.session.results import Results
from gui.session.running import Runner
from gui.widgets.band import Band, Links

OUT_OF_DATE = "These results are out of date."
_ON_TO_EXPLAIN = "What does it go by?"


class ResultsBand(Band):
    def __init__(self, name: str, results: Results, runner: Runner) -> None:
        super().__init__(name)
        self._results = results
        self._runner = runner

    def _way_back(self) -> Links:
        """Offer the results that an unfinished run replaced."""
        earlier = self._runner.earlier
        fuller = earlier.fuller_project
        if fuller is None or self._runner.is_busy:
            return {}
        return {"Bring back the earlier results": lambda: earlier.bring_back(fuller)}

    def warn_if_stale(self, keeps_words: bool = False) -> bool:
        """With `keeps_words`, what was just said follows the warning."""
        if self._results.is_stale:
            links: Links = {"Run again": self._runner.run, **self._way_back()}
            text = self._results.why_stale
            if keeps_words:
                text, links = f"{text} {self.lead} {self.message}", links | self.links
            self.say(OUT_OF_DATE, text, "caution", links, urges=True)
        return self._results.is_stale


class VerdictView(ResultsBand):
    page_wanted = Signal(object)

    def __init__(self, results: Results, runner: Runner, adjust: Callable[[], object]) -> None:
        super().__init__("Verdict", results, runner)
        self._adjust = adjust

    def refresh(self) -> None:
        results = self._results
        analysis, verdict = results.analysis, results.verdict
        if analysis is None or self.warn_if_stale():
            return
        # The verdict of the run before stays until this one has been analysed.
        if verdict is None or not analysis.run.plan.fits_like(results.plan):
            self.say("Running…", "The classifiers appear as they finish.")
            return
        headline, detail = results.brief
        links, questions = self._links(verdict), results.session.standings["question"]
        is_doubtful = verdict.is_doubtful or bool(self._way_back())
        shown = self._in_use() or analysis.leader
        if shown is not analysis.leader:
            headline, detail = verdict_brief(analysis, verdict, shown)
            links["Use the recommended one"] = partial(results.select, analysis.leader.key)
            links.pop(_ON_TO_EXPLAIN, None)
        if self._runner.is_firming_up:
            detail, links = f"So far: repeats are now firming the figures up. {detail}", {}
        elif questions:
            what = "a question" if len(questions) == 1 else f"{len(questions)} questions"
            detail = f"This is provisional until you answer {what} under Checks. {detail}"
            links = {"Answer now": lambda: ChecksDialog(self, results.session).open(), **links}
        figures = key_figures(analysis, shown) if analysis.recommended else ()
        full = "\n\n".join(filter(None, [verdict.headline + verdict.rest, verdict.caveat]))
        look = "caution" if is_doubtful or questions else "good"
        urges = bool(links) and (shown is analysis.leader or bool(questions))
        self.say(headline, detail, look, links, figures, full, urges=urges)

    def _in_use(self) -> Evaluation | None:
        """Return the result in use, unless nothing is recommended or it is the baseline."""
        in_use = self._results.in_use
        if in_use is None or not in_use.analysis.recommended or in_use.chosen.is_baseline:
            return None
        return in_use.chosen

    def _links(self, verdict: Verdict) -> Links:
        """Offer what is to be done about the verdict or, where nothing is, the way on."""
        links = self._way_back()
        if remedy := verdict.remedy:
            links[remedy.label] = partial(self._mend, remedy)
        if column := self._unchallenged_score():
            question = f"Does a model improve on {words.quoted(words.clipped(column, 20))}?"
            links[question] = partial(self._challenge, column)
        if verdict.suggests_threshold and not verdict.beats_baseline:
            links["Adjust the threshold"] = self._adjust
        if verdict.beats_baseline and not (links or self._results.session.standings["question"]):
            links["Make a list"] = partial(self.page_wanted.emit, "predict")
            links[_ON_TO_EXPLAIN] = partial(self.page_wanted.emit, "explain")
        return links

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
