"""What every shared model says of itself."""

from dataclasses import dataclass

from engine.common import words
from engine.common.class_words import outcome
from engine.data.schema import ColumnSchema
from engine.data.steps.base import OnNewData, Step
from engine.deployment.program.inputs import day_text
from engine.deployment.program.points import column_text
from engine.deployment.shared_model import SharedModel
from engine.reporting.charts.by_hand import HOW_TO_ADD, NOTHING_FOUND
from engine.stats.metrics import METRICS


@dataclass(frozen=True)
class Description:
    title: str
    facts: dict[str, str]  # Each under its heading.
    steps: tuple[str, ...]
    training_data: str  # This and the next are also among the facts.
    performance: str
    points: dict[str, str]  # The card of a points score, as further facts.


def describe(shared: SharedModel) -> Description:
    card = shared.card
    model = shared.model
    wording = card.wording
    target = words.quoted(wording.target)
    title = f"Which class of {target}?"
    if model.positive is not None:
        positive = model.classes[model.positive]
        title = f"The chance that {target} is {words.quoted(positive)}"
        if wording.is_named(positive):
            title = f"The chance of {outcome(wording, positive)}"
    training_data = (
        f"{card.name}, fitted in Foldwise on {wording.counted_cases(card.rows)} of "
        f"{words.quoted(card.dataset)}{card.recalibrated}. It suits {wording.new_rows} that are "
        f"like {'the latter' if card.recalibrations else 'those'}."
    )
    if card.class_factors and card.plan.prevalence:
        training_data += (
            f" Its chances are corrected to a prevalence of {100 * card.plan.prevalence:g}%."
        )
    performance = _how_well(shared)
    classes = (
        words.quoted(name) + (f" ({wording.members(name)})" if wording.is_named(name) else "")
        for name in model.classes
    )
    facts = {
        "What it predicts": f"{target}, which is one of {words.listed(classes, 12)}.",
        "From what data": training_data,
        "How well": performance,
        "Threshold": _decision(shared),
        "Blanks": "A blank means “not known”, and is treated as in Foldwise. It is not zero.",
    }
    # The steps that mended a raw table are not repeated here, and may name a person.
    steps = tuple(map(_describe_step, shared.recipe.steps[max(shared.recipe.start - 1, 0) :]))
    return Description(title, facts, steps, training_data, performance, _points(shared))


def _points(shared: SharedModel) -> dict[str, str]:
    if (card := shared.points) is None:
        return {}
    facts = {"The card": HOW_TO_ADD if card.conditions else NOTHING_FOUND}
    for name in dict.fromkeys(each.schema.name for each in card.conditions):
        facts[f"Points of {words.quoted(name)}"] = f"{column_text(card, name)}."
    risks = zip(card.totals, map(words.percent, card.risks), strict=True)
    return facts | {"Risk by total": "; ".join(f"{total}: {risk}" for total, risk in risks) + "."}


def hint(schema: ColumnSchema) -> str:
    """Return advice on what to type for a number or a date."""
    if schema.least is None or schema.most is None:
        return ""
    if schema.kind == "date":
        return f"Seen from about {day_text(schema.least)[:7]} to {day_text(schema.most)[:7]}"
    least, most = (_amount(each, schema) for each in (schema.least, schema.most))
    unit = schema.notation.unit
    seen = f"Seen from about {least} to {most}"
    if unit == "%":
        return f"In percent. {seen}"
    return f"In {unit}. {seen}" if unit else seen


def _amount(value: float, schema: ColumnSchema) -> str:
    return words.number(float(f"{value:.12g}")).replace(".", schema.notation.decimal or ".")


def _how_well(shared: SharedModel) -> str:
    card = shared.card
    keys = ["auc", "accuracy"]
    if shared.model.positive is not None:
        keys += ["sensitivity", "specificity"]
    scores = [
        f"{words.mid_sentence(METRICS[key].name)} {METRICS[key].show(value)}"
        for key in keys
        if (value := card.scores.get(key)) is not None
    ]
    if not scores:
        return "It has not been validated."
    text = f"By {card.scheme}: {words.listed(scores)}."
    if card.scores.get("auc") is not None:
        text += " An AUC of 0.5 is guessing, and 1 is perfect."
    return text


def _decision(shared: SharedModel) -> str:
    model = shared.model
    if model.threshold is None or model.positive is None:
        return "The prediction is the likeliest class."
    positive = words.quoted(model.classes[model.positive])
    return f"The prediction is {positive} when its chance is at least {100 * model.threshold:.4g}%."


def _describe_step(step: Step) -> str:
    if step.on_new_data is OnNewData.LOOK_UP:
        advice = "That table is not included, so give those columns with each case."
        return f"{step.describe()}. {advice}"
    if step.on_new_data is OnNewData.REBUILD:
        return (
            f"In Foldwise, the cases were made from rawer rows: {step.describe()}. This file "
            "cannot do that, so give it the columns that result, as Foldwise's list has them."
        )
    if step.is_reshaping:
        return f"{step.describe()} (only for training)."
    return f"{step.describe()}."
