"""The verdict in words. What it concludes is decided in engine/evaluation."""

import math
from dataclasses import dataclass

from engine.classifiers.catalogue import BASELINE
from engine.common import words
from engine.data.checks.finding import Remedy
from engine.evaluation.analysis import Analysis, is_blend
from engine.evaluation.centres import has_centres
from engine.evaluation.costs import saving_of
from engine.evaluation.decision import Conclusion, conclusion, fall_of_leader, score_to_expect
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.intervals import FEWEST_IN_SEPARATE_TEST, FEWEST_TEST_ROWS
from engine.evaluation.subgroups import leading_metric
from engine.reporting.results.added_value import comparison_sentence
from engine.reporting.results.caveats import caveats
from engine.reporting.results.centres import new_centre_sentence
from engine.reporting.results.names import spoken_name
from engine.reporting.results.thresholds import cost_words
from engine.reporting.weighting import weighted_note
from engine.stats.metrics import ACCURACY, LOG_LOSS, SENSITIVITY, SPECIFICITY
from engine.stats.sample import FEWEST_GROUPS

_LEAST_LEAD = 0.01  # Of accuracy over the baseline's, for it to count in a classifier's favour.


@dataclass(frozen=True)
class Verdict:
    headline: str  # The opening words of the first sentence.
    rest: str
    caveat: str = ""  # Every doubt that applies, the worst first.
    best: str | None = None
    recommended: str | None = None
    beats_baseline: bool = False
    tied: tuple[str, ...] = ()
    expected: float = math.nan
    is_doubtful: bool = True
    suggests_threshold: bool = False
    remedy: Remedy | None = None
    rest_stands_alone: bool = False  # It follows a colon, and is a whole clause.

    @property
    def after_headline(self) -> str:
        return f"{self.rest} {self.caveat}".rstrip()

    @property
    def text(self) -> str:
        return self.headline + self.after_headline


def verdict(analysis: Analysis) -> Verdict:
    outcome = conclusion(analysis)
    if outcome == "no-results":
        score = words.percent(analysis.baseline.value(ACCURACY))
        return Verdict(
            "No classifier has a result",
            ", so there is nothing to compare. "
            f"The baseline, {_always(analysis)}, is right for {score} of "
            f"{analysis.run.wording.rows}.",
        )
    pick, doubts = analysis.recommended, caveats(analysis)
    is_grave = any(each.is_grave for each in doubts)
    comparison, figures = comparison_sentence(analysis)
    recommended: str | None
    if pick:
        recommended = pick.key
        headline, rest = _recommendation(analysis, pick, is_grave)
        stands_alone = bool(comparison) or _is_chosen_among_rivals(analysis, pick)
        rivals = "" if comparison else _rivals(analysis, pick)
        elsewhere = has_centres(analysis) and new_centre_sentence(
            analysis, pick, leading_metric(analysis)
        )
        expectation = elsewhere or _expectation(analysis, pick)
        rest = " ".join(filter(None, [rest, rivals, expectation, simpler_sentence(analysis)]))
        if comparison:
            headline, rest = comparison, f"{figures} {headline}{rest}"
    else:
        recommended = BASELINE if analysis.is_testable else None
        headline, rest = _no_recommendation(analysis, outcome)
        stands_alone = outcome == "no-signal"
        if comparison:
            rest = f"{rest} {comparison}{figures}"
    if costs := _costs_of_another(analysis):
        rest = f"{rest} {costs}"
    if fall := fall_of_leader(analysis):
        headline, rest, stands_alone = fall.headline, fall.fall, True
        if analysis.is_testable:
            rest += " It still beats the baseline." if pick else " It does not beat the baseline."
    if note := weighted_note(analysis):
        rest = f"{rest} {note}"
    threshold_may_help = any(each.is_about_threshold for each in doubts)
    threshold_may_help |= outcome == "signal-by-auc"
    return Verdict(
        headline,
        rest,
        caveat=" ".join(each.text for each in doubts),
        best=analysis.best.key,
        recommended=recommended,
        beats_baseline=pick is not None,
        tied=tuple(each.key for each in analysis.tied_with_best),
        expected=analysis.expected,
        is_doubtful=pick is None or is_grave or fall is not None,
        suggests_threshold=analysis.positive is not None and threshold_may_help,
        remedy=next((each.remedy for each in doubts if each.remedy), None),
        rest_stands_alone=stands_alone,
    )


