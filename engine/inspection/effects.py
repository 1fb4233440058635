"""How the chance changes along one column, with the others left as they are: partial dependence."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from engine.common.arrays import Array
from engine.data.prose import words_of
from engine.data.schema import ColumnSchema
from engine.inspection.background import inputs_for
from engine.inspection.explainer import Explainer
from engine.model.summaries import ColumnSummary
from engine.model.words import WordEncoder

Trend = Literal["rises", "falls", "valley", "peak", "uneven", "flat"]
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
    """The most that it ever drops below an earlier point."""
    return float((np.maximum.accumulate(curve) - curve).max())


def partial_dependence(explainer: Explainer, place: int) -> PartialDependence | None:
    """None for a text, and for a column that was always blank."""
    known, encoding = explainer.columns[place], explainer.model.encoding
    values = _grid(known, explainer.summaries[place])
    if not len(values):
        return None
    crowd = explainer.background if len(encoding.owners) > _WIDE else explainer.crowd
    settings = np.repeat(np.r_[values, np.nan], len(crowd))
    if known.kind == "date" and np.ptp(values) > 60:  # Or each point would show its weekday.
        settings = settings + np.tile(np.arange(len(crowd)) % 7 - 3, len(values) + 1)
    raw = np.tile(crowd, (len(values) + 1, 1))
    raw[:, encoding.owners == place] = inputs_for(known, encoding.encoders[place], settings)
    chances = explainer.predict_proba(raw).reshape(len(values) + 1, len(crowd), -1)
    means, scores = chances.mean(axis=1), np.log(np.maximum(chances, 1e-300)).mean(axis=1)
    has_blanks = explainer.summaries[place].blank > 0
    return PartialDependence(values, means[:-1], scores[:-1], means[-1] if has_blanks else None)


def _grid(known: ColumnSchema, summary: ColumnSummary) -> Array:
    """The far tails are left out, where a model has had little to go by."""
    if len(summary.shares):
        commonest = np.argsort(-summary.shares, kind="stable")[:MOST_LEVELS]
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
    return np.unique([known.least or 0.0, known.most or 0.0])


def telling_words(
    explainer: Explainer, place: int, code: int, count: int, within: str | None = None
) -> list[tuple[str, float]]:
    """The words and pairs, of all or of one text, that speak most for a class, and then against."""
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
    """The encoder keeps only the length of a long number."""
    return " ".join(
        f"({len(word)} digits)" if len(word) > 2 and not word.strip("0") else word
        for word in term.split(" ")
    )
