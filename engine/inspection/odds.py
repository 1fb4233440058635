"""A logistic regression's equation and odds ratios, in the units of the user's own columns."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from engine.common.arrays import Array
from engine.inspection.explainer import Explainer
from engine.inspection.inference import Inference, Trouble
from engine.inspection.inputs import BLANK, Input, inputs_of
from engine.model.fills import Fill
from engine.model.predictors import Linear
from engine.model.preprocessor import Preprocessor
from engine.stats.intervals import Estimate
from engine.stats.sample import FEWEST_GROUPS

NoIntervals = Literal[
    "penalised", "calibrated", "too-wide", "few-groups", "too-many-blanks", "too-few-complete"
]
_LARGEST_POWER = 700  # Of e, that a number can hold.


@dataclass(frozen=True)
class Term:
    input: Input
    level: str | None  # None for a number,
    reference: str | None  # and for its blanks, which are set against what fills them.
    coefficient: float  # On the log-odds, for one unit, in the equation that predicts.
    unit: float  # A round step of a number that gives a readable odds ratio.
    estimate: Estimate | None
    trouble: Trouble | None
    # For one unit. It is None for a mark of blanks that were imputed or left out.
    log_odds_ratio: float | None
    is_separated: bool = False  # Only Firth's method keeps it finite.
    unadjusted: "Term | None" = None  # The same term, in a fit of its input alone.

    def odds_ratio(self, units: float = 1) -> float:
        if self.trouble or self.log_odds_ratio is None:
            return math.nan
        return _power(self.log_odds_ratio * units)

    def interval(self, units: float = 1) -> tuple[float, float]:
        low, high = self.estimate.interval if self.estimate else (math.nan, math.nan)
        return _power(low * units), _power(high * units)

    @property
    def p(self) -> float:
        return self.estimate.p_two_sided if self.estimate else math.nan


def _power(exponent: float) -> float:
    return math.exp(exponent) if abs(exponent) < _LARGEST_POWER else math.nan


class FillTerm(NamedTuple):
    """One term of what a blank counts as. Without an input, it is the constant."""

    weight: float
    input: Input | None = None
    level: str | None = None


@dataclass(frozen=True)
class Equation:
    """The log-odds of one class against another: the intercept, plus each term that applies."""

    code: int
    against: int
    intercept: float
    terms: tuple[Term, ...]
    no_intervals: NoIntervals | None
    inference: Inference | None  # How the odds ratios were made, where there is no penalty.
    is_calibrated: bool
    means: dict[str, float]  # Of each number that had blanks. A blank counts as that,
    fills: dict[str, tuple[FillTerm, ...]]  # unless it is estimated from the other columns.
    bounds: dict[str, tuple[float, float]]  # What extreme values are held to.
    is_weighted: bool = False

    @property
    def ratios(self) -> list[Term]:
        """The terms that belong in a table of odds ratios."""
        return [term for term in self.terms if term.log_odds_ratio is not None]

    @property
    def groups(self) -> int:
        """How many groups the intervals are robust to, or 0."""
        return self.inference.groups if self.inference else 0

    @property
    def differs_from_ratios(self) -> bool:
        """Whether the odds ratios come from another fit than the one that predicts."""
        if self.inference is None or self.inference.weights is None:
            return False
        return self.is_calibrated or self.inference.markers is not None


class _Contrast(NamedTuple):
    input: Input
    level: str | None
    reference: str | None
    weights: dict[int, float]  # Of the prepared columns, which make up its coefficient.
    unit: float = 1.0


def is_logistic(explainer: Explainer) -> bool:
    members = explainer.model.members
    is_whole = len(members[0].learned) == len(explainer.model.classes)
    return len(members) == 1 and is_whole and isinstance(members[0].predictor, Linear)


def equation_of(
    explainer: Explainer,
    code: int,
    is_penalised: bool,
    references: Mapping[str, str] | None = None,
    against: int = 0,
    units: Mapping[str, float] | None = None,
) -> Equation:
    """Return the equation of one class against another; for the first class, against the second.

    `references`, and the `units` that numbers' odds ratios are for, are by Input.name.
    """
    member, preprocessor = explainer.model.members[0], explainer.model.encoding.preprocessor
    linear = member.predictor
    assert isinstance(linear, Linear)
    if member.calibration is not None:
        linear = linear.calibrated(member.calibration)
    if against == code:
        against = 0 if code else 1
    sides = np.eye(len(linear.intercepts))[code] - np.eye(len(linear.intercepts))[against]
    weights = linear.weights @ sides
    to_prevalence = np.log(explainer.model.class_factors or np.ones(len(sides))) @ sides
    inputs = inputs_of(explainer)
    rows, at_zero = _rows(preprocessor, inputs, references or {})
    units = units or {}
    rows = [
        row._replace(unit=units.get(row.input.name, row.unit)) if row.level is None else row
        for row in rows
    ]
    inference = explainer.training_summary.inference
    why_not = _no_intervals(inference, is_penalised, member.calibration is not None)
    numbers = [inputs[place].name for place in preprocessor.numbers]
    bounds = zip(preprocessor.bounded, preprocessor.bounds.tolist(), strict=True)
    owners = explainer.model.encoding.owners[preprocessor.numbers]
    with_blanks = {at for at, owner in enumerate(owners) if explainer.summaries[owner].blank}
    with_blanks.update(preprocessor.flagged.tolist())
    return Equation(
        code=code,
        against=against,
        intercept=float(linear.intercepts @ sides + at_zero @ weights + to_prevalence),
        terms=tuple(_term(row, weights, sides, inference, why_not is None) for row in rows),
        no_intervals=why_not,
        inference=inference,
        is_calibrated=member.calibration is not None,
        means={numbers[at]: float(preprocessor.centres[at]) for at in sorted(with_blanks)},
        fills={
            numbers[each.number]: _fill(each, preprocessor, inputs) for each in preprocessor.fills
        },
        bounds={numbers[at]: (low, high) for at, (low, high) in bounds},
        is_weighted=explainer.training_summary.is_weighted,
    )


def _fill(fill: Fill, preprocessor: Preprocessor, inputs: list[Input]) -> tuple[FillTerm, ...]:
    """Return a fill in the columns' own units."""
    centres, scales = preprocessor.centres, preprocessor.scales
    scale = scales[fill.number]
    weights = scale * fill.number_weights / scales[fill.numbers]
    constant = centres[fill.number] + scale * fill.intercept - weights @ centres[fill.numbers]
    terms = [FillTerm(float(constant))]
    for place, weight in zip(preprocessor.numbers[fill.numbers], weights.tolist(), strict=True):
        terms.append(FillTerm(weight, inputs[place]))
    places = preprocessor.categories[fill.categories]
    for place, slot, weight in zip(places, fill.slots, scale * fill.slot_weights, strict=True):
        terms.append(FillTerm(float(weight), inputs[place], inputs[place].levels[slot]))
    return tuple(terms)