def _always(analysis: Analysis) -> str:
    run = analysis.run
    return f"always answering {words.quoted(run.wording.label(run.commonest_class))}"


def _name(analysis: Analysis, each: Evaluation, opening: bool = False) -> str:
    name = spoken_name(analysis, each)
    return words.opening(name) if opening else name


def _score(analysis: Analysis, value: float) -> str:
    return f"{words.mid_sentence(analysis.metric.name)} {analysis.metric.show(value)}"


def _no_recommendation(analysis: Analysis, outcome: Conclusion) -> tuple[str, str]:
    """Return the headline and the rest."""
    metric, sample, wording = analysis.metric, analysis.test_design.sample, analysis.run.wording
    best = f"{_name(analysis, analysis.best)} ({_score(analysis, analysis.best.value(metric))})"
    if outcome == "too-few-groups":
        code = sample.class_with_too_few_groups
        assert code is not None
        members = wording.members(analysis.run.problem.classes[code])
        groups = words.counted(int(sample.units_per_class[code]), "group")
        return (
            "There are too few groups to tell",
            f" whether anything beats the baseline: the {members} come from {groups}, and each "
            f"class needs {FEWEST_GROUPS}. The best score, that of {best}, could well be luck. "
            f"More {wording.rows} of the same groups would not help.",
        )
    if outcome == "too-few-rows":
        fewest = wording.counted(int(sample.class_counts.min()))
        need = f"one hold-out needs {FEWEST_TEST_ROWS} of each class, so use k-fold"
        if analysis.best.result.source == "model":
            need = f"a test needs {FEWEST_IN_SEPARATE_TEST} or more of each"
        elif len(analysis.run.folds) > 1:
            need = "too few folds hold it, so collect more"
        return (
            f"There are too few {wording.rows} to tell",
            f" whether anything beats the baseline. The best score is that of {best}, but the "
            f"smallest class has {fewest} tested; {need}.",
        )
    if outcome == "signal-by-auc":
        return (
            f"Nothing beats the baseline on {words.mid_sentence(metric.name)}",
            f", where the best is {best}. The AUC does show signal, so rank by AUC and adjust the "
            "threshold.",
        )
    if outcome == "signal-by-pooled-auc":
        return (
            "Nothing beats the baseline on accuracy",
            f", where the best is {best}. The AUC does point to some signal.",
        )
    if outcome == "reversed-score":
        return "Nothing beats the baseline as it stands", f", where the best is {best}."
    luck = ""
    if len(analysis.ranked) > 1:
        luck = f"; allowing for picking the best, expect about {metric.show(analysis.expected)}"
    return (
        "The data shows no usable signal",
        f": nothing beats the baseline of {_always(analysis)}. The best score, that of {best}, "
        f"could well be luck{luck}.",
    )


def _is_chosen_among_rivals(analysis: Analysis, pick: Evaluation) -> bool:
    return len(analysis.ranked) > 1 and (analysis.is_within_margin(pick) or is_blend(pick))


def _recommendation(analysis: Analysis, pick: Evaluation, has_doubt: bool) -> tuple[str, str]:
    """Return the headline and the rest."""
    name, facts = _name(analysis, pick, True), _facts(analysis, pick)
    if not _is_chosen_among_rivals(analysis, pick):
        return f"{name} beats the baseline", f", with {facts}"
    praise = "looks good, but with a doubt" if has_doubt else "is a sound choice"
    return f"{name} {praise}", f": it beats the baseline, with {facts}"


def _facts(analysis: Analysis, pick: Evaluation) -> str:
    metric, rows = analysis.metric, analysis.run.wording.rows
    score = _score(analysis, pick.value(metric))
    lead = "" if metric is ACCURACY else f"{score} and "
    if saving := saving_of(pick):
        return f"{lead}{cost_words(saving, analysis.run.wording)}."
    has_own_threshold = pick.threshold and pick.key in dict(analysis.run.plan.thresholds)
    lacks_lead = pick.value(ACCURACY) - analysis.baseline.value(ACCURACY) < _LEAST_LEAD
    if metric is not ACCURACY and (has_own_threshold or lacks_lead or pick.starts_at_class_share):
        if analysis.positive is None:
            return f"{score}, though it gets no more {rows} right than {_always(analysis)}."
        return f"{score}; {_at_threshold(analysis, pick)}"
    right, null = (words.percent(each.value(ACCURACY)) for each in (pick, analysis.baseline))
    return f"{lead}{right} of {rows} classed right (against {null} for {_always(analysis)})."


