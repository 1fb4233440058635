"""The verdict: two to four plain sentences on what the run shows."""

import math
from dataclasses import dataclass

from engine.analysis.analysis import Analysis
from engine.analysis.caveats import caveat
from engine.analysis.evaluation import FEWEST_TEST_ROWS, Evaluation
from engine.classifiers.catalogue import BASELINE
from engine.common import words
from engine.metrics.catalogue import ACCURACY, AUC
from engine.metrics.inference import newcombe


@dataclass(frozen=True)
class Verdict:
    headline: str  # The opening words of the first sentence.
    rest: str
    caveat: str = ""
    best: str | None = None
    recommended: str | None = None
    beats_baseline: bool = False
    tied: tuple[str, ...] = ()
    expected: float = math.nan
    is_doubtful: bool = True

    @property
    def text(self) -> str:
        return f"{self.headline}{self.rest} {self.caveat}".strip()


def verdict(analysis: Analysis) -> Verdict:
    if not analysis.ranked:
        score = words.percent(analysis.baseline.value(ACCURACY))
        return Verdict(
            "No classifier has a result",
            ", so there is nothing to compare. "
            f"The baseline, {_always(analysis)}, is right for {score} of rows.",
        )
    best, pick = analysis.ranked[0], analysis.recommended
    tied = tuple(each.key for each in analysis.tied)
    warning, grave = caveat(analysis)
    if pick is None:
        untested = all(math.isnan(each.p_adjusted) for each in analysis.against_baseline)
        headline, rest = _untested(analysis) if untested else _nothing_wins(analysis)
        advice = None if untested else BASELINE
        return Verdict(headline, rest, warning, best.key, advice, False, tied, analysis.expected)
    headline, rest = _choice(analysis, pick, grave)
    rest = " ".join(filter(None, [rest, _rivals(analysis, pick), _expectation(analysis, pick)]))
    return Verdict(
        headline, rest, warning, best.key, pick.key, True, tied, analysis.expected, grave
    )


def _always(analysis: Analysis) -> str:
    problem = analysis.run.problem
    return f"always answering {words.quoted(problem.classes[problem.counts.argmax()])}"


def _name(analysis: Analysis, each: Evaluation, opening: bool = False) -> str:
    name = analysis.name(each)
    if each.result.source == "score":
        return words.quoted(name)
    return name if opening else words.mid_sentence(name)


def _score(analysis: Analysis, value: float) -> str:
    return f"{words.mid_sentence(analysis.metric.name)} {analysis.metric.show(value)}"


def _choice(analysis: Analysis, pick: Evaluation, grave: bool) -> tuple[str, str]:
    metric, baseline = analysis.metric, analysis.baseline
    right, null = (words.percent(each.value(ACCURACY)) for each in (pick, baseline))
    lead = "" if metric is ACCURACY else f"{_score(analysis, pick.value(metric))} and "
    runtime = words.runtime(pick.result.seconds).replace(" ", "\N{NO-BREAK SPACE}")
    took = "" if math.isnan(pick.result.seconds) else f", in {runtime}"
    facts = f"{lead}{right} of rows right (against {null} for {_always(analysis)}){took}."
    if len(analysis.ranked) == 1:
        return f"{_name(analysis, pick, True)} beats the baseline", f", with {facts}"
    praise = "looks good, but with a doubt" if grave else "is a sound choice"
    return f"{_name(analysis, pick, True)} {praise}", f": it beats the baseline, with {facts}"


def _rivals(analysis: Analysis, pick: Evaluation) -> str:
    best, metric = analysis.ranked[0], analysis.metric
    if len(analysis.ranked) == 1:
        return ""
    others = [_name(analysis, each) for each in analysis.tied if each is not pick]
    if pick is best:
        if not others:
            return "It has the best score, clearly ahead of the others."
        return (
            f"It has the best score, though {words.listed(others, 3)} cannot be told apart from it."
        )
    top = f"{_name(analysis, best, True)} has the best score ({metric.show(best.value(metric))})"
    if pick not in analysis.tied:
        return f"{top}, but varies too much between folds to be relied on."
    level = words.listed([_name(analysis, pick), *others], 3)
    return (
        f"{top}, but {level} cannot be told apart from it, so take the "
        f"{'simplest' if others else 'simpler'}."
    )


def _expectation(analysis: Analysis, pick: Evaluation) -> str:
    best, metric = analysis.ranked[0], analysis.metric
    if len(analysis.ranked) > 1:
        # The simpler pick may have scored a little under what the winner can expect.
        expected = min(analysis.expected, pick.value(metric), key=lambda each: metric.sign * each)
        return (
            f"Allowing for picking the best of {len(analysis.ranked)}, expect about "
            f"{_score(analysis, expected)} on new cases."
        )
    if interval := best.interval(metric):
        low, high = map(metric.show, interval)
        unseen = "If it did not learn from these rows" if best.result.source == "model" else ""
        return (
            f"{unseen or 'On new cases'}, expect {words.mid_sentence(metric.name)} between {low} "
            f"and {high}{' on others like them' * bool(unseen)}."
        )
    return f"On new cases, expect about {_score(analysis, best.value(metric))}."


def _top(analysis: Analysis) -> str:
    best = analysis.ranked[0]
    return f"{_name(analysis, best)} ({_score(analysis, best.value(analysis.metric))})"


def _untested(analysis: Analysis) -> tuple[str, str]:
    fewest = words.counted(int(analysis.baseline.scored.tested.min()), "row")
    need = f"one hold-out needs {FEWEST_TEST_ROWS} of each class, so use k-fold"
    if len(analysis.run.folds) > 1:
        need = "too few folds hold it, so collect more"
    return (
        "There are too few rows to tell",
        f" whether anything beats the baseline. The best score is that of {_top(analysis)}, but "
        f"the smallest class has {fewest} tested; {need}.",
    )


def _pooled_auc_shows_signal(each: Evaluation) -> bool:
    """Pooling reads low, so what clears chance in spite of it is worth a second look."""
    fewest, rows = int(each.scored.tested.min()), int(each.scored.tested.sum())
    return fewest > 0 and newcombe(each.value(AUC), fewest, rows - fewest)[0] > 0.55


def _nothing_wins(analysis: Analysis) -> tuple[str, str]:
    metric, best = analysis.metric, analysis.ranked[0]
    if analysis.has_signal:
        return (
            f"Nothing beats the baseline on {words.mid_sentence(metric.name)}",
            f", where the best is {_top(analysis)}. The AUC does show signal, so rank by AUC and "
            "adjust the threshold.",
        )
    if analysis.is_pooled and any(map(_pooled_auc_shows_signal, analysis.ranked)):
        return (
            "Nothing beats the baseline on accuracy",
            f", where the best is {_top(analysis)}. The AUC does point to some signal.",
        )
    reach = best.interval(AUC)
    if best.result.source == "score" and reach and reach[1] < 0.5:
        return (
            f"{_name(analysis, best)} does not beat the baseline",
            f" as it stands (AUC {words.decimal(best.value(AUC))}). It runs the other way: lower "
            "values go with the positive class, so set “lower means positive” for it.",
        )
    luck = ""
    if len(analysis.ranked) > 1:
        luck = f"; allowing for picking the best, expect about {metric.show(analysis.expected)}"
    return (
        "The data shows no usable signal",
        f": nothing beats the baseline of {_always(analysis)}. The best score, that of "
        f"{_top(analysis)}, could well be luck{luck}.",
    )
