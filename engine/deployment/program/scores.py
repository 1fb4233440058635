"""A linear or additive model as a sum of terms in users' units, and scores as probabilities."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.deployment.program.inputs import day_text
from engine.deployment.program.nodes import Node, call, choose, joined, named, node_of, sure
from engine.deployment.program.prepared import PreparedColumn, PreparedColumns, level_text
from engine.deployment.program.reading import Remark
from engine.deployment.shared_model import core_of
from engine.model.model import FittedEstimator, Model
from engine.model.parts import Expanded, Predictor
from engine.model.predictors import Constant, Linear
from engine.model.terms import PointTotal, Ramps

_NEVER = 1e-300
_WITHHOLDS = "␞"


@dataclass(frozen=True, eq=False)
class ScoreTerm:
    column: str
    meaning: str
    value: Node
    weights: Array  # For each class.


def columns_of(member: FittedEstimator, columns: PreparedColumns) -> list[PreparedColumn]:
    prepared = columns.of_form(member.form)
    chosen = core_of(member)[1]
    return prepared if chosen is None else [prepared[place] for place in chosen]


def is_sum(predictor: Predictor) -> bool:
    match predictor:
        case Constant() | Linear() | Expanded(Ramps() | PointTotal(), Linear()):
            return True
    return False


def terms_of(predictor: Predictor, columns: Sequence[PreparedColumn]) -> list[ScoreTerm]:
    """Return the start, and each column's terms. The first class scores 0, as only leads matter."""
    if isinstance(predictor, Constant):
        predictor = Linear(np.zeros((0, len(predictor.shares))), np.log(predictor.shares + _NEVER))
    ramps = None
    if isinstance(predictor, Expanded) and isinstance(predictor.terms, Ramps):
        ramps = predictor.terms
        predictor = predictor.predictor
    assert isinstance(predictor, Linear)
    weights = predictor.weights - predictor.weights[:, :1]
    terms = list(map(_straight, columns, weights))
    if ramps is not None:
        bends = zip(ramps.columns, ramps.knots, weights[ramps.plain :], strict=True)
        terms += [_bend(columns[place], knots, own) for place, knots, own in bends]
    order = {name: place for place, name in enumerate(dict.fromkeys(t.column for t in terms))}
    terms = [term for term in terms if term.weights.any() and term.value.value != 0]
    start = ScoreTerm("", "The start", node_of(1), predictor.intercepts - predictor.intercepts[0])
    return [start, *sorted(terms, key=lambda term: order[term.column])]


def _amount(column: PreparedColumn, value: float) -> str:
    return day_text(value) if column.is_day else words.brief(value)


def _straight(column: PreparedColumn, weights: Array) -> ScoreTerm:
    if column.level is not None:
        return ScoreTerm(
            column.name, f"1 if it is {level_text(column.level)}", column.value, weights
        )
    unit = "Days after" if column.is_day else "How far it is above"
    meaning = f"{unit} its mean, {_amount(column, column.centre)}"
    return ScoreTerm(column.name, meaning, column.value - column.centre, weights / column.scale)


def _bend(column: PreparedColumn, knots: Array, weights: Array) -> ScoreTerm:
    start, middle, end = (column.centre + knots.astype(float) * column.scale).tolist()
    meaning = f"A curve from 0 at {_amount(column, start)} to 1 at {_amount(column, end)}"
    return ScoreTerm(column.name, meaning, call("ramp", column.value, start, middle, end), weights)


def largest(nodes: Sequence[Node]) -> Node:
    return reduce(lambda first, second: call("max", first, second), nodes)


def softmax(scores: Sequence[Node]) -> list[Node]:
    top = named("Highest score", largest(scores))
    odds = [named("Odds, beside the likeliest class", call("decay", top - s)) for s in scores]
    total = named("Sum of the odds", call("sum", *odds))
    return [sure(each / total) for each in odds]


def for_all_classes(member: FittedEstimator, shares: Sequence[Node], classes: int) -> list[Node]:
    """Spread the learned classes' shares over all classes, and calibrate, as the estimator does."""
    learned = dict(zip(member.learned.tolist(), shares, strict=True))
    every = [learned.get(code, node_of(0)) for code in range(classes)]
    return _calibrated(every, member.calibration)


def _calibrated(every: Sequence[Node], calibration: Array | None) -> list[Node]:
    if calibration is None:
        return list(every)
    sharpness, *offsets = calibration.tolist()
    logs = [call("ln share", share + 1e-6) for share in every]
    return softmax([log * sharpness + offset for log, offset in zip(logs, offsets, strict=True)])


def at_prevalence(model: Model, probabilities: Sequence[Node]) -> list[Node]:
    probabilities = _calibrated(probabilities, model.calibration)
    if not model.class_factors:
        return list(probabilities)
    pairs = zip(probabilities, model.class_factors, strict=True)
    scaled = [named("Corrected to the prevalence", each * factor) for each, factor in pairs]
    total = named("Sum of the corrected shares", call("sum", *scaled))
    return [sure(each / total) for each in scaled]


def prediction(
    model: Model,
    probabilities: Sequence[Node],
    threshold: Node,
    name: Callable[[str], Node] = node_of,
) -> Node:
    names = [name(each) for each in model.classes]
    if model.threshold is not None and model.positive is not None:
        is_positive = probabilities[model.positive] >= threshold
        return choose(is_positive, names[model.positive], names[1 - model.positive])
    top = largest(probabilities)
    chosen = names[-1]
    for each, probability in zip(names[-2::-1], probabilities[-2::-1], strict=True):
        chosen = choose(probability >= top, each, chosen)
    return chosen


class Remarks(NamedTuple):
    text: Node
    withholds_answer: Node

    @classmethod
    def of(cls, remarks: Sequence[Remark]) -> "Remarks":
        """One marked text carries both, since a wide query has no columns to spare for two."""
        marks = (_WITHHOLDS if each.withholds_answer else "" for each in remarks)
        texts = (
            choose(e.applies, f"{m}{e.text} ", "") for e, m in zip(remarks, marks, strict=True)
        )
        marked = joined([node_of(""), *texts])
        plain = call("replace", marked, _WITHHOLDS, "")
        return cls(call("trim", plain), call("length", plain) < call("length", marked))

    def answer(self, probabilities: Sequence[Node]) -> list[Node]:
        return [choose(self.withholds_answer, None, each) for each in probabilities]
