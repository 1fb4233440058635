"""A points score as a credit scorecard, and how its bands did on held-out rows."""

import math

from engine.common import words
from engine.common.table import INTERVALS, Table, span, table_of
from engine.evaluation.scorecard import ScoreBand, gini, kolmogorov_smirnov, score_bands
from engine.prediction.trained_model import TrainedModel
from engine.reporting.charts.by_hand import card_of
from engine.reporting.selection import ResultSelection
from engine.stats.credit_scale import CreditScale


def scale_of(selection: ResultSelection) -> CreditScale:
    return selection.analysis.run.plan.credit_scale or CreditScale()


def _scale_text(selection: ResultSelection) -> str:
    scale = scale_of(selection)
    return (
        f"A score of {scale.score} stands for odds of {words.number(scale.odds)} to 1 against "
        f"{selection.outcome}, and each {words.counted(scale.doubling, 'point')} more doubles "
        "them."
    )


def scorecard_table(selection: ResultSelection, trained: TrainedModel) -> Table:
    card = card_of(trained, selection.code)
    scores = scale_of(selection).scores(card.risks)
    per_point = (scores[-1] - scores[0]) / max(card.totals[-1], 1)
    rows = [
        (selection.title(each.schema.name), each.text, each.points * per_point)
        for each in card.conditions
    ]
    return table_of(
        "Credit scorecard",
        ["Column", "Condition", ("Score", lambda score: f"{score:.1f}")],
        [(f"Every {selection.wording.singular or 'case'}", "starts at", scores[0]), *rows],
        f"Add the score of every condition that holds, and round. {_scale_text(selection)}",
    )


def _band_name(band: ScoreBand) -> str:
    if math.isinf(band.at_least):
        return "All" if math.isinf(band.below) else f"Under {band.below:.0f}"
    if math.isinf(band.below):
        return f"{band.at_least:.0f} or more"
    return f"{band.at_least:.0f} to {band.below - 1:.0f}"


def bands_table(selection: ResultSelection) -> Table:
    chosen = selection.chosen
    rows = [
        (_band_name(b), b.share, b.predicted, b.rate, span(b.interval, words.percent))
        for b in score_bands(chosen, scale_of(selection))
    ]
    return table_of(
        f"Score bands on held-out {selection.wording.rows}",
        [
            "Score",
            (f"Share of {selection.wording.rows}", words.percent),
            ("Predicted", words.percent),
            (f"Rate of {selection.outcome}", words.percent),
            INTERVALS,
        ],
        rows,
        f"Gini {words.decimal(gini(chosen))}; KS {words.decimal(kolmogorov_smirnov(chosen))}. "
        f"Each {selection.wording.row} was scored by a card from the other folds. "
        f"{_scale_text(selection)}",
    )
