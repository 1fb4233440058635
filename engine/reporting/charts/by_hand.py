"""A points score's card and a logistic model's nomogram, as tables and as charts."""

from collections.abc import Callable

from engine.common import words
from engine.common.arrays import Array
from engine.common.class_words import outcome
from engine.common.table import Table, table_of
from engine.inspection.case_interval import chance_interval
from engine.inspection.explainer import Explainer
from engine.inspection.nomogram import point_scales, round_values
from engine.inspection.points_card import PointsCard, points_card, total_of
from engine.plotting.shapes import Nomogram, Scale, ScoreCard
from engine.prediction.trained_model import TrainedModel

Title = Callable[[str], str]
HOW_TO_ADD = (
    "Add the points of every condition that holds, and look up the total. Any other value scores "
    "0, and so does a blank unless a condition names it."
)
NOTHING_FOUND = "No condition told the classes apart, so the risk is the same for all."


def _outcome(trained: TrainedModel, code: int) -> str:
    return outcome(trained.card.wording, trained.card.classes[code])


def _origin(trained: TrainedModel) -> str:
    card = trained.card
    text = f"{card.name}, fitted on {card.wording.counted_cases(card.rows)}."
    if card.class_factors and card.plan.prevalence:
        text += f" Risks are corrected to a prevalence of {100 * card.plan.prevalence:g}%."
    return text


def card_of(trained: TrainedModel, code: int | None = None) -> PointsCard:
    card = points_card(trained.model, code)
    assert card is not None
    return card


def card_chart(trained: TrainedModel, code: int | None = None, title: Title = str) -> ScoreCard:
    """Return the card of a points score, for this class or else the positive one."""
    card = card_of(trained, code)
    how = HOW_TO_ADD if card.conditions else NOTHING_FOUND
    return ScoreCard(
        f"Points score for {_outcome(trained, card.code)}",
        f"{how} {_origin(trained)}",
        tuple((title(each.schema.name), each.text, each.points) for each in card.conditions),
        card.totals,
        tuple(card.risks.tolist()),
        how,
    )


def card_tables(trained: TrainedModel, code: int | None = None, title: Title = str) -> list[Table]:
    """Return the card's conditions, if it has any, and the risk at each total."""
    chart = card_chart(trained, code, title)
    points = table_of(
        chart.title, ["Column", "Condition", ("Points", str)], chart.lines, HOW_TO_ADD
    )
    risks = table_of(
        "The risk at each total of points",
        [("Total", str), ("Risk", words.percent)],
        zip(chart.totals, chart.risks, strict=True),
        _origin(trained) if chart.lines else chart.caption,
    )
    return [points, risks] if chart.lines else [risks]


def case_note(explainer: Explainer, raw: Array, code: int) -> str:
    """Return a sentence on one case's total of points or its interval, if it has either."""
    if card := points_card(explainer.model, code):
        total = int(total_of(card, explainer.model, raw)[0])
        return f"Its total on the card is {words.counted(total, 'point')}."
    if interval := chance_interval(explainer, raw, code):
        low, high = map(words.percent, interval)
        return f"The 95% interval is {low} to {high}."
    return ""


def nomogram(trained: TrainedModel, code: int, title: Title = str) -> Nomogram:
    """Raise InputError, with the reason, for a model that cannot be drawn so."""
    scales = point_scales(trained.explainer, code)

    def ruler(name: str, most: float) -> Scale:
        values = round_values(0, most)
        return Scale(name, tuple(map(words.number, values)), tuple(values), most)

    columns = []
    for each in scales.columns:
        name, unit = title(each.schema.name), each.schema.notation.unit
        name = f"{name} ({unit})" if unit and unit not in name else name
        points = tuple(each.points.tolist())
        columns.append(Scale(name, each.labels, points, 100, not each.schema.is_coded))
    marks = scales.risk_marks()
    labels = tuple(f"{100 * risk:.6g}%" for risk, _ in marks)
    risks = Scale("Risk", labels, tuple(total for _, total in marks), scales.most)
    how = (
        "Read each column's points on the top scale, add them up, and read the risk under the "
        f"total. It is for {trained.card.wording.rows} with no blanks."
    )
    return Nomogram(
        f"Nomogram for {_outcome(trained, code)}",
        f"{how} {_origin(trained)}",
        (ruler("Points", 100), *columns, ruler("Total points", scales.most), risks),
        how,
    )
