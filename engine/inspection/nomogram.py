"""A two-class logistic model as scales of points, which are read off and added up by hand."""

import math
from dataclasses import dataclass

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.schema import ColumnSchema
from engine.inspection.explainer import Explainer
from engine.inspection.inputs import BLANK, inputs_of
from engine.inspection.odds import equation_of

MOST_SCALES = 20
_MOST_LEVELS = 15
_LONGEST = 100  # Points, on the scale of the strongest column.
_SLIGHTEST = 1e-6  # In log-odds.
_RISKS = (0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5)


@dataclass(frozen=True, eq=False)
class ColumnScale:
    schema: ColumnSchema
    labels: tuple[str, ...]
    points: Array


@dataclass(frozen=True, eq=False)
class PointScales:
    columns: tuple[ColumnScale, ...]
    start: float  # The log-odds at a total of 0,
    slope: float  # and what each point adds.

    @property
    def most(self) -> float:
        return float(sum(each.points.max() for each in self.columns))

    def risk_marks(self) -> list[tuple[float, float]]:
        """Return round risks, each with the total that gives it."""
        low, high = np.exp(-np.logaddexp(0, -self.start - np.array([0, self.slope * self.most])))
        risks = sorted({*_RISKS, *(round(1 - each, 3) for each in _RISKS)})
        if sum(low <= each <= high for each in risks) < 5 and high > low:
            risks = round_values(low, high)
        totals = [(math.log(p / (1 - p)) - self.start) / self.slope for p in risks if 0 < p < 1]
        pairs = zip((p for p in risks if 0 < p < 1), totals, strict=True)
        return [(risk, total) for risk, total in pairs if 0 <= total <= self.most]


def round_values(low: float, high: float, least_step: float = 0) -> list[float]:
    """Return up to a dozen evenly spaced round numbers between the two."""
    power = 10.0 ** math.floor(math.log10((high - low) / 10))
    step = next(power * each for each in (1, 2, 5, 10, 20) if 11 * power * each >= high - low)
    step = max(step, least_step)
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [float(f"{count * step:.12g}") for count in counts]


def point_scales(explainer: Explainer, code: int) -> PointScales:
    """Raise InputError, with the reason, for a model that cannot be drawn so."""
    if len(explainer.model.classes) != 2:
        raise InputError("A nomogram is for two classes.")
    equation = equation_of(explainer, code, True)
    effects: list[tuple[ColumnSchema, dict[str, float]]] = []
    for own in inputs_of(explainer):
        schema = own.schema
        terms = {t.level: t.coefficient for t in equation.terms if t.input.name == own.name}
        if not any(terms.values()):
            continue
        if own.part or len(own.levels) > _MOST_LEVELS:
            raise InputError(
                f"A nomogram has no scale for {words.quoted(schema.name)}, which holds dates, free "
                f"text or over {_MOST_LEVELS} categories. Leave it out, or cut or merge its values."
            )
        if own.levels:
            names = [name for name in own.levels.values() if name != BLANK or len(terms) == 1]
            effects.append((schema, {name: terms.get(name, 0.0) for name in names}))
        elif slope := terms.get(None):
            values = _marked_values(schema, equation.bounds.get(own.name))
            effects.append((schema, {words.number(each): slope * each for each in values}))
    longest = max((max(e.values()) - min(e.values()) for _, e in effects), default=0)
    if longest < _SLIGHTEST:
        raise InputError("This model gives every case the same chance, so it has no nomogram.")
    if len(effects) > MOST_SCALES:
        raise InputError(
            f"A nomogram has room for {MOST_SCALES} columns, and this model has {len(effects)}. "
            "Run the short model, which takes fewer."
        )
    slope = longest / _LONGEST
    columns = tuple(
        ColumnScale(schema, tuple(own), (np.array([*own.values()]) - min(own.values())) / slope)
        for schema, own in effects
    )
    start = equation.intercept + sum(min(own.values()) for _, own in effects)
    return PointScales(columns, start, slope)


def _marked_values(schema: ColumnSchema, bounds: tuple[float, float] | None) -> list[float]:
    """Return round values over the range within which the model is a straight line."""
    least, most = bounds or (-math.inf, math.inf)
    low, high = max(schema.least or 0, least), min(schema.most or 0, most)
    if high <= low:
        return [low]
    inner = round_values(low, high, 1 if schema.places == 0 else 0)
    ends = [each for each in (low, high) if each not in (least, most) or len(inner) < 2]
    return sorted({float(f"{each:.12g}") for each in (*inner, *ends)})
