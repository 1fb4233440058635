"""The columns that a model goes by, strongest first, from the model alone."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.common.arrays import Array
from engine.evaluation.studies import RankedDriver
from engine.inspection.effects import Trend, partial_dependence
from engine.inspection.explainer import Explainer
from engine.inspection.path_evaluators import AdditivePathEvaluator

Direction = Literal["up", "down", "mixed"]
_MOST_CURVES = 100
_CURVES_BY_COLUMNS = 200_000
_DIRECTIONS: dict[Trend, Direction] = {"rises": "up", "falls": "down"}


@dataclass(frozen=True)
class Driver:
    column: str
    importance: float
    direction: Direction | None = None  # Of a number,
    code: int | None = None  # for this class: the positive one, or else the one that it moves most.


def drivers_of(explainer: Explainer) -> list[Driver]:
    """By held-out importance where the model has it, and otherwise by `own_importance`."""
    held_out = explainer.training_summary.importance
    sizes = own_importance(explainer) if held_out is None else held_out.falls
    order = np.argsort(-sizes, kind="stable").tolist()
    curves = min(_MOST_CURVES, _CURVES_BY_COLUMNS // len(order))
    leanings = _leanings(explainer) if len(order) > curves else {}
    drivers = []
    for rank, place in enumerate(order):
        known = explainer.columns[place]
        direction, code = None, None
        if known.kind == "number":
            direction, code = _direction(explainer, place) if rank < curves else leanings[place]
        drivers.append(Driver(known.name, float(sizes[place]), direction, code))
    return drivers


def own_importance(explainer: Explainer) -> Array:
    """How far each column moves the chances of made-up rows. It cannot tell use from over-use."""
    return np.abs(_moves(explainer)[1]).mean(axis=(0, 2))


def own_ranking(explainer: Explainer) -> list[RankedDriver]:
    """Rank the columns of a table too wide to be measured on held-out rows."""
    sizes = own_importance(explainer)
    order = np.argsort(-sizes, kind="stable")
    return [RankedDriver((explainer.columns[at].name,), float(sizes[at])) for at in order]


def _direction(explainer: Explainer, place: int) -> tuple[Direction, int | None]:
    effect, code = partial_dependence(explainer, place), explainer.model.positive
    if effect is None:
        return "mixed", code
    code = effect.moved_most if code is None else code
    return _DIRECTIONS.get(effect.shape(code), "mixed"), code


def _leanings(explainer: Explainer) -> dict[int, tuple[Direction, int | None]]:
    """A rougher reading of every column at once, for the weak ones of a wide table."""
    shifts, moves = _moves(explainer)
    found: dict[int, tuple[Direction, int | None]] = {}
    for place in range(len(explainer.columns)):
        sizes = np.abs(moves[:, place]).sum(axis=0)
        code = explainer.model.positive
        code = int(sizes.argmax()) if code is None else code
        agreement = np.sign(shifts[:, place]) @ moves[:, place, code]
        if abs(agreement) > sizes[code] / 2:
            found[place] = ("up" if agreement > 0 else "down", code)
        else:
            found[place] = ("mixed", code)
    return found


def _moves(explainer: Explainer) -> tuple[Array, Array]:
    """Rows by columns, a change of value; and by classes too, the change of chance it makes."""
    model, raw = explainer.model, explainer.background
    owners = model.encoding.owners
    firsts = np.searchsorted(owners, np.arange(len(explainer.columns)))
    if all(isinstance(walker, AdditivePathEvaluator) for walker in explainer.walkers):
        values = np.nan_to_num(raw[:, firsts])
        each = [explainer.shapley(raw, code).contributions for code in range(len(model.classes))]
        return values - values.mean(axis=0), np.stack(each, axis=2)
    others, before = np.roll(raw, 1, axis=0), explainer.predict_proba(raw)
    moves = np.zeros((len(raw), len(firsts), len(model.classes)))
    for place in np.unique(np.concatenate([walker.columns for walker in explainer.walkers])):
        moves[:, place] = explainer.predict_proba(np.where(owners == place, others, raw)) - before
    return np.nan_to_num((others - raw)[:, firsts]), moves
