"""Sentences, tables and charts that the report and the slides both use."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.common import words
from engine.common.table import FieldHeading, Table, table_of
from engine.common.wording import Wording
from engine.data.checks.finding import Severity
from engine.data.checks.personal import conditions_without_people
from engine.data.problem import Problem
from engine.data.steps.rebuilding import first_case_step
from engine.evaluation.added_value import main_comparison
from engine.evaluation.analysis import Analysis
from engine.evaluation.decision import findings_of
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.sample_size import sample_size
from engine.evaluation.studies import RankedDriver, rank_drivers, under_verdict
from engine.inspection.drivers import rank_by_own_importance
from engine.plotting.shapes import Chart, Lines
from engine.prediction.separate_test import standing
from engine.reporting.charts.catalogue import bystanders
from engine.reporting.inputs import ReportInputs
from engine.reporting.results import thresholds
from engine.reporting.results.added_value import comparison_sentence
from engine.reporting.results.brief import spoken_name
from engine.reporting.results.caveats import MANY_TRIES
from engine.reporting.results.diagnosis import sample_size_text
from engine.reporting.results.drivers import drivers_sentence
from engine.reporting.results.verdict import Verdict, verdict
from engine.reporting.selection import ResultSelection
from engine.stats.metrics import Metric

SURE = 0.9
_FLOORS = (0.0, 0.5, 0.7, SURE, 0.99)
_MOST_CURVES = 6
FEW_ROWS = 30


def when_sure(selection: ResultSelection, floor: float) -> tuple[float, float]:
    """Return the share of rows whose likeliest class has this chance, and their accuracy."""
    scored = selection.chosen.scored
    classes = range(len(selection.analysis.run.problem.classes))
    is_sure = np.max([scored.scores(code) for code in classes], axis=0) >= floor
    sample = selection.chosen.sample
    is_right = selection.chosen.predicted == sample.y_true
    accuracy = sample.take(is_sure).mean(is_right[is_sure]) if is_sure.any() else np.nan
    return sample.mean(is_sure), accuracy


def sureness_table(selection: ResultSelection) -> Table:
    rows = [
        (f"{floor:.0%} or more" if floor else "Any", *when_sure(selection, floor))
        for floor in _FLOORS
    ]
    headings: list[FieldHeading] = ["How sure it is"]
    headings += [
        (f"Share of {selection.analysis.run.wording.rows}", words.percent),
        ("Of those, right", words.percent),
    ]
    title = f"{selection.name}: how often it is right, by how sure it is"
    return table_of(title, headings, rows, "From held-out predictions.")


def as_published(inputs: ReportInputs, key: str, chart: Chart, kept_label: str = "") -> Chart:
    """Apply the user's edits to a chart.

    Unless the user has chosen its curves, many are narrowed to those that the text is about. The
    curve called `kept_label` is shown whatever the user has hidden.
    """
    selection, figures = inputs.selection, inputs.report_settings.figures
    has_many_curves = isinstance(chart, Lines) and len(selection.analysis.ranked) > _MOST_CURVES
    if has_many_curves and main_comparison(selection.analysis) and key not in dict(figures.hidden):
        figures = figures.hiding(
            key, (name for name in bystanders(selection) if name != selection.name)
        )
    return figures.showing(key, kept_label, True).edited(key, chart)


def conclusion(analysis: Analysis) -> Verdict:
    """Return the verdict, with a `rest` that lacks whatever it tells the user to do."""
    judged = verdict(analysis)
    is_plain = analysis.is_testable and not analysis.has_signal
    if judged.beats_baseline or is_plain or not analysis.ranked:
        return judged
    best = analysis.ranked[0]
    score = f"The best score is that of {analysis.name(best)}: {score_text(best, analysis.metric)}."
    score = f"{score} {''.join(comparison_sentence(analysis))}".strip()
    if analysis.is_testable:
        rest = f", though the AUC does show signal. {score}"
    else:
        rest = f" whether anything beats the baseline. {score}"
    return replace(judged, rest=rest, rest_stands_alone=False)


def score_text(each: Evaluation, metric: Metric) -> str:
    text = f"{words.mid_sentence(metric.name)} {metric.show(each.value(metric))}"
    if interval := each.interval(metric):
        text += f" (95% interval {' to '.join(map(metric.show, interval))})"
    return text


def doubts(inputs: ReportInputs) -> list[str]:
    """Return the findings that put the scores themselves in question."""
    found = findings_of(inputs.analysis)
    return [each.seen_without_cells for each in found if each.severity == Severity.WARNING]


def limitations(inputs: ReportInputs) -> Iterator[str]:
    """Yield a sentence for each limitation, the weightiest first."""
    analysis, run = inputs.analysis, inputs.analysis.run
    rows = inputs.wording.rows
    yield from doubts(inputs)
    if inputs.test:
        found = inputs.test.run.findings
        serious = (each for each in found if each.severity == Severity.WARNING)
        yield from (f"In the separate test: {each.seen_without_cells}" for each in serious)
        yield f"The separate test speaks only for the place and time that its {rows} came from."
    elif analysis.is_fitted:
        yield "The scores come from one dataset. No model was tested on data from elsewhere."
    if analysis.is_pooled:
        yield "The AUC is pooled over folds of one class each, and reads low."
    if run.unfinished:
        yield f"{words.counted(len(run.unfinished), 'classifier')} did not finish."
    if run.tries >= MANY_TRIES:
        yield f"{run.tries} set-ups were tried on this dataset, so the best of them is flattered."
    size = sample_size(analysis, inputs.selection.chosen)
    if size and not size.is_enough:
        yield sample_size_text(analysis, size)
    rarest = int(run.problem.counts.argmin())
    if 0 < run.problem.counts[rarest] < FEW_ROWS:
        members, count = (
            run.wording.members(run.problem.classes[rarest]),
            run.problem.counts[rarest],
        )
        yield f"The {members} number only {count}, which is too few for firm figures."
    if inputs.selection.chosen.is_exploratory:
        yield f"The threshold was set by hand on these {rows}, so scores at it are exploratory."
    if len(analysis.ranked) > 1:
        yield f"The best of {len(analysis.ranked)} was picked on these {rows}, so may score high."
    lesser = [each for each in findings_of(analysis) if each.severity < Severity.WARNING]
    yield from (each.seen_without_cells for each in sorted(lesser, key=lambda each: -each.severity))


def inclusion_rule(problem: Problem, target: str, wording: Wording) -> str:
    rules = [f"{words.quoted(target)} was known"]
    if problem.follow_up:
        rules = ["follow-up (complete or not) was recorded"]
    start = first_case_step(problem.selection.steps)  # Any earlier filter is on a raw table.
    rules += (rule for at, rule in conditions_without_people(problem).items() if at >= start)
    rules += [f"{words.quoted(each.column)} had a score" for each in problem.selection.scores]
    if len(rules) == 1:
        return f"{words.opening(wording.rows)} were included if {rules[0]}."
    numbered = "; ".join(f"({number}) {rule}" for number, rule in enumerate(rules, 1))
    return f"{words.opening(wording.rows)} were included if all of these held: {numbered}."


def at_threshold(analysis: Analysis, chosen: Evaluation) -> list[str]:
    wording = analysis.run.wording
    sentences = (
        thresholds.in_counts(analysis, chosen),
        thresholds.provenance(chosen, wording),
        thresholds.useless_goal(chosen, wording) or thresholds.cross_check(chosen, wording),
        thresholds.at_prevalence(analysis, chosen),
    )
    return list(filter(None, sentences))


def final_model(inputs: ReportInputs) -> str:
    """Name the one result that the document is about."""
    analysis, chosen = inputs.analysis, inputs.selection.chosen
    name = spoken_name(analysis, chosen)
    if chosen.is_baseline:
        return "There is no final model: the sections that follow describe the baseline."
    if analysis.recommended is None:
        return f"No model is recommended. The sections that follow describe {name}."
    if not inputs.selection.is_fitted:
        return f"The sections that follow describe the existing score {name}."
    return f"The final model is {name}."


def why_not_recommended(inputs: ReportInputs) -> str:
    """Say so if the user has selected another result than the recommended one."""
    analysis, chosen = inputs.analysis, inputs.selection.chosen
    pick, metric = analysis.recommended, analysis.metric
    if pick is None or pick is chosen:
        return ""
    name = words.opening(spoken_name(analysis, chosen))
    return (
        f"{name} has {score_text(chosen, metric)}, and was selected in place of "
        f"{spoken_name(analysis, pick)} ({metric.show(pick.value(metric))}), which the comparison "
        "recommends."
    )


def ranked_drivers(inputs: ReportInputs) -> list[RankedDriver]:
    ranked: list[RankedDriver] = []
    if study := inputs.selection.study("importance"):
        ranked = rank_drivers(study)
    elif inputs.model:
        ranked = rank_by_own_importance(inputs.model.explainer)
    return under_verdict(ranked, inputs.selection.analysis)


def about_drivers(inputs: ReportInputs, ranked: list[RankedDriver]) -> tuple[str, str]:
    """Return the drivers in a sentence, and a caveat. Many classes have no one direction."""
    selection = inputs.selection
    strongest = [selection.title(each.columns[0]) for each in ranked if each.is_clear][:3]
    if inputs.model and (selection.analysis.positive is not None or not strongest):
        explainer = inputs.model.explainer
        return drivers_sentence(
            explainer, ranked, selection.code, selection.wording, selection.title
        )
    named = words.named(words.clipped(each, 40) for each in strongest) or "no single column"
    caveat = "This shows what the model goes by, not what causes the outcome."
    return f"The predictions rely most on {named}.", caveat


def tested_key(inputs: ReportInputs) -> str | None:
    """Return the selected classifier's key if it was in the separate test, or else the best's."""
    if inputs.tested is None:
        return None
    key = inputs.selection.chosen.key
    if inputs.test and key in inputs.test.validated:
        return key
    return (
        inputs.tested.ranked[0] if inputs.tested.leader.is_baseline else inputs.tested.leader
    ).key


def about_test(inputs: ReportInputs) -> str:
    key = tested_key(inputs)
    if not (inputs.test and inputs.tested and key):
        return ""
    name = inputs.tested.name(inputs.tested.evaluations[key])
    file = words.quoted(inputs.test.run.problem.dataset.name)
    text = f"{name} was also tested on {file}. {standing(inputs.tested, inputs.test, key)}"
    if key != inputs.selection.chosen.key:
        text = f"{inputs.selection.name} was not in the separate test. {text}"
    reused = (
        each.seen_without_cells for each in inputs.test.run.findings if each.code == "training-rows"
    )
    return " ".join([text, *reused])
