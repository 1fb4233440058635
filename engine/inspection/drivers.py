"""The columns that a model goes by, and how: importance, partial dependence and top terms."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from engine.common.arrays import Array
from engine.data.prose import words_of
from engine.data.schema import ColumnSchema
from engine.evaluation.studies import RankedDriver, untested_driver
from engine.inspection.explainer import Explainer, inputs_for
from engine.inspection.path_evaluators import AdditivePathEvaluator
from engine.model.summaries import ColumnSummary
from engine.model.words import WordEncoder

Trend = Literal["rises", "falls", "valley", "peak", "uneven", "flat"]
Direction = Literal["up", "down", "mixed"]
_MOST_CURVES = 100
_CURVES_BY_COLUMNS = 200_000
_DIRECTIONS: dict[Trend, Direction] = {"rises": "up", "falls": "down"}
MOST_LEVELS = 20
_POINTS = 15
_WOBBLE = 0.25  # Of a curve's height: a smaller turn against its trend does not count.
_WIDE = 300  # Inputs, beyond which fewer made-up rows must do.


@dataclass(frozen=True, eq=False)
class PartialDependence:
    values: Array  # Numbers or days in order, or the codes of the commonest levels.
    chances: Array  # Values by classes.
    scores: Array  # Likewise, the mean logarithm of the chance.
    when_blank: Array | None  # Each class's chance, if training rows had blanks there.

    @property
    def moved_most(self) -> int:
        """The class whose chance it changes most."""
        return int(np.ptp(self.chances, axis=0).argmax())

    def shape(self, code: int) -> Trend:
        curve = self.chances[:, code]
        if np.ptp(curve) < 1e-9:
            return "flat"
        if len(curve) > _POINTS:  # A lone tree's curve is jagged.
            curve = np.convolve(np.pad(curve, 2, mode="edge"), np.full(5, 0.2), "valid")
        wobble = _WOBBLE * np.ptp(curve)
        if _fall(curve) <= wobble:
            return "rises"
        if _fall(-curve) <= wobble:
            return "falls"
        low, high = int(curve.argmin()), int(curve.argmax())
        if max(_fall(-curve[: low + 1]), _fall(curve[low:])) <= wobble:
            return "valley"
        if max(_fall(curve[: high + 1]), _fall(-curve[high:])) <= wobble:
            return "peak"
        return "uneven"


def _fall(curve: Array) -> float:
    """Return the most that the curve ever drops below an earlier point."""
    return float((np.maximum.accumulate(curve) - curve).max())


def partial_dependence(explainer: Explainer, place: int) -> PartialDependence | None:
    """Average the probabilities over background rows, with one column set to each value in turn.

    Return None for a text, and for a column that was always blank.
    """
    schema, encoding = explainer.columns[place], explainer.model.encoding
    values = _grid(schema, explainer.summaries[place])
    if not len(values):
        return None
    background = (
        explainer.background if len(encoding.owners) > _WIDE else explainer.large_background
    )
    settings = np.repeat(np.r_[values, np.nan], len(background))
    if schema.kind == "date" and np.ptp(values) > 60:  # Or each point would show its weekday.
        settings = settings + np.tile(np.arange(len(background)) % 7 - 3, len(values) + 1)
    raw = np.tile(background, (len(values) + 1, 1))
    raw[:, encoding.owners == place] = inputs_for(schema, encoding.encoders[place], settings)
    chances = explainer.predict_proba(raw).reshape(len(values) + 1, len(background), -1)
    means, scores = chances.mean(axis=1), np.log(np.maximum(chances, 1e-300)).mean(axis=1)
    has_blanks = explainer.summaries[place].blank > 0
    return PartialDependence(values, means[:-1], scores[:-1], means[-1] if has_blanks else None)


def _grid(schema: ColumnSchema, summary: ColumnSummary) -> Array:
    """Choose the values to try, less the far tails, where a model has had little to go by."""
    if len(summary.shares):
        commonest = np.argsort(-summary.shares, kind="stable")[:MOST_LEVELS]
        if schema.kind == "category":
            commonest = commonest[np.isin(commonest, schema.named_codes)]
        return np.sort(commonest[summary.shares[commonest] > 0]).astype(float)
    if not len(summary.quantiles):
        return np.zeros(0)
    for quantiles in (summary.quantiles[2:-2], summary.quantiles):
        distinct = np.unique(quantiles)
        if len(distinct) > _POINTS:
            by_share = quantiles[np.linspace(0, len(quantiles) - 1, _POINTS).astype(int)]
            return np.unique(np.r_[by_share, np.linspace(distinct[0], distinct[-1], _POINTS)])
        if len(distinct) > 1:
            return distinct
    return np.unique([schema.least or 0.0, schema.most or 0.0])


def top_terms(
    explainer: Explainer, place: int, code: int, count: int, within: str | None = None
) -> list[tuple[str, float]]:
    """Return the terms, of all or of one text, that speak most for a class, and then against."""
    encoder = explainer.model.encoding.encoders[place]
    assert isinstance(encoder, WordEncoder)
    if encoder.weights.shape[1] == 1:
        weights = encoder.weights[:, 0] if code else -encoder.weights[:, 0]
    else:
        weights = encoder.weights[:, code]
    if within is not None:
        own = words_of(within)
        held = {*own, *map(" ".join, pairwise(own))}
        weights = weights * encoder.idf * [term in held for term in encoder.terms]
    order = np.argsort(-weights, kind="stable")
    chosen = [at for at in order[:count] if weights[at] > 0]
    chosen += [at for at in order[-count:] if weights[at] < 0]
    return [(_readable(encoder.terms[at]), float(weights[at])) for at in chosen]


def _readable(term: str) -> str:
    """Spell out a long number, of which the encoder keeps only the length."""
    return " ".join(
        f"({len(word)} digits)" if len(word) > 2 and not word.strip("0") else word
        for word in term.split(" ")
    )


@dataclass(frozen=True)
class Driver:
    column: str
    importance: float
    direction: Direction | None = None  # Of a number,
    code: int | None = None  # for this class: the positive one, or else the one that it moves most.


def drivers_of(explainer: Explainer) -> list[Driver]:
    """Rank by held-out importance where the model has it, and otherwise by `own_importance`."""
    held_out = explainer.training_summary.importance
    sizes = own_importance(explainer) if held_out is None else held_out.falls
    order = np.argsort(-sizes, kind="stable").tolist()
    curves = min(_MOST_CURVES, _CURVES_BY_COLUMNS // len(order))
    rough_directions = _rough_directions(explainer) if len(order) > curves else {}
    drivers = []
    for rank, place in enumerate(order):
        schema = explainer.columns[place]
        direction, code = None, None
        if schema.kind == "number":
            if rank < curves:
                direction, code = _direction(explainer, place)
            else:
                direction, code = rough_directions[place]
        drivers.append(Driver(schema.name, float(sizes[place]), direction, code))
    return drivers


def own_importance(explainer: Explainer) -> Array:
    """Return how far each column moves background rows' probabilities, over-fitted or not."""
    return np.abs(_moves(explainer)[1]).mean(axis=(0, 2))