def _at_threshold(analysis: Analysis, pick: Evaluation) -> str:
    """Give both rates, where accuracy would hide which mistakes are made."""
    assert analysis.positive is not None
    members = analysis.positive_members
    found, cleared = (words.percent(pick.value(rate)) for rate in (SENSITIVITY, SPECIFICITY))
    return f"at its threshold it finds {found} of the {members} and clears {cleared} of the others."


def _costs_of_another(analysis: Analysis) -> str:
    """Give the first saving of any result, unless the recommendation has given its own."""
    if analysis.recommended and saving_of(analysis.recommended):
        return ""
    for each in analysis.ranked:
        if saving := saving_of(each):
            return f"{_name(analysis, each, True)} has {cost_words(saving, analysis.run.wording)}."
    return ""


def _rivals(analysis: Analysis, pick: Evaluation) -> str:
    best, metric = analysis.best, analysis.metric
    if len(analysis.ranked) == 1:
        return ""
    if pick is best:
        others = [_name(analysis, each) for each in analysis.tied_with_best]
        if not all(each.is_tested for each in analysis.pairwise if each.first is best):
            rows = analysis.run.wording.rows
            return f"It has the best score, but the {rows} are too few to test it against the rest."
        if not others:
            return "It has the best score, clearly ahead of the others."
        return (
            f"It has the best score, though {words.listed(others, 3)} cannot be told apart from it."
        )
    top = f"{_name(analysis, best, True)} has the best score ({metric.show(best.value(metric))})"
    if best.result.is_miscalibrated:
        return f"{top}, but its chances are far off."
    if best.value(LOG_LOSS) > pick.value(LOG_LOSS) and is_blend(pick):
        return f"{top}, but the blend's chances are nearer the truth."
    if not analysis.is_within_margin(pick):
        return f"{top}, but varies too much between folds to be relied on."
    return f"{top}, but {_name(analysis, pick)} is simpler and nearly as good."


def simpler_sentence(analysis: Analysis) -> str:
    """Name the simplest model that comes near the recommended one, and say what it gives up."""
    pick, simpler, metric = analysis.recommended, analysis.simpler, analysis.metric
    if pick is None or (simpler is None and not is_blend(pick)) or len(analysis.ranked) < 2:
        return ""
    if simpler is None:
        return "Nothing simpler comes near it."
    losses = []
    for each in dict.fromkeys((metric, LOG_LOSS)):
        own, other = (each.show(e.value(each)) for e in (simpler, pick))
        if each.sign * (pick.value(each) - simpler.value(each)) > 0 and own != other:
            losses.append(f"{words.mid_sentence(each.name)} {own} against {other}")
    name = _name(analysis, simpler)
    if not losses:
        return f"The simplest that comes near is {name}."
    return f"The simplest that comes near is {name}, with {words.listed(losses)}."


def _expectation(analysis: Analysis, pick: Evaluation) -> str:
    metric, wording, count = analysis.metric, analysis.run.wording, len(analysis.ranked)
    is_test = analysis.best.result.source == "model" or pick.result.source == "model"
    if count > 1 and not is_test:
        expected = score_to_expect(analysis, pick)
        if expected >= 1 and (ends := pick.interval(metric)):
            return (
                f"These {wording.rows} cannot show that it is perfect: on {wording.new_rows}, "
                f"expect {_score(analysis, ends[0])} or more."
            )
        return (
            f"Allowing for picking the best of {count}, expect about "
            f"{_score(analysis, expected)} on {wording.new_rows}."
        )
    if interval := pick.interval(metric):
        low, high = map(metric.show, interval)
        between = f"{words.mid_sentence(metric.name)} between {low} and {high}"
        if not is_test:
            return f"On {wording.new_rows}, expect {between}."
        if count > 1:  # The interval does not allow for a choice that is made by this test.
            return (
                f"If it was neither fitted nor chosen on these {wording.rows}, expect {between} "
                "on others like them."
            )
        return (
            f"If it did not learn from these {wording.rows}, expect {between} on others like them."
        )
    return f"On {wording.new_rows}, expect about {_score(analysis, pick.value(metric))}."
