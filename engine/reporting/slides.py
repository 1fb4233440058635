"""A deck for a manager. Each title is a finding, and statistics wait for the appendix."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from engine.common import words
from engine.common.class_words import predicate
from engine.common.table import FieldHeading, Table, table_of
from engine.common.wording import KeyFigure
from engine.evaluation.added_value import main_comparison
from engine.inspection.points_card import point_total
from engine.plotting.figures import FigureSettings
from engine.plotting.shapes import Chart
from engine.profiling.columns import rows_figure
from engine.reporting import advice, statements
from engine.reporting.advice import Note, short_name
from engine.reporting.charts import by_hand, roc
from engine.reporting.inputs import ReportInputs
from engine.reporting.results import tables, thresholds
from engine.reporting.results.added_value import comparison_sentence
from engine.reporting.results.brief import spoken_name
from engine.stats.metrics import ACCURACY, AUC, METRICS, SENSITIVITY, SPECIFICITY
from engine.validation.schemes import describe

_MOST_BARS = 8
_MOST_PAIRS = 5
_MOST_LEADERS = 4
_MOST_NOTES = 5
_LONGEST_TARGET = 40
_AT_RANDOM = "It learned from some of the {rows} and was tested on the others."
_HOW_TESTED = {
    "k-fold": "It learned from most of the {rows} and was tested on the rest, each part in turn.",
    "leave-one-out": "Each {row} in turn was kept back, and predicted from all the others.",
    "grouped": "It learned from some groups of {rows} and was tested on other groups, in turn.",
    "time-ordered": "It learned from earlier {rows} and was tested on later ones.",
}


@dataclass(frozen=True)
class Hundred:
    """A hundred dots, of which a share is coloured."""

    share: float
    meaning: str  # Follows “46 of 100”.
    is_good: bool = True


@dataclass(frozen=True)
class Slide:
    title: str
    points: tuple[str, ...] = ()
    figures: tuple[KeyFigure, ...] = ()  # In a row of tiles under the title.
    notes: tuple[Note, ...] = ()  # Across the whole slide.
    hundreds: tuple[Hundred, ...] = ()
    table: Table | None = None
    chart: Chart | None = None
    bars: Table | None = None  # Names and numbers, for a chart that PowerPoint can edit.
    footnote: str = ""
    is_warning: bool = False


def slides_of(inputs: ReportInputs) -> list[Slide]:
    """Return the slides, of which the first is the cover."""
    if not advice.beats_guessing(inputs):
        body = [_no_signal_slide(inputs)]
    else:
        has_many = inputs.analysis.positive is None
        lead = _sureness_slide(inputs) if has_many else _worth_slide(inputs)
        if doubts := advice.grave_doubts(inputs):
            lead = _in_doubt(lead, doubts[0])
        mistakes = _confusions_slide(inputs) if has_many else _mistakes_slide(inputs)
        body = [lead, *filter(None, [_drivers_slide(inputs)]), mistakes]
    source = f"From {inputs.analysis.run.problem.dataset.name}, {date.today()}"
    lines = f"{advice.recommendation(inputs)}{_proviso(inputs, body[0])}.", source
    cover = Slide(inputs.title, lines, is_warning=body[0].is_warning)
    return [cover, *body, _data_slide(inputs), _cautions_slide(inputs), _appendix_slide(inputs)]


def _proviso(inputs: ReportInputs, lead: Slide) -> str:
    """A gain never stands alone on the cover without the assumption that it rests on."""
    if lead.is_warning or inputs.analysis.positive is None:
        return ""
    amounts = inputs.profit.cost_benefit
    return f", if acting works {100 * amounts.success:g}% of the time" if amounts.is_priced else ""


def _noun(inputs: ReportInputs) -> str:
    return "score" if inputs.selection.chosen.result.score else "model"


def _in_doubt(slide: Slide, doubt: str) -> Slide:
    return replace(
        slide,
        title="These figures are in doubt: settle that before acting on them",
        points=(doubt, *slide.points),
        footnote=f"They hold only if the doubt is cleared. {slide.footnote}",
        is_warning=True,
    )


def _no_signal_slide(inputs: ReportInputs) -> Slide:
    analysis, rows = inputs.analysis, inputs.wording.rows
    chosen = inputs.selection.chosen
    answer = short_name(inputs.wording.label(analysis.run.commonest_class))
    hundreds = [Hundred(analysis.baseline.value(ACCURACY), f"are right by always saying {answer}")]
    if not chosen.is_baseline:
        hundreds.insert(0, Hundred(chosen.value(ACCURACY), "are right by these predictions"))
    points = [
        "Any lead over guessing could be luck, so no gain is claimed.",
        f"More {rows}, or other facts about them, are needed before a model can guide a decision.",
    ]
    if analysis.recommended:
        better = spoken_name(analysis, analysis.recommended)
        points[1] = f"Use {better} instead, which does beat guessing."
    title = advice.recommendation(inputs)
    return Slide(title, tuple(points), hundreds=tuple(hundreds), is_warning=True)


def _worth_slide(inputs: ReportInputs) -> Slide:
    profit, wording = inputs.profit, inputs.wording
    footnote = f"Estimated from {wording.rows} that were kept back to test it."
    if profit.as_of:
        footnote = f"For everyone in the log on {profit.as_of}, going by how it did in the past."
    elif profit.is_new:
        footnote = f"For the list of {wording.new_rows}, going by how it did when it was tested."
    elif profit.is_weighted:
        footnote = "For a list like the population that the weighted data stands for."
    return Slide(
        advice.recommendation(inputs),
        (*advice.about_the_list(inputs)[:1], *_assumptions(inputs)),
        _worth_figures(inputs),
        chart=profit.chart(),
        footnote=f"{footnote} The shaded band is the likely range.",
        is_warning=profit.cost_benefit.is_priced and profit.chosen.gain_interval[0] <= 0,
    )


def _worth_figures(inputs: ReportInputs) -> tuple[KeyFigure, ...]:
    profit = inputs.profit
    if profit.cost_benefit.is_priced:
        *counts, gain = profit.figures
        return replace(gain, note=f"likely range: {gain.note}"), *counts
    if not (everyone := profit.gains.cases[-1]):
        return profit.figures
    share = words.share(profit.chosen.caught / everyone)
    effort = f"by acting on {words.share(profit.chosen.acted / profit.gains.rows)} of the list"
    return *profit.figures, KeyFigure(share, f"of all {profit.members}", effort)


def _assumptions(inputs: ReportInputs) -> Iterator[str]:
    profit, wording = inputs.profit, inputs.wording
    amounts, best = profit.cost_benefit, profit.best
    yield f"The budget covers {profit.chosen.acted:,} of {wording.counted(profit.gains.rows)}."
    if not amounts.is_priced:
        yield f"No amounts were given, so this counts {wording.rows}."
        yield "The cost of an action and the value of a success would turn it into money."
    else:
        cost, value = map(amounts.money.exact, (amounts.action_cost, amounts.case_value))
        if amounts.value_column:
            value = f"its {short_name(amounts.value_column)}"
        yield f"An action costs {cost}, and a success is worth {value}."
    if amounts.is_priced or amounts.success != 1:
        rate = f"{100 * amounts.success:g}%"
        yield f"Acting works {rate} of the time. That is an assumption, not a finding."
    if amounts.action_cost and not best.acted:
        yield "At these amounts, no budget clearly pays."
    elif amounts.action_cost and best.gain > profit.chosen.gain:
        top, gain = wording.counted(best.acted), profit.amount(best.gain)
        yield f"The top {top} would gain most: about {gain}."


def _sureness_slide(inputs: ReportInputs) -> Slide:
    selection, rows = inputs.selection, inputs.wording.rows
    share, right = statements.when_sure(selection, statements.SURE)
    guessed = words.of_hundred(inputs.analysis.baseline.value(ACCURACY))
    figures = [KeyFigure(words.of_hundred(share), f"{rows} get a sure answer")]
    if share:
        figures.append(KeyFigure(words.of_hundred(right), "sure answers are right"))
    overall = words.of_hundred(selection.chosen.value(ACCURACY))
    figures.append(KeyFigure(overall, "of all its answers are right", f"{guessed} by guessing"))
    points = (
        f"“Sure” means that it gives one answer a chance of {statements.SURE:.0%} or more.",
        f"Where a mistake is costly, have a person check the other {rows}.",
    )
    table = statements.sureness_table(selection)
    return Slide(advice.recommendation(inputs), points, tuple(figures), table=table)


def _drivers_slide(inputs: ReportInputs) -> Slide | None:
    selection = inputs.selection
    ranked = statements.ranked_drivers(inputs)
    if not ranked or not ranked[0].value > 0:
        return None
    answer, caveat = statements.about_drivers(inputs, ranked)
    title = answer.removesuffix(".")
    if inputs.model and point_total(inputs.model.model):
        card = by_hand.card_chart(inputs.model, selection.code, selection.title)
        how = "Add up the points that apply, and read the risk under the total."
        return Slide(title, (how, "It needs no computer.", caveat), chart=card)
    rows = [
        (selection.title(each.columns[0]), 100 * each.value / ranked[0].value)
        for each in ranked[:_MOST_BARS]
        if each.value >= 0.005 * ranked[0].value
    ]
    heading = "How much it relies on each (the strongest is 100)"
    bars = table_of(heading, ["Column", (heading, lambda size: f"{size:.0f}")], rows)
    points = ["The longer the bar, the more the predictions depend on that column.", caveat]
    if len(rows) < len(ranked):
        points.insert(1, f"These are the strongest {len(rows)} of {len(ranked):,} columns.")
    return Slide(title, tuple(points), bars=bars)


def _mistakes_slide(inputs: ReportInputs) -> Slide:
    chosen, members = inputs.selection.chosen, inputs.selection.members
    rows = inputs.wording.rows
    fair = chosen.cross_checked if chosen.is_by_rule else chosen
    found, flagged = fair.value(SENSITIVITY), 1 - fair.value(SPECIFICITY)
    title = (
        f"The {_noun(inputs)} finds {words.of_hundred(found)} {members}, and flags "
        f"{words.of_hundred(flagged)} others by mistake"
    )
    points = [f"It flags {rows} with a score {thresholds.threshold_text(chosen)}."]
    if chosen.scored.is_probability:
        points = [f"It flags {rows} whose chance is {100 * chosen.cut:.3g}% or more."]
    if not math.isnan(right := fair.value(METRICS["precision"])):
        points.append(f"When it flags one, it is right {words.share(right)} of the time.")
    points.append("Flagging more would find more, and raise more false alarms.")
    footnote = "These flags are separate from the budget, which takes the top of the list."
    if chosen.is_exploratory:
        footnote = "Where to flag was set by hand on this same data, so expect a little less."
    hundreds = (
        Hundred(found, f"{members} are found"),
        Hundred(flagged, "others are flagged by mistake", is_good=False),
    )
    return Slide(title, tuple(points), hundreds=hundreds, footnote=footnote)


def _confusions_slide(inputs: ReportInputs) -> Slide:
    chosen, wording = inputs.selection.chosen, inputs.wording
    right = chosen.value(ACCURACY)
    hundreds = (Hundred(right, f"{wording.rows} get the right answer"),)
    pairs = tables.confused_pairs(inputs.analysis, chosen)
    if not len(pairs):
        points = (f"A test cannot show that it is perfect: expect some on {wording.new_rows}.",)
        return Slide("The model made no mistake when it was tested", points, hundreds=hundreds)
    actual, predicted, counts = (field.values[:_MOST_PAIRS] for field in pairs.fields[:3])
    shares = [count / sum(pairs.fields[2].values) for count in counts]
    rows = list(zip(map(wording.label, actual), map(wording.label, predicted), shares, strict=True))
    headings: list[FieldHeading] = ["Really", "Taken for", ("Of all mistakes", words.share)]
    title = (
        f"The model gets {words.of_hundred(right)} right, and its commonest mistake is to take "
        f"{short_name(rows[0][0])} for {short_name(rows[0][1])}"
    )
    return Slide(title, hundreds=hundreds, table=table_of("Its commonest mistakes", headings, rows))


def _data_slide(inputs: ReportInputs) -> Slide:
    selection, wording, run = inputs.selection, inputs.wording, inputs.analysis.run
    problem, tested = run.problem, wording.counted(len(run.folds.once))
    title = f"The model was tested on {tested} that it had not learned from"
    how = _HOW_TESTED.get(run.scheme.key, _AT_RANDOM).format(row=wording.row, rows=wording.rows)
    names = [each.name for each in run.problem_of(selection.chosen.result.choice).inputs]
    if score := selection.chosen.result.score:
        title = f"The score was checked against what happened to {tested}"
        how, names = "The score existed already, so nothing was learned here.", [score.column]
    classes = KeyFigure(f"{len(problem.classes):,}", "possible answers")
    if inputs.analysis.positive is not None:
        share = words.of_hundred(problem.sample.class_shares[selection.code])
        weighted = "as weighted" if problem.sample.is_weighted else ""
        classes = KeyFigure(
            share,
            predicate(inputs.wording, inputs.analysis.run.problem.classes[inputs.selection.code]),
            weighted,
        )
    if problem.cut_offs and problem.cut_offs.horizon:
        title = f"The model was tested on what {tested} did later"
        how = "It learned from what was known on an earlier day, and was checked on what followed."
    figures = (
        rows_figure(problem, wording),
        classes,
        KeyFigure(f"{len(names):,}", "column to go by" if len(names) == 1 else "columns to go by"),
    )
    named = words.listed((short_name(selection.title(name)) for name in names), 3)
    target = words.clipped(selection.target, _LONGEST_TARGET)
    notes = [
        Note("The question", f"Can {short_name(selection.target)} be told from {named}?"),
        Note("The data", statements.inclusion_rule(problem, target, wording)),
        Note("The test", how),
    ]
    if separate := _separate_test(inputs):
        notes.append(Note("Separate test", separate))
    return Slide(title, figures=figures, notes=tuple(notes))


def _separate_test(inputs: ReportInputs) -> str:
    test, key = inputs.test, inputs.selection.chosen.key
    if not (test and inputs.tested):
        return ""
    file = short_name(test.run.problem.dataset.name)
    if key not in test.validated:
        return f"Other models were tested on {file}, but not this one."
    tested = inputs.tested.evaluations[key]
    metric = ACCURACY if inputs.analysis.positive is None else AUC
    if tested.has_too_few_rows or math.isnan(tested.value(metric)):
        return f"{file} has too few {inputs.wording.rows} of each kind to judge it by."
    if test.has_training_rows:
        return f"{file} holds {inputs.wording.rows} that it learned from, so is no fair test."
    text = "On {rows} in {file}, it got {now} right, against {before} here."
    if metric is AUC:
        text = (
            "On {rows} in {file}, it put {now} pairs with different outcomes in the right order, "
            "against {before} here. Guessing gets 50."
        )
    return text.format(
        rows=inputs.wording.counted(len(test.run.problem)),
        file=file,
        now=words.of_hundred(tested.value(metric)),
        before=words.of_hundred(inputs.selection.chosen.value(metric)),
    )


def _cautions_slide(inputs: ReportInputs) -> Slide:
    title = f"These figures hold only for {inputs.wording.rows} like those in this data"
    if doubts := advice.grave_doubts(inputs):
        title = f"The checks put these figures in doubt, for {words.counted(len(doubts), 'reason')}"
    notes = tuple(advice.cautions(inputs))[:_MOST_NOTES]
    footnote = "Foldwise's full report lists every limitation."
    return Slide(title, notes=notes, footnote=footnote, is_warning=bool(doubts))


def _appendix_slide(inputs: ReportInputs) -> Slide:
    selection, analysis = inputs.selection, inputs.analysis
    name, area = spoken_name(analysis, selection.chosen), AUC.show(selection.chosen.value(AUC))
    keys = list(dict.fromkeys([analysis.metric.key, "auc", "accuracy"]))
    if analysis.metric.has_interval:
        keys.insert(1, analysis.metric.key + tables.INTERVAL)
    wanted = [*analysis.ranked[:_MOST_LEADERS], selection.chosen, analysis.baseline]
    if comparison := main_comparison(analysis):
        wanted += [comparison.first, comparison.second]
    listed = [each.key for each in tables.listed_results(analysis)]
    rows = sorted({listed.index(each.key) for each in wanted})
    points = (
        "".join(comparison_sentence(analysis)),
        statements.why_not_recommended(inputs),
        statements.about_test(inputs),
    )
    chart = statements.as_published(inputs, "roc", roc.roc(selection), selection.name)
    others = (analysis.name(each) for each in analysis.ranked if each not in wanted)
    reworded = map(inputs.report_settings.figures.worded, others)
    footnote = f"By {describe(analysis.run.scheme)}."
    if len(rows) < len(listed):
        footnote += f" The report has all {len(analysis.ranked)} classifiers."
    return Slide(
        f"Appendix: {name} has an AUC of {area}, where guessing has 0.5 and perfection 1",
        tuple(filter(None, points)),
        table=tables.results_table(analysis, keys).taking(rows),
        chart=FigureSettings().hiding("roc", reworded).edited("roc", chart),
        footnote=footnote,
    )
