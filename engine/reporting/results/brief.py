"""The verdict at a glance: a sentence, a line under it, and a few large figures."""

import math
from collections.abc import Callable, Sequence

from engine.common import words
from engine.common.wording import KeyFigure
from engine.evaluation.analysis import Analysis
from engine.evaluation.decision import fall_of_leader
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.studies import RankedDriver
from engine.inspection.drivers import partial_dependence
from engine.inspection.explainer import Explainer
from engine.reporting.results.added_value import comparison_sentence
from engine.reporting.results.caveats import caveats
from engine.reporting.results.names import spoken_name
from engine.reporting.results.thresholds import threshold_text
from engine.reporting.results.verdict import Verdict
from engine.stats.metrics import ACCURACY, AUC, SENSITIVITY, SPECIFICITY

_MOST_DRIVERS = 3
_LEAST_GRADED = 0.7  # Below it, only the recommended one is known to beat guessing.
# How well a model tells the classes apart, from each AUC up. Hosmer and Lemeshow's grades begin
# at 0.7, 0.8 and 0.9.
_GRADES = (
    (0.9, "{name} is very good at {task}."),
    (0.8, "{name} is good at {task}."),
    (0.7, "{name} is fairly good at {task}."),
    (0.0, "{name} is only a weak help in {task}."),
)


def verdict_brief(
    analysis: Analysis, judged: Verdict, chosen: Evaluation | None = None
) -> tuple[str, str]:
    """Return the headline and the line under it, which is the worst doubt if there is one.

    `chosen` is what the user has picked in place of the recommended one.
    """
    pick = analysis.recommended
    grave = [each.text for each in caveats(analysis) if each.is_grave]
    if pick is None or fall_of_leader(analysis):
        if judged.rest_stands_alone or not analysis.ranked:
            rest = judged.rest.removeprefix(": ").removeprefix(", ").strip()
            return judged.headline.removesuffix(".") + ".", words.opening(rest)
        first, _, rest = (judged.headline + judged.rest).partition(". ")
        return first.removesuffix(".") + ".", " ".join([*grave, rest])
    comparison, figures = comparison_sentence(analysis)
    if comparison:
        whose = [f"The figures are of {spoken_name(analysis, chosen)}."] if chosen else []
        detail = [*grave, *whose, words.opening(figures.removeprefix(": "))]
        return f"{comparison}.", " ".join(detail)
    shown, run = chosen or pick, analysis.run
    name = words.opening(spoken_name(analysis, shown))
    detail_line = _beside_the_others(analysis, pick)
    if chosen:
        score = analysis.metric.show(pick.value(analysis.metric))
        detail_line = f"{words.opening(spoken_name(analysis, pick))} is recommended ({score})."
        if grave or not shown.value(AUC) >= _LEAST_GRADED:
            return f"You chose {spoken_name(analysis, chosen)}.", " ".join([*grave, detail_line])
        detail_line = f"You chose it. {detail_line}"
    if grave:
        return f"{name} looks good, but there is a doubt.", " ".join(grave)
    task = f"telling the {len(run.problem.classes)} classes apart"
    if analysis.positive is not None:
        members = analysis.positive_members
        task = f"finding {run.wording.timed(members)}"
    area = 0.0 if math.isnan(shown.value(AUC)) else shown.value(AUC)
    grade = next(text for least, text in _GRADES if area >= least)
    return grade.format(name=name, task=task), detail_line


def _beside_the_others(analysis: Analysis, pick: Evaluation) -> str:
    count = len(analysis.ranked)
    if count == 1:
        return "It clearly beats guessing."
    if simpler := analysis.simpler:
        name = spoken_name(analysis, simpler)
        if analysis.shortfall(simpler, pick) <= 0:
            return f"{words.opening(name)} is simpler and ranks as well, with less exact chances."
        return f"It is a little ahead of {name}, which is simpler."
    if any(analysis.complexity(each) < analysis.complexity(pick) for each in analysis.ranked):
        return f"Of the {count} that were tried, nothing simpler comes near it."
    if count == 2:
        return "It is the simpler of the two that were tried, and about as good."
    return f"It is the simplest of the {count} that were tried, and about as good as any."


def key_figures(analysis: Analysis, each: Evaluation) -> tuple[KeyFigure, ...]:
    """Return the score that ranks, and then what happens to a hundred rows."""
    wording, metric = analysis.run.wording, analysis.metric
    ends = each.interval(metric) if metric.has_interval else None
    where = "in this test" if each.result.source == "model" else f"on {wording.new_rows}"
    score = KeyFigure(
        metric.show(each.value(metric)),
        f"{metric.name} {where}",
        " to ".join(map(metric.show, ends or ())),
    )
    if analysis.positive is None:
        guessed = words.of_hundred(analysis.baseline.value(ACCURACY))
        right = words.of_hundred(each.value(ACCURACY))
        return score, KeyFigure(
            right, f"{wording.rows} are classed right", f"{guessed} by guessing"
        )
    members = analysis.positive_members
    cut = f"at {threshold_text(each)}"
    if each.scored.is_probability:
        cut = f"flagging from {100 * each.cut:.3g}% up"
    found, flagged = each.value(SENSITIVITY), 1 - each.value(SPECIFICITY)
    return (
        score,
        KeyFigure(words.of_hundred(found), f"{members} are found", cut),
        KeyFigure(words.of_hundred(flagged), "others are flagged by mistake"),
    )


def driver_figures(
    explainer: Explainer, ranked: Sequence[RankedDriver], code: int, title: Callable[[str], str]
) -> tuple[KeyFigure, ...]:
    """Return the range of the chance along each of the strongest columns."""
    places = {schema.name: place for place, schema in enumerate(explainer.columns)}
    figures = []
    for each in [each for each in ranked if each.is_clear][:_MOST_DRIVERS]:
        name = next((name for name in each.columns if name in places), None)
        effect = None if name is None else partial_dependence(explainer, places[name])
        if name and effect:
            chances = effect.chances[:, code]
            low, high = (words.percent(end, 0) for end in (chances.min(), chances.max()))
            if low != high:
                meaning = f"chance, depending on {words.shortened(title(name), 32)}"
                figures.append(KeyFigure(f"{low} to {high}", meaning))
    return tuple(figures)
