"""How a verdict names a result, its score and the baseline."""

import math
from dataclasses import dataclass

from engine.classifiers.catalogue import BASELINE
from engine.common import words
from engine.data.checks.changes import WorseThanValidated
from engine.data.checks.finding import Remedy
from engine.evaluation.analysis import Analysis
from engine.evaluation.comparison import fair_value
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.findings import reversed_scores
from engine.evaluation.intervals import FEWEST_TEST_ROWS
from engine.reporting.results.added_value import answer
from engine.reporting.results.caveats import caveat, flattery
from engine.reporting.results.costs import cost_words, saving_of
from engine.stats.intervals import newcombe
from engine.stats.metrics import ACCURACY, AUC, METRICS
from engine.stats.units import FEWEST_GROUPS

_RATES = ("sensitivity", "specificity")


def always(analysis: Analysis) -> str:
    return f"always answering {words.quoted(analysis.run.commonest_class)}"


def name_of(analysis: Analysis, each: Evaluation, opening: bool = False) -> str:
    name = analysis.name(each)
    if each.result.source == "score":
        return words.quoted(name)
    return name if opening else words.mid_sentence(name)


def score_of(analysis: Analysis, value: float) -> str:
    return f"{words.mid_sentence(analysis.metric.name)} {analysis.metric.show(value)}"


def _top(analysis: Analysis) -> str:
    best = analysis.ranked[0]
    return f"{name_of(analysis, best)} ({score_of(analysis, best.value(analysis.metric))})"


def _too_few_groups(analysis: Analysis) -> tuple[str, str]:
    units = analysis.test_design.units
    code = min(units.scarce_classes, key=lambda each: units.per_class[each])
    groups = words.counted(int(units.per_class[code]), "group")
    return (
        "There are too few groups to tell",
        f" whether anything beats the baseline: {words.quoted(analysis.run.problem.classes[code])} "
        f"comes from {groups}, and each class needs {FEWEST_GROUPS}. The best score, that of "
        f"{_top(analysis)}, could well be luck. More rows of the same groups would not help.",
    )


def untested(analysis: Analysis) -> tuple[str, str]:
    if analysis.test_design.has_few_groups:
        return _too_few_groups(analysis)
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


def nothing_wins(analysis: Analysis) -> tuple[str, str]:
    metric = analysis.metric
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
    if any(reversed_scores(analysis)):
        return "Nothing beats the baseline as it stands", f", where the best is {_top(analysis)}."
    luck = ""
    if len(analysis.ranked) > 1:
        luck = f"; allowing for picking the best, expect about {metric.show(analysis.expected)}"
    return (
        "The data shows no usable signal",
        f": nothing beats the baseline of {always(analysis)}. The best score, that of "
        f"{_top(analysis)}, could well be luck{luck}.",
    )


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
    suggests_threshold: bool = False
    remedy: Remedy | None = None

    @property
    def after_headline(self) -> str:
        return f"{self.rest} {self.caveat}".rstrip()

    @property
    def text(self) -> str:
        return self.headline + self.after_headline


def verdict(analysis: Analysis) -> Verdict:
    if not analysis.ranked:
        score = words.percent(analysis.baseline.value(ACCURACY))
        return Verdict(
            "No classifier has a result",
            ", so there is nothing to compare. "
            f"The baseline, {always(analysis)}, is right for {score} of rows.",
        )
    pick = analysis.recommended
    warning = caveat(analysis)
    opening, figures = answer(analysis)
    if pick:
        headline, rest = _choice(analysis, pick, warning.is_grave)
        rivals = "" if opening else _rivals(analysis, pick)
        rest = " ".join(filter(None, [rest, rivals, _expectation(analysis, pick)]))
        recommended: str | None = pick.key
    elif analysis.is_testable:
        headline, rest = nothing_wins(analysis)
        recommended = BASELINE
    else:
        headline, rest = untested(analysis)
        recommended = None
    if opening and pick:
        headline, rest = opening, f"{figures} {headline}{rest}"
    elif opening:
        rest = f"{rest} {opening}{figures}"
    if costs := _costs_of_another(analysis):
        rest = f"{rest} {costs}"
    if fall := _fall(analysis):
        headline, rest = fall.headline, fall.fall
        if analysis.is_testable:
            rest += " It still beats the baseline." if pick else " It does not beat the baseline."
    only_by_auc = recommended == BASELINE and analysis.has_signal
    return Verdict(
        headline,
        rest,
        caveat=" ".join(filter(None, [warning.text, flattery(analysis.run)])),
        best=analysis.ranked[0].key,
        recommended=recommended,
        beats_baseline=pick is not None,
        tied=tuple(each.key for each in analysis.tied),
        expected=analysis.expected,
        is_doubtful=pick is None or warning.is_grave or fall is not None,
        suggests_threshold=analysis.positive is not None
        and (warning.is_about_threshold or only_by_auc),
        remedy=warning.remedy,
    )


