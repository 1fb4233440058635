"""What a model keeps of its validation, to judge new rows by. It holds no row."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.common.arrays import Array
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.prediction.seen_rows import SeenRows, digests_of
from engine.stats.gains import Bands
from engine.stats.intervals import Interval
from engine.stats.metrics import METRICS
from engine.stats.sample import Sample

CHANCE_BINS = 10


@dataclass(frozen=True)
class Chances:
    """The held-out chances of one class."""

    mean: float
    deviation: float
    shares: tuple[float, ...]  # Of the rows, in each tenth from 0 to 1.
    bands: Bands


@dataclass(frozen=True)
class TrackRecord:
    intervals: dict[str, Interval]  # Of the validated scores that have one.
    chances: tuple[Chances, ...]  # For each class.
    tested: int  # Rows.
    group_size: float  # How many training rows make one independent row, at worst.
    seen: SeenRows

    @classmethod
    def of(cls, analysis: Analysis, evaluation: Evaluation) -> Self:
        problem, groups = analysis.run.problem, analysis.run.folds.groups
        intervals = {key: evaluation.interval(metric) for key, metric in METRICS.items()}
        return cls(
            intervals={key: (float(e[0]), float(e[1])) for key, e in intervals.items() if e},
            chances=tuple(_chances(evaluation, code) for code in range(len(problem.classes))),
            tested=len(analysis.run.folds.once),
            group_size=len(problem) / Sample.unlabelled(len(problem), groups).kish_size,
            seen=SeenRows.of(digests_of(problem.inputs, problem.rows), groups),
        )


def chance_shares(chances: Array) -> Array:
    bins = np.minimum((chances * CHANCE_BINS).astype(int), CHANCE_BINS - 1)
    return np.bincount(bins, minlength=CHANCE_BINS) / len(chances)


def _chances(evaluation: Evaluation, code: int) -> Chances:
    scores = evaluation.scored.scores(code)
    return Chances(
        float(scores.mean()),
        float(scores.std()),
        tuple(chance_shares(scores).tolist()),
        Bands.of(scores, code, evaluation.sample),
    )
