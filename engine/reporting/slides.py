"""Six to eight slides, each titled with its finding."""

import re
from dataclasses import dataclass
from datetime import date

from engine.common import words
from engine.common.table import FieldHeading, Table, table_of
from engine.evaluation.added_value import main_comparison
from engine.inspection.points_card import point_total
from engine.plotting.shapes import Chart
from engine.reporting import statements
from engine.reporting.charts import by_hand, roc
from engine.reporting.inputs import ReportInputs
from engine.reporting.results import tables, thresholds
from engine.reporting.statements import as_published
from engine.stats.metrics import ACCURACY, AUC, METRICS, SENSITIVITY
from engine.validation.schemes import describe

_MOST_ROWS = 8
_MOST_LEADERS = 4
_MOST_CAVEATS = 5
_LONGEST_NAME = 40
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z“])(?![^“]*”)")  # Outside any quoted name.


@dataclass(frozen=True)
class Slide:
    title: str
    points: tuple[str, ...] = ()
    table: Table | None = None
    chart: Chart | None = None
    bars: Table | None = None  # Names and numbers, for a chart that PowerPoint can edit.
    is_wide: bool = False  # Its table goes under its points, and not beside them.


def slides_of(inputs: ReportInputs) -> list[Slide]:
    """Return the slides, of which the first is the cover."""
    name = inputs.analysis.run.problem.dataset.name
    cover = Slide(inputs.title, (_headline(inputs), f"{name}, {date.today()}"))
    writers = (
        _data_slide,
        _choice_slide,
        _quality_slide,
        _mistakes_slide,
        _drivers_slide,
        _action_slide,
        _caveats_slide,
    )
    return [cover, *filter(None, (write(inputs) for write in writers))]


def _headline(inputs: ReportInputs) -> str:
    headline = statements.conclusion(inputs.analysis).headline
    return f"{headline} (the scores are in doubt)" if statements.doubts(inputs) else headline


def _short(name: str) -> str:
    return words.quoted(words.clipped(name, _LONGEST_NAME))


def _data_slide(inputs: ReportInputs) -> Slide:
    selection, run = inputs.selection, inputs.analysis.run
    problem = run.problem
    rows = words.counted(len(problem), "row")
    title = f"{rows} fall into {len(problem.classes)} classes of {_short(selection.target)}"
    if inputs.analysis.positive is not None:
        share = words.share(problem.sample.class_shares[selection.code])
        positive = _short(problem.classes[selection.code])
        title = f"{share} of {rows} have {_short(selection.target)} = {positive}"
        if problem.sample.is_weighted:
            title += " (weighted)"
    names = [each.name for each in problem.inputs]
    if not inputs.analysis.is_fitted and problem.selection.scores:
        names = [each.column for each in problem.selection.scores]
    named = words.listed((_short(selection.title(name)) for name in names), 4)
    points = (
        f"The question: can {_short(selection.target)} be told from {named}?",
        statements.inclusion_rule(problem, selection.target),
        f"Assessed by {describe(run.scheme)}.",
    )
    order = sorted(range(len(problem.classes)), key=lambda code: -problem.counts[code])
    shown = order if len(order) <= _MOST_ROWS + 2 else order[: _MOST_ROWS + 1]
    shares = problem.sample.class_shares
    counts = [(problem.classes[code], problem.counts[code], shares[code]) for code in shown]
    if rest := order[len(shown) :]:
        counts.append(
            (f"{len(rest)} other classes", problem.counts[rest].sum(), shares[rest].sum())
        )
    heading = "Weighted share" if problem.sample.is_weighted else "Share"
    headings: list[FieldHeading] = ["Class", ("Rows", words.tally), (heading, words.percent)]
    table = table_of("", headings, counts)
    return Slide(title, points, table)


def _choice_slide(inputs: ReportInputs) -> Slide:
    analysis = inputs.analysis
    conclusion = statements.conclusion(analysis)
    keys = list(dict.fromkeys([analysis.metric.key, "auc", "accuracy"]))
    if analysis.metric.has_interval:
        keys.insert(1, analysis.metric.key + tables.INTERVAL)
    best = range(min(len(analysis.ranked), _MOST_LEADERS))
    listed = [each.key for each in tables.listed_results(analysis)]
    wanted = [inputs.selection.chosen, analysis.baseline]
    if comparison := main_comparison(analysis):
        wanted += [comparison.first, comparison.second]
    rows = sorted({*best, *(listed.index(each.key) for each in wanted)})
    text = conclusion.headline + conclusion.rest
    if conclusion.rest_stands_alone:  # The title already has the headline.
        clause = conclusion.rest.removeprefix(": ")
        text = clause[0].upper() + clause[1:]
    points = tuple(_SENTENCE_END.split(text))
    table = tables.results_table(analysis, keys).taking(rows)
    return Slide(_headline(inputs), points, table, is_wide=True)


