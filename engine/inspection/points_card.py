"""A points score as a person adds it up: conditions that are worth whole points, and the risks.

Points and risks are found by putting cases to the model, so the card cannot differ from it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.data.schema import ColumnSchema
from engine.model.encoding import Features
from engine.model.model import Model
from engine.model.parts import Expanded
from engine.model.predictors import Linear
from engine.model.preprocessor import N_RESERVED
from engine.model.terms import PointTotal

_UNSEEN = -1.0  # The code of a category that training never saw.
_MOST_SPELLED_OUT = 3


@dataclass(frozen=True)
class Condition:
    """Some values of one column. A case meets at most one of a column's conditions."""

    schema: ColumnSchema
    points: int
    at_least: float | None = None
    below: float | None = None
    levels: tuple[str, ...] = ()
    other_than: tuple[str, ...] | None = None  # If given, every value but these meets it.
    blank: bool = False  # Whether a blank meets it.

    @property
    def text(self) -> str:
        filled = self._categories() if self.schema.is_coded else self._numbers()
        if not filled:
            return "blank"
        return f"{filled}, or blank" if self.blank else filled

    def _categories(self) -> str:
        named = " or ".join(self.levels)
        if self.other_than is None:
            return named
        if not self.other_than:
            return "not blank"
        others = f"anything but {' or '.join(self.other_than)}"
        return f"{named} ({others})" if 0 < len(self.levels) <= _MOST_SPELLED_OUT else others

    def _numbers(self) -> str:
        schema, low, high = self.schema, self.at_least, self.below
        unit = schema.notation.unit
        unit = f" {unit}" if unit and unit != "%" else unit
        if (schema.least, schema.most, schema.places) == (0, 1, 0) and {low, high} == {1, None}:
            return "is 1" if low else "is 0"
        if low is not None and high is not None:
            return f"{words.number(low)} to under {words.number(high)}{unit}"
        if low is not None:
            return f"at least {words.number(low)}{unit}"
        if high is not None:
            return f"under {words.number(high)}{unit}"
        return "" if self.other_than is None else "not blank"


@dataclass(frozen=True, eq=False)
class PointsCard:
    code: int  # The class that the points count towards.
    conditions: tuple[Condition, ...]  # Each is worth at least one point.
    totals: tuple[int, ...]  # Every total that a case can have, from 0 up,
    risks: Array  # and the model's chance at each.
    sign: int  # A total is this times the model's own sum of points,
    shifts: dict[int, int]  # plus these: for each raw input, what makes its fewest points 0.

    @property
    def offset(self) -> int:
        return sum(self.shifts.values())


def point_total(model: Model) -> PointTotal | None:
    """Return the conditions as they were fitted, if the model is a points score."""
    match [member.predictor for member in model.members]:
        case [Expanded(PointTotal() as terms)]:
            return terms
    return None


def total_of(card: PointsCard, model: Model, raw: Array) -> Array:
    """Return the card's total for each row of raw inputs."""
    terms = point_total(model)
    assert terms is not None
    own = terms.transform(model.encoding.preprocessor.transform(raw, "scaled"))[:, 0]
    return (card.sign * own + card.offset).round().astype(int)


def points_card(model: Model, code: int | None = None) -> PointsCard | None:
    """Return a points score's card for this class, or else for the positive one."""
    if (terms := point_total(model)) is None:
        return None
    code = next(each for each in (code, model.positive, 1) if each is not None)
    sign = 1 if _rises(model) == (code == 1) else -1
    terms = replace(terms, points=sign * terms.points)
    preprocessor = model.encoding.preprocessor
    sources = preprocessor.sources("scaled")[terms.columns]
    conditions: list[Condition] = []
    cases, shifts = {0: np.full(len(model.encoding.owners), np.nan)}, {}
    for place in np.unique(sources).tolist():
        options = list(_options(model, terms.only(sources == place), place))
        least = min(each.points for each, _ in options)
        shifts[place] = -least
        conditions += [replace(c, points=c.points - least) for c, _ in options if c.points > least]
        is_own = np.arange(len(model.encoding.owners)) == place
        cases = {
            total + each.points - least: np.where(is_own, value, case)
            for total, case in cases.items()
            for each, value in options
        }
    totals = tuple(sorted(cases))
    risks = model.of_features(Features(preprocessor, np.array([cases[each] for each in totals])))
    return PointsCard(code, tuple(conditions), totals, risks[:, code], sign, shifts)


def _rises(model: Model) -> bool:
    """Say whether the second class grows likelier with the model's own sum of points."""
    member = model.members[0]
    assert isinstance(member.predictor, Expanded) and isinstance(member.predictor.predictor, Linear)
    weights = member.predictor.predictor.weights[0]
    sharpness = 1 if member.calibration is None else member.calibration[0]
    return bool((weights[-1] - weights[0]) * sharpness >= 0)


def _options(model: Model, terms: PointTotal, place: int) -> Iterator[tuple[Condition, float]]:
    """Part all of a raw input's values into conditions, each with a value that meets it."""
    preprocessor = model.encoding.preprocessor
    schema = model.inputs[model.encoding.owners[place]]

    def points_at(value: float) -> int:
        raw = np.full((1, len(model.encoding.owners)), np.nan)
        raw[0, place] = value
        return int(terms.transform(preprocessor.transform(raw, "scaled"))[0, 0])

    options: list[tuple[Condition, float]] = []
    if schema.is_coded:
        slots = preprocessor.slots[preprocessor.categories.tolist().index(place)][N_RESERVED:]
        known = {schema.levels[at]: points_at(at) for at in np.flatnonzero(slots).tolist()}
        usual = points_at(_UNSEEN)
        for points in sorted({*known.values(), usual}):
            levels = tuple(level for level in known if known[level] == points)
            others = tuple(level for level in known if level not in levels)
            condition = Condition(schema, points, levels=levels)
            if points == usual:
                options.append((replace(condition, other_than=others), _UNSEEN))
            else:
                options.append((condition, schema.levels.index(levels[0])))
    else:
        cuts = sorted(terms.cuts[terms.columns < len(preprocessor.numbers)].tolist())
        starts = [-np.inf, *cuts]
        bands = [(points, next(own)) for points, own in groupby(starts, points_at)]
        edges = [None, *(start for _, start in bands[1:]), None]
        for (points, start), low, high in zip(bands, edges, edges[1:], strict=False):
            every = None if len(bands) > 1 else ()
            options.append((Condition(schema, points, low, high, other_than=every), start))
    blank = points_at(np.nan)
    alike = next((each for each, _ in options if each.points == blank), None)
    yield from ((replace(each, blank=each is alike), value) for each, value in options)
    if alike is None:
        yield Condition(schema, blank, blank=True), np.nan
