"""What can be done with the predictions, for the report and the slides."""

from collections.abc import Iterator

import numpy as np

from engine.common import words
from engine.common.table import FieldHeading, Table, table_of
from engine.data.checks.finding import Severity
from engine.data.problem import Problem
from engine.data.steps.keep import filters_in
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.findings import findings_of
from engine.plotting.shapes import Chart, Lines
from engine.prediction.profit import ExpectedProfit, validated_profit
from engine.prediction.separate_test import standing
from engine.reporting.charts.catalogue import bystanders
from engine.reporting.inputs import ReportInputs
from engine.reporting.results import thresholds
from engine.reporting.results.added_value import answer, question
from engine.reporting.results.caveats import MANY_TRIES
from engine.reporting.results.drivers import RankedDriver, drivers_sentence, own_ranking, ranking
from engine.reporting.results.sample_size import sample_size, sample_size_text
from engine.reporting.results.verdict import verdict
from engine.reporting.selection import ResultSelection
from engine.stats.metrics import Metric

SURE = 0.9
_FLOORS = (0.0, 0.5, 0.7, SURE, 0.99)
_MOST_CURVES = 6
_FEW_ROWS = 30


def outlook_of(dossier: ReportInputs) -> ExpectedProfit:
    focus = dossier.focus
    return validated_profit(focus.analysis, focus.chosen, focus.code, dossier.cost_benefit)


def when_sure(focus: ResultSelection, floor: float) -> tuple[float, float]:
    """The share of the rows whose likeliest class has this chance, and of those that are right."""
    scored = focus.chosen.scored
    classes = range(len(focus.analysis.run.problem.classes))
    is_sure = np.max([scored.scores(code) for code in classes], axis=0) >= floor
    is_right = (focus.chosen.predicted == scored.y_true)[is_sure]
    return float(is_sure.mean()), float(is_right.mean()) if len(is_right) else np.nan


def sureness_table(focus: ResultSelection) -> Table:
    rows = [
        (f"{floor:.0%} or more" if floor else "Any", *when_sure(focus, floor)) for floor in _FLOORS
    ]
    headings: list[FieldHeading] = ["Chance of the likeliest class"]
    headings += [("Share of the rows", words.percent), ("Of those, right", words.percent)]
    title = f"{focus.name}: how often it is right, by how sure it is"
    return table_of(title, headings, rows, "From held-out predictions.")


def as_published(dossier: ReportInputs, key: str, chart: Chart, subject: str = "") -> Chart:
    """Unless the user has chosen its curves, a crowd narrows to those that the text is about.

    The curve called `subject` is shown whatever the user has hidden.
    """
    focus, figures = dossier.focus, dossier.publishing.figures
    is_crowded = isinstance(chart, Lines) and len(focus.analysis.ranked) > _MOST_CURVES
    if is_crowded and question(focus.analysis) and key not in dict(figures.hidden):
        figures = figures.hiding(key, (name for name in bystanders(focus) if name != focus.name))
    return figures.showing(key, subject, True).edited(key, chart)


def conclusion(analysis: Analysis) -> tuple[str, str]:
    """The verdict's opening words, and the rest of it, less whatever it tells the user to do."""
    said = verdict(analysis)
    is_plain = analysis.is_testable and not analysis.has_signal
    if said.beats_baseline or is_plain or not analysis.ranked:
        return said.headline, said.rest
    best = analysis.ranked[0]
    score = f"The best score is that of {analysis.name(best)}: {score_text(best, analysis.metric)}."
    score = f"{score} {''.join(answer(analysis))}".strip()
    if analysis.is_testable:
        return said.headline, f", though the AUC does show signal. {score}"
    return said.headline, f" whether anything beats the baseline. {score}"


def score_text(each: Evaluation, metric: Metric) -> str:
    text = f"{words.mid_sentence(metric.name)} {metric.show(each.value(metric))}"
    if interval := each.interval(metric):
        text += f" (95% interval {' to '.join(map(metric.show, interval))})"
    return text


def doubts(dossier: ReportInputs) -> list[str]:
    """What puts the scores themselves in question."""
    found = findings_of(dossier.analysis)
    return [each.seen for each in found if each.severity == Severity.WARNING]