def rank_by_own_importance(explainer: Explainer) -> list[RankedDriver]:
    """Rank the columns of a table too wide to be measured on held-out rows."""
    sizes = own_importance(explainer)
    order = np.argsort(-sizes, kind="stable")
    return [untested_driver(explainer.columns[at].name, float(sizes[at])) for at in order]


def _direction(explainer: Explainer, place: int) -> tuple[Direction, int | None]:
    effect, code = partial_dependence(explainer, place), explainer.model.positive
    if effect is None:
        return "mixed", code
    code = effect.moved_most if code is None else code
    return _DIRECTIONS.get(effect.shape(code), "mixed"), code


def _rough_directions(explainer: Explainer) -> dict[int, tuple[Direction, int | None]]:
    """Read every column's direction at once and roughly, for the weak ones of a wide table."""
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
    """Return changes of value (rows by columns), and those of probability (by classes too)."""
    model, raw = explainer.model, explainer.background
    owners = model.encoding.owners
    firsts = np.searchsorted(owners, np.arange(len(explainer.columns)))
    if all(isinstance(evaluator, AdditivePathEvaluator) for evaluator in explainer.evaluators):
        values = np.nan_to_num(raw[:, firsts])
        each = [explainer.shapley(raw, code).contributions for code in range(len(model.classes))]
        return values - values.mean(axis=0), np.stack(each, axis=2)
    others, before = np.roll(raw, 1, axis=0), explainer.predict_proba(raw)
    moves = np.zeros((len(raw), len(firsts), len(model.classes)))
    for place in np.unique(
        np.concatenate([evaluator.columns for evaluator in explainer.evaluators])
    ):
        moves[:, place] = explainer.predict_proba(np.where(owners == place, others, raw)) - before
    return np.nan_to_num((others - raw)[:, firsts]), moves