def _no_intervals(
    inference: Inference | None, is_penalised: bool, is_calibrated: bool
) -> NoIntervals | None:
    if is_penalised:
        return "penalised"
    if inference is None:
        return "too-wide"
    if is_calibrated and inference.weights is None:
        return "calibrated"
    if inference.blanks in ("too-many-blanks", "too-few-complete"):
        return inference.blanks
    return "few-groups" if 0 < inference.groups < FEWEST_GROUPS else None


def _term(
    row: _Contrast, weights: Array, sides: Array, inference: Inference | None, has_interval: bool
) -> Term:
    coefficient = float(sum(weights[at] * share for at, share in row.weights.items()))
    term = Term(row.input, row.level, row.reference, coefficient, row.unit, None, None, coefficient)
    if inference is None:
        return term
    markers = () if inference.markers is None else inference.markers
    if row.level == BLANK and np.isin(list(row.weights), markers).any():
        return replace(term, log_odds_ratio=None)
    own = np.zeros(len(weights) + 1)
    own[1 + np.array(list(row.weights))] = list(row.weights.values())
    adjusted = _estimated(term, np.kron(sides[1:], own), inference, has_interval)
    for alone in inference.unadjusted:
        if alone.columns is not None and next(iter(row.weights)) in alone.columns:
            contrast = np.kron(sides[1:], np.r_[0, own[1 + alone.columns]])
            return replace(adjusted, unadjusted=_estimated(term, contrast, alone, has_interval))
    return adjusted


def _estimated(term: Term, contrast: Array, inference: Inference, has_interval: bool) -> Term:
    value = term.coefficient if inference.weights is None else float(contrast @ inference.weights)
    trouble = inference.trouble(contrast)
    return replace(
        term,
        estimate=inference.estimate(contrast, value) if has_interval and not trouble else None,
        trouble=trouble,
        log_odds_ratio=value,
        is_separated=not trouble and inference.is_separated(contrast),
    )


def _rows(
    preprocessor: Preprocessor, inputs: list[Input], references: Mapping[str, str]
) -> tuple[list[_Contrast], Array]:
    """Return the terms in the columns' order, and the prepared row of zeros and references."""
    sources = preprocessor.sources("scaled")
    at_zero = np.zeros(len(sources))
    count = len(preprocessor.numbers)
    flags = {number: count + at for at, number in enumerate(preprocessor.flagged.tolist())}
    rows: dict[int, list[_Contrast]] = {}
    for number, place in enumerate(preprocessor.numbers.tolist()):
        own, scale = inputs[place], preprocessor.scales[number]
        rows[place] = []
        if math.isfinite(scale):
            at_zero[number] = -preprocessor.centres[number] / scale
            rows[place].append(_Contrast(own, None, None, {number: 1 / scale}, _unit(own, scale)))
        if number in flags:
            rows[place].append(_Contrast(own, BLANK, None, {flags[number]: 1.0}))
    start = count + len(flags)
    for index, place in enumerate(preprocessor.categories.tolist()):
        own = inputs[place]
        if own.levels:
            reference = own.reference_slot(references.get(own.name))
            rows[place] = list(
                _level_rows(own, reference, start - 1, preprocessor.blank_row(index))
            )
            if reference:
                at_zero[start - 1 + reference] = 1
        start += len(preprocessor.ranks[index]) - 1
    return [row for place in sorted(rows) for row in rows[place]], at_zero


def _level_rows(
    own: Input, reference: int, offset: int, blank_row: Array | None
) -> Iterator[_Contrast]:
    """Yield each level against the reference. Slot 0 has no prepared column."""
    for slot, name in own.levels.items():
        if slot != reference:
            pairs = ((slot, 1.0), (reference, -1.0))
            weights = {offset + each: sign for each, sign in pairs if each}
            if name == BLANK and blank_row is not None:
                for at, share in enumerate(blank_row.tolist(), offset + 1):
                    weights[at] = weights.get(at, 0) + share
            yield _Contrast(own, name, own.levels[reference], weights)


def _unit(own: Input, deviation: float) -> float:
    """Choose a round step near the standard deviation: for dates a year, a month or a day."""
    if own.is_day:
        if deviation > 200:
            return 365.0
        return 30.0 if deviation > 20 else 1.0
    is_whole = own.schema.kind == "number" and own.schema.places == 0
    if deviation <= 100 and (is_whole or deviation >= 0.3):
        return 1.0
    return 10.0 ** math.floor(math.log10(deviation) + 0.3)