def limitations(dossier: ReportInputs) -> Iterator[str]:
    """The weightiest first."""
    analysis, run = dossier.analysis, dossier.analysis.run
    yield from doubts(dossier)
    if dossier.test:
        found = dossier.test.run.findings
        serious = (each for each in found if each.severity == Severity.WARNING)
        yield from (f"In the separate test: {each.seen}" for each in serious)
        yield "The separate test speaks only for the place and time that its rows came from."
    elif analysis.is_fitted:
        yield "The scores come from one dataset. No model was tested on data from elsewhere."
    if analysis.is_pooled:
        yield "The AUC is pooled over folds of one class each, and reads low."
    if run.unfinished:
        yield f"{words.counted(len(run.unfinished), 'classifier')} did not finish."
    if run.tries >= MANY_TRIES:
        yield f"{run.tries} set-ups were tried on this dataset, so the best of them is flattered."
    size = sample_size(analysis, dossier.focus.chosen)
    if size and not size.is_enough:
        yield sample_size_text(analysis, size)
    rarest = int(run.problem.counts.argmin())
    if 0 < run.problem.counts[rarest] < _FEW_ROWS:
        rows = words.counted(int(run.problem.counts[rarest]), "row")
        name = words.quoted(run.problem.classes[rarest])
        yield f"There are only {rows} of {name}, which is too few for firm figures."
    if dossier.focus.chosen.is_exploratory:
        yield "The threshold was set by hand on these rows, so the scores at it are exploratory."
    if len(analysis.ranked) > 1:
        yield f"The best of {len(analysis.ranked)} was picked on these rows, which flatters it."
    lesser = [each for each in findings_of(analysis) if each.severity < Severity.WARNING]
    yield from (each.seen for each in sorted(lesser, key=lambda each: -each.severity))


def inclusion_rule(problem: Problem, target: str) -> str:
    rules = [f"{words.quoted(target)} was known"]
    rules += [step.condition_text for step in filters_in(problem.selection.steps).values()]
    rules += [f"{words.quoted(each.column)} had a score" for each in problem.selection.scores]
    if len(rules) == 1:
        return f"Every row in which {rules[0]} was included."
    numbered = "; ".join(f"({number}) {rule}" for number, rule in enumerate(rules, 1))
    return f"A row was included if all of these held: {numbered}."


def at_threshold(analysis: Analysis, chosen: Evaluation) -> list[str]:
    sentences = (
        thresholds.in_counts(analysis, chosen),
        thresholds.provenance(chosen),
        thresholds.useless_goal(chosen) or thresholds.cross_check(chosen),
        thresholds.at_prevalence(analysis, chosen),
    )
    return list(filter(None, sentences))


def ranked_drivers(dossier: ReportInputs) -> list[RankedDriver]:
    if study := dossier.focus.study("importance"):
        return ranking(study)
    return own_ranking(dossier.model.explainer) if dossier.model else []


def about_drivers(dossier: ReportInputs, ranked: list[RankedDriver]) -> tuple[str, str]:
    """The answer, and what to know about it. Many classes have no one direction to speak of."""
    focus = dossier.focus
    strongest = [focus.title(each.columns[0]) for each in ranked if each.is_clear][:3]
    if dossier.model and (focus.analysis.positive is not None or not strongest):
        explainer = dossier.model.explainer
        return drivers_sentence(explainer, ranked, focus.code, focus.target, focus.title)
    named = words.named(words.clipped(each, 40) for each in strongest) or "no single column"
    caveat = "This shows what the model goes by, not what causes the outcome."
    return f"{focus.name} relies most on {named}.", caveat


def tested_key(dossier: ReportInputs) -> str | None:
    """The selected classifier's if it was in the separate test, or else the best that was."""
    if dossier.tested is None:
        return None
    key = dossier.focus.chosen.key
    if dossier.test and key in dossier.test.validated:
        return key
    return dossier.tested.leader.key


def about_test(dossier: ReportInputs) -> str:
    key = tested_key(dossier)
    if not (dossier.test and dossier.tested and key):
        return ""
    name = dossier.tested.name(dossier.tested.evaluations[key])
    file = words.quoted(dossier.test.run.problem.dataset.name)
    said = f"{name} was also tested on {file}. {standing(dossier.tested, dossier.test, key)}"
    reused = (each.seen for each in dossier.test.run.findings if each.code == "training-rows")
    return " ".join([said, *reused])
