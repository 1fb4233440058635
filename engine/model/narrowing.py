"""Cuts a model that chose its own columns down to those, so that it asks for no others."""

from dataclasses import replace
from itertools import compress

import numpy as np

from engine.common.arrays import Array
from engine.model.encoding import Encoding
from engine.model.model import Model
from engine.model.parts import Expanded
from engine.model.predictors import Linear
from engine.model.preprocessor import Preprocessor
from engine.model.terms import PointTotal


def chooses_columns(model: Model) -> bool:
    return model.members[0].form == "unfilled"


def _owners(encoding: Encoding) -> Array:
    return encoding.owners[encoding.preprocessor.sources("scaled")]


def chosen_columns(model: Model) -> Array:
    """Return the positions of the columns that a short model or a points score uses."""
    match model.members[0].predictor:
        case Expanded(PointTotal() as card):
            return np.unique(_owners(model.encoding)[card.columns])
        case Linear(weights):
            return np.unique(_owners(model.encoding)[weights.any(axis=1)])
    return np.zeros(0, int)


def narrowed(model: Model) -> tuple[Model, Array]:
    """Return the same model on only its own columns, and their positions. It keeps at least one."""
    encoding, member = model.encoding, model.members[0]
    columns = chosen_columns(model) if len(chosen_columns(model)) else np.zeros(1, int)
    is_kept = np.isin(_owners(encoding), columns)
    predictor = member.predictor
    match predictor:
        case Expanded(PointTotal() as card, line):
            terms = (np.cumsum(is_kept) - 1)[card.columns]
            predictor = Expanded(replace(card, columns=terms), line)
        case Linear(weights, intercepts):
            predictor = Linear(weights[is_kept] if is_kept.any() else 0 * weights[:1], intercepts)
    narrow = Encoding(
        tuple(encoding.encoders[each] for each in columns),
        _only(encoding.preprocessor, np.isin(encoding.owners, columns)),
    )
    member = replace(member, form="scaled", predictor=predictor)
    return replace(model, encoding=narrow, members=(member,)), columns


def _only(whole: Preprocessor, is_kept: Array) -> Preprocessor:
    """Keep some raw inputs, and no estimates of blanks, which would read the others."""
    numbers, categories = is_kept[whole.numbers], is_kept[whole.categories]
    among_inputs, among_numbers = np.cumsum(is_kept) - 1, np.cumsum(numbers) - 1
    return Preprocessor(
        numbers=among_inputs[whole.numbers[numbers]],
        centres=whole.centres[numbers],
        scales=whole.scales[numbers],
        flagged=among_numbers[whole.flagged[numbers[whole.flagged]]],
        categories=among_inputs[whole.categories[categories]],
        slots=tuple(compress(whole.slots, categories)),
        ranks=tuple(compress(whole.ranks, categories)),
        bounded=among_numbers[whole.bounded[numbers[whole.bounded]]],
        bounds=whole.bounds[numbers[whole.bounded]],
        blank_rows=tuple(compress(whole.blank_rows, categories)),
    )
