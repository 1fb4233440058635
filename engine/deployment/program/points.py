"""A points score as its card has it: each column's points, their total, and the log-odds."""

from dataclasses import dataclass

from engine.common import words
from engine.deployment.program.nodes import Node, call, choose, node_of
from engine.deployment.program.prepared import PreparedColumns
from engine.deployment.program.scores import ScoreTerm
from engine.deployment.shared_model import SharedModel
from engine.inspection.points_card import PointsCard
from engine.model.parts import Expanded
from engine.model.predictors import Linear
from engine.model.terms import PointTotal


def column_text(card: PointsCard, name: str) -> str:
    own = (each for each in card.conditions if each.schema.name == name)
    return "; ".join(f"{words.counted(each.points, 'point')} for {each.text}" for each in own)


@dataclass(frozen=True)
class CardTerms:
    terms: list[ScoreTerm]  # The start, and then one for each column.
    total: Node

    @classmethod
    def of(cls, shared: SharedModel, columns: PreparedColumns) -> "CardTerms | None":
        card, model = shared.points, shared.model
        if card is None:
            return None
        predictor = model.members[0].predictor
        assert isinstance(predictor, Expanded)
        fitted, line = predictor.terms, predictor.predictor
        assert isinstance(fitted, PointTotal) and isinstance(line, Linear)
        prepared = columns.of_form("scaled")
        sources = model.encoding.preprocessor.sources("scaled")[fitted.columns]
        weights = card.sign * (line.weights[0] - line.weights[0, 0])
        start = line.intercepts - line.intercepts[0] - card.offset * weights
        terms = []
        for place, shift in card.shifts.items():
            own = fitted.only(sources == place)
            each = zip(own.columns, own.cuts.tolist(), own.points.tolist(), strict=True)
            met = (choose(prepared[at].value >= cut, card.sign * n, 0) for at, cut, n in each)
            name = model.inputs[model.encoding.owners[place]].name
            terms.append(
                ScoreTerm(name, column_text(card, name), call("sum", shift, *met), weights)
            )
        total = call("sum", node_of(0), *(each.value for each in terms))
        return cls([ScoreTerm("", "The start", node_of(1), start), *terms], total)