def _quality_slide(inputs: ReportInputs) -> Slide:
    selection, analysis = inputs.selection, inputs.analysis
    right, null = (words.percent(e.value(ACCURACY)) for e in (selection.chosen, analysis.baseline))
    name = words.clipped(selection.name, 60)
    title = f"{name} gets {right} of rows right"
    if selection.chosen.starts_at_class_share:  # It gives up accuracy to find the rare class.
        found = words.percent(selection.chosen.value(SENSITIVITY))
        title = f"{name} finds {found} of the {words.quoted(analysis.run.plan.positive)} rows"
    elif not selection.chosen.is_baseline:
        title += f", against {null} for the commonest answer"
    auc = statements.score_text(selection.chosen, AUC)
    points = [
        f"It has {auc}. Guessing gives 0.5, and perfection 1.",
        f"It has {statements.score_text(selection.chosen, ACCURACY)}.",
        statements.about_test(inputs),
    ]
    chart = as_published(inputs, "roc", roc.roc(selection), selection.name)
    return Slide(title, tuple(filter(None, points)), chart=chart)


def _mistakes_slide(inputs: ReportInputs) -> Slide:
    selection, analysis = inputs.selection, inputs.analysis
    chosen, classes = selection.chosen, analysis.run.problem.classes
    if analysis.positive is None:
        pairs = tables.confused_pairs(analysis, chosen)
        if not len(pairs):
            return Slide("It made no mistake on the rows tested", chart=roc.confusion(selection))
        actual, predicted = (_short(field.text(0)) for field in pairs.fields[:2])
        table = pairs.taking(range(min(len(pairs), _MOST_ROWS)))
        title = f"Its commonest mistake is to take {actual} for {predicted}"
        return Slide(title, table=table, chart=roc.confusion(selection))
    found, cleared = (chosen.value(METRICS[key]) for key in ("sensitivity", "specificity"))
    title = (
        f"It finds {words.share(found)} of the {_short(classes[selection.code])} rows, and falsely "
        f"flags {words.share(1 - cleared)} of the others"
    )
    points = statements.at_threshold(analysis, chosen)
    if chosen.threshold:
        points.insert(0, f"The threshold is {thresholds.threshold_text(chosen)}.")
        points.append("Another threshold would trade missed rows against false alarms.")
    if chosen.sample.is_weighted:
        points.append("The counts are weighted.")
    return Slide(title, tuple(points), roc.confusion(selection).table())


def _drivers_slide(inputs: ReportInputs) -> Slide | None:
    selection = inputs.selection
    ranked = statements.ranked_drivers(inputs)
    if not ranked:
        return None
    answer, caveat = statements.about_drivers(inputs, ranked)
    if inputs.model and point_total(inputs.model.model):
        card = by_hand.card_chart(inputs.model, selection.code, selection.title)
        return Slide(answer.removesuffix("."), (card.reading, caveat), chart=card)
    measure = "Mean change in the chance"
    meaning = "A longer bar is a column that moves the predictions more."
    if study := selection.study("importance"):
        measure = f"Fall in {words.mid_sentence(METRICS[study.metric].name)} when shuffled"
        meaning = "A longer bar is a column without which the predictions get worse."
    rows = [(selection.title(each.columns[0]), each.value) for each in ranked[:_MOST_ROWS]]
    bars = table_of("", ["Column", (measure, words.decimal)], rows)
    return Slide(answer.removesuffix("."), (meaning, caveat), bars=bars)


def _action_slide(inputs: ReportInputs) -> Slide:
    selection, analysis = inputs.selection, inputs.analysis
    if selection.chosen.is_baseline or not analysis.has_signal:
        points = (
            "Nothing has been shown to do better than the commonest answer.",
            "More rows, or other columns, are needed before a model can guide a decision.",
        )
        return Slide("Do not act on these predictions yet", points)
    first = ("Settle the doubts on the next slide first.",) if statements.doubts(inputs) else ()
    if analysis.positive is None:
        share, right = statements.when_sure(selection, statements.SURE)
        title = f"No prediction is {statements.SURE:.0%} sure, so each needs checking"
        if share:
            title = (
                f"It is sure of {words.share(share)} of rows, and right in "
                f"{words.share(right)} of those"
            )
        points = (
            f"“Sure” means a chance of {statements.SURE:.0%} or more for one class.",
            "Where a mistake is costly, have a person check the rows that it is less sure of.",
        )
        return Slide(title, (*first, *points), statements.sureness_table(selection))
    profit = inputs.profit
    chosen = profit.chosen
    title = (
        f"Start at the top of the list: the first {chosen.acted:,} rows held {chosen.caught:,.0f} "
        f"of the {profit.gains.cases[-1]:,.0f} cases"
    )
    if profit.is_new or profit.cost_benefit.is_priced:
        title = profit.headline.removesuffix(".")
    points = (f"A case is {_short(profit.class_name)}. {profit.reading}", profit.basis)
    return Slide(title, (*first, *points), chart=profit.chart())


def _caveats_slide(inputs: ReportInputs) -> Slide:
    points = list(statements.limitations(inputs))
    if len(points) > _MOST_CAVEATS:
        points[_MOST_CAVEATS:] = [f"The report lists {len(points) - _MOST_CAVEATS} more."]
    title = "These figures hold only for cases like those in this data"
    if doubts := statements.doubts(inputs):
        title = f"The checks put these scores in doubt, for {words.counted(len(doubts), 'reason')}"
    return Slide(title, tuple(points) or ("The checks found nothing to report.",))
