"""Columns that look like sampling weights, and chosen weights that leave few rows to count."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.data.checks.context import CheckContext
from engine.data.checks.finding import Finding, Remedy, Severity, leave_out
from engine.data.checks.repeats import Heeded
from engine.data.dataset import Column
from engine.data.groups import by_value
from engine.data.names import name_words
from engine.data.problem import Problem

# These are matched against a name's letters alone, in lower case.
_WEIGHT = r"(weights?|wts?|wgts?|wghts?|gewicht|poids|peso|gewichten)"
_DESIGN = (
    r"(sampling|samp|survey|svy|design|person|pers|per|household|hh|respondent|raked?|raking"
    r"|poststrat(ification)?|ps|pop(ulation)?|expansion|analysis|analytic|panel|longitudinal"
    r"|crosssectional|nonresponse|calibrated|probability|ip|p|pw|d|fnl|asec|llcp|stichproben"
    r"|personen|haushalts|(de)?sondage|muestral|amostral|interview|exam)"
)
_PLAIN = re.compile(
    rf"(final)?{_DESIGN}(final)?{_WEIGHT}|{_WEIGHT}({_DESIGN}|fin(al)?|fa|supp)"
    r"|(final|fin|sample|case|base)(wt|wgt)|wt(mec|int|saf|drd?)(yr|prp)?|wtss(all|nr|ps)?"
    r"|p?wgtp|pspwght|anweight|ipt?cw|ipt?w|fexp|pond[eé]ra(tion|ci[oó]n|dor|zione)\w*"
    r"|\w*gewichtung(sfaktor)?|hochrechnungsfaktor|weging|weegfactor|weight(ing)?factor"
    r"|factor(de)?expansi[oó]n"
)
_REPLICATE = re.compile(
    rf"(rep(licate)?|brr|jk|boot(strap)?|bs){_WEIGHT}p?|{_WEIGHT}[mi]?rep(licate)?"
)
_LIKELY = re.compile(rf"wgts?|wghts?|weights|weighting|(sample|case|final|base){_WEIGHT}")
_POSSIBLE = re.compile(rf"{_WEIGHT}|w|pw")
_OF_DESIGN = {"psu", "strata", "stratum", "sdmvpsu", "sdmvstra", "fpc"}
_OF_THINGS = {
    *("height", "hgt", "ht", "bmi", "length", "width", "volume", "waist", "initial", "baseline"),
    *("größe", "groesse", "taille", "altura", "kg", "lb", "lbs", "grams"),
}
_OF_CLUSTERS = {"cluster", "psu", "sdmvpsu", "upm", "grappe", "conglomerado", "klumpen"}
_FEWEST_CLUSTERS = 16  # Fewer may be numbered within strata, or be segments.
_MOST_OFFERED = 2
_UNEVEN = 0.5  # The effective size's share of the rows, under which a few weights dominate.


@dataclass(frozen=True)
class _LeftOutWeights(Finding):
    @property
    def seen(self) -> str:
        if len(self.columns) == 1:
            return f"{words.named(self.columns)} looks like a sampling weight, so it is left out."
        return f"{words.named(self.columns, 4)} look like sampling weights, so they are left out."


@dataclass(frozen=True)
class LooksLikeWeights(_LeftOutWeights, code="weights"):
    @property
    def why(self) -> str:
        return "Until the rows are weighted, results describe this sample, and not its population."


@dataclass(frozen=True)
class OtherWeights(_LeftOutWeights, code="weights", variant="other"):
    @property
    def why(self) -> str:
        return "A weight says how a row was sampled, and nothing about a new case."


@dataclass(frozen=True)
class UnevenWeights(Finding, code="weights", variant="uneven"):
    rows: int
    effective_size: float

    @property
    def seen(self) -> str:
        return (
            f"A few large weights in {words.named(self.columns)} dominate: the {self.rows:,} rows "
            f"have an effective size of {self.effective_size:,.0f}."
        )

    @property
    def why(self) -> str:
        return "The intervals allow for that. Make sure that the largest weights are no mistakes."


@dataclass(frozen=True)
class ZeroWeights(Finding, code="weights", variant="zero"):
    rows: int

    @property
    def seen(self) -> str:
        return f"The weight {words.named(self.columns)} is 0 in {words.counted(self.rows, 'row')}."

    @property
    def why(self) -> str:
        return "Such a row counts for nothing in fitting or in any score."


@dataclass(frozen=True)
class GroupedClusters(Heeded, code="weights", variant="clusters"):
    clusters: int

    @property
    def reason(self) -> str:
        return f"the survey's rows come from {self.clusters:,} clusters"

    @property
    def seen(self) -> str:
        return f"{words.named(self.columns)} names the survey's {self.clusters:,} clusters."

    @property
    def why(self) -> str:
        return "Each is kept in one fold, and counts as one unit in the intervals."


def survey_clusters(problem: Problem) -> tuple[str, Array] | None:
    """Return the column that is named as a weighted survey's clusters, and each row's cluster."""
    weights = problem.sampling_weights
    if weights is None or not np.ptp(weights):
        return None
    for column in problem.columns:
        is_named = _letters(column).removesuffix("id") in _OF_CLUSTERS
        if is_named and column.name not in problem.selection.insisted:
            members = by_value(column, problem.rows)
            if _FEWEST_CLUSTERS <= len(np.unique(members)) <= len(problem) / 2:
                return column.name, members
    return None


def _letters(column: Column) -> str:
    return "".join(name_words(column.name))


def _is_weight(column: Column, other_words: set[str]) -> bool:
    """A name that could be a body's or a parcel's weight needs the values or the table to agree."""
    name = _letters(column)
    is_plain = _PLAIN.fullmatch(name) or _REPLICATE.fullmatch(name)
    if not (is_plain or _LIKELY.fullmatch(name) or _POSSIBLE.fullmatch(name)):
        return False
    values = column.values[~column.blank]
    if column.notation.unit or not len(values) or values.min() < 0 or not np.ptp(values):
        return False
    is_normalised = abs(values.mean() - 1) < 0.02 and (values % 1).any()
    if is_plain or (is_normalised and name != "w"):
        return True
    is_suggested = _LIKELY.fullmatch(name) or other_words & _OF_DESIGN
    return bool(is_suggested) and not other_words & _OF_THINGS


def find_weights(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    other_words = {word for column in problem.columns for word in name_words(column.name)}
    found = [
        column
        for column in problem.inputs
        if column.kind == "number"
        and not context.insisted(column.name)
        and _is_weight(column, other_words)
    ]
    if not found:
        return
    names = tuple(column.name for column in found)
    as_input = Remedy(
        "Use it as an input" if len(names) == 1 else "Use as inputs", "include", names
    )
    main = sorted((e.name for e in found if not _REPLICATE.fullmatch(_letters(e))), key=len)
    if problem.selection.weights or not main:
        yield OtherWeights(
            columns=names, remedies=(as_input,), severity=Severity.NOTE, leaves_out=True
        )
        return
    offers = (
        Remedy(f"Weight by {words.clipped(name, 20)}", "as-weights", (name,))
        for name in main[:_MOST_OFFERED]
    )
    remedies = (*offers, as_input, leave_out(*names))
    yield LooksLikeWeights(columns=names, remedies=remedies, leaves_out=True)


def find_uneven_weights(context: CheckContext) -> Iterator[Finding]:
    problem = context.problem
    weights, about = problem.sampling_weights, (problem.selection.weights,)
    if weights is None:
        return
    counted = int(np.count_nonzero(weights))
    size = problem.sample.weighted_by(weights).kish_size
    if size < _UNEVEN * counted:
        yield UnevenWeights(counted, size, columns=about)
    if counted < len(weights):
        yield ZeroWeights(len(weights) - counted, columns=about, severity=Severity.NOTE)