def _fall(analysis: Analysis) -> WorseThanValidated | None:
    """On a separate test, that of the model which would otherwise be put forward."""
    falls = (each for each in analysis.run.findings if isinstance(each, WorseThanValidated))
    return next((each for each in falls if each.key == analysis.leader.key), None)


def _choice(analysis: Analysis, pick: Evaluation, grave: bool) -> tuple[str, str]:
    metric, baseline = analysis.metric, analysis.baseline
    right, null = (words.percent(each.value(ACCURACY)) for each in (pick, baseline))
    lead = "" if metric is ACCURACY else f"{score_of(analysis, pick.value(metric))} and "
    runtime = words.runtime(pick.result.seconds).replace(" ", "\N{NO-BREAK SPACE}")
    took = "" if math.isnan(pick.result.seconds) else f", in {runtime}"
    facts = f"{lead}{right} of rows right (against {null} for {always(analysis)}){took}."
    if saving := saving_of(pick):
        facts = f"{lead}{cost_words(saving)}."
    elif (
        pick.threshold and pick.key in dict(analysis.run.plan.thresholds) and metric is not ACCURACY
    ):
        facts = f"{score_of(analysis, pick.value(metric))}; {_at_threshold(analysis, pick)}"
    if len(analysis.ranked) == 1 or not analysis.is_near_best(pick):
        return f"{name_of(analysis, pick, True)} beats the baseline", f", with {facts}"
    praise = "looks good, but with a doubt" if grave else "is a sound choice"
    return f"{name_of(analysis, pick, True)} {praise}", f": it beats the baseline, with {facts}"


def _at_threshold(analysis: Analysis, pick: Evaluation) -> str:
    """A threshold is moved to trade one mistake for the other, which rows right would hide."""
    assert analysis.positive is not None
    classes = analysis.run.problem.classes
    found, cleared = (words.percent(pick.value(METRICS[key])) for key in _RATES)
    return (
        f"at its threshold it finds {found} of {words.quoted(classes[analysis.positive])} and "
        f"clears {cleared} of {words.quoted(classes[1 - analysis.positive])}."
    )


def _costs_of_another(analysis: Analysis) -> str:
    """The recommendation speaks of its own costs, if it has a cost goal."""
    if analysis.recommended and saving_of(analysis.recommended):
        return ""
    for each in analysis.ranked:
        if saving := saving_of(each):
            return f"{name_of(analysis, each, True)} has {cost_words(saving)}."
    return ""


def _rivals(analysis: Analysis, pick: Evaluation) -> str:
    best, metric = analysis.ranked[0], analysis.metric
    if len(analysis.ranked) == 1:
        return ""
    if pick is best:
        others = [name_of(analysis, each) for each in analysis.tied]
        if not all(each.is_tested for each in analysis.pairwise if each.first is best):
            return "It has the best score, but the rows are too few to test it against all others."
        if not others:
            return "It has the best score, clearly ahead of the others."
        return (
            f"It has the best score, though {words.listed(others, 3)} cannot be told apart from it."
        )
    top = f"{name_of(analysis, best, True)} has the best score ({metric.show(best.value(metric))})"
    if not analysis.is_near_best(pick):
        return f"{top}, but varies too much between folds to be relied on."
    return f"{top}, but {name_of(analysis, pick)} is simpler and nearly as good."


def _expectation(analysis: Analysis, pick: Evaluation) -> str:
    best, metric = analysis.ranked[0], analysis.metric
    if len(analysis.ranked) > 1:
        # The simpler pick may have scored a little under what the winner can expect.
        expected = min(analysis.expected, fair_value(pick, metric), key=lambda v: metric.sign * v)
        if metric.show(expected) == metric.show(1.0) and (ends := pick.interval(metric)):
            return (
                "These rows cannot show that it is perfect: on new cases, expect "
                f"{score_of(analysis, ends[0])} or more."
            )
        return (
            f"Allowing for picking the best of {len(analysis.ranked)}, expect about "
            f"{score_of(analysis, expected)} on new cases."
        )
    if interval := best.interval(metric):
        low, high = map(metric.show, interval)
        unseen = "If it did not learn from these rows" if best.result.source == "model" else ""
        return (
            f"{unseen or 'On new cases'}, expect {words.mid_sentence(metric.name)} between {low} "
            f"and {high}{' on others like them' * bool(unseen)}."
        )
    return f"On new cases, expect about {score_of(analysis, best.value(metric))}."
