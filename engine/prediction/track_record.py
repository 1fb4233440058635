"""What a model keeps of its validation, to judge new rows by. It holds no row.

Training rows are recognised by a Bloom filter, from which none can be read back.
"""

import math
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.common.arrays import Array
from engine.data.dataset import Column
from engine.data.groups import row_digests
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.stats.gains import Bands
from engine.stats.intervals import Interval
from engine.stats.metrics import METRICS

_BITS_PER_ROW = 12
_LEAST_BYTES = 1024
_HASHES = 6
_LEVEL = 0.005
_LEAST_SHARE = 0.01
CHANCE_BINS = 10


def digests_of(inputs: Sequence[Column], rows: Array) -> Array:
    """Hash each row's inputs, so that a row has the same digest in any file."""
    return row_digests((_comparable(column, rows) for column in inputs), len(rows))


def _comparable(column: Column, rows: Array) -> Array:
    if column.kind != "text":
        # A workbook keeps fewer digits than a CSV file. Dates need theirs, for the seconds.
        fraction, exponent = np.frexp(column.floats(rows))
        return np.ldexp((fraction * 2.0**36).round(), exponent - 36)
    _, firsts, of_row = np.unique(column.values[rows], return_index=True, return_inverse=True)
    texts = (" ".join(column.text(row).casefold().split()) for row in rows[firsts])
    codes = np.array([zlib.crc32(text.encode(errors="replace")) for text in texts], float)
    return np.where(column.blank[rows], np.nan, codes[of_row])


def _places(digests: Array, size: int) -> Iterator[Array]:
    start = digests >> np.uint64(32)
    stride = (digests & np.uint64(0xFFFFFFFF)) | np.uint64(1)
    for index in range(_HASHES):
        yield (start + np.uint64(index) * stride) % np.uint64(size)


@dataclass(frozen=True)
class SeenRows:
    bits: bytes
    rows: int
    coinciding: int  # Training rows that equal another, as a new row may by nature.
    total: str  # One hash of them all, in any order.

    @classmethod
    def of(cls, digests: Array, groups: Array | None) -> Self:
        distinct, firsts, of_row = np.unique(digests, return_index=True, return_inverse=True)
        bits = np.zeros(8 * max(_LEAST_BYTES, len(distinct) * _BITS_PER_ROW // 8), bool)
        for places in _places(distinct, len(bits)):
            bits[places] = True
        units = np.arange(len(digests)) if groups is None else groups
        is_shared = np.bincount(of_row, units != units[firsts][of_row]) > 0
        coinciding = int(is_shared[of_row].sum())
        return cls(np.packbits(bits).tobytes(), len(digests), coinciding, total_of(digests))

    def are_all(self, digests: Array) -> bool:
        return total_of(digests) == self.total

    def learned_among(self, digests: Array) -> int:
        return len(digests) if self.are_all(digests) else self.count_among(digests)

    def count_among(self, digests: Array) -> int:
        """About how many of these rows it learned from. 0 where chance explains the matches."""
        bits = np.unpackbits(np.frombuffer(self.bits, np.uint8)).view(bool)
        matches = int(np.all([bits[each] for each in _places(digests, len(bits))], axis=0).sum())
        by_nature = self.coinciding / self.rows
        by_chance = by_nature + (1 - by_nature) * bits.mean() ** _HASHES
        excess = (matches - by_chance * len(digests)) / max(1 - by_chance, 1e-9)
        if excess < _LEAST_SHARE * len(digests):
            return 0
        pairs = self.rows / 2  # Rows coincide in pairs, so they tell half as much of the rate.
        shape = by_chance * pairs + 0.5, (1 - by_chance) * pairs + 0.5
        if _beta_binomial_tail(matches, len(digests), *shape) > _LEVEL:
            return 0
        return min(matches, round(excess))


def total_of(digests: Array) -> str:
    return f"{int(digests.sum()):016x}"


def _beta_binomial_tail(least: int, trials: int, a: float, b: float) -> float:
    """scipy.stats has this too, but takes most of a second to load."""
    from scipy.special import betaln

    counts = np.arange(least, trials + 1)
    ways = -np.log(trials + 1) - betaln(counts + 1, trials - counts + 1)
    return float(np.exp(ways + betaln(counts + a, trials - counts + b) - betaln(a, b)).sum())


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
            chances=cls.chances_of(evaluation),
            tested=len(analysis.run.folds.once),
            group_size=len(problem) / _kish_size(analysis),
            seen=SeenRows.of(digests_of(problem.inputs, problem.rows), groups),
        )

    @staticmethod
    def chances_of(evaluation: Evaluation) -> tuple[Chances, ...]:
        return tuple(_chances(evaluation, code) for code in range(evaluation.sample.n_classes))


def _kish_size(analysis: Analysis) -> float:
    run = analysis.run
    sample = replace(run.problem.sample, groups=run.folds.groups)
    return (
        sample if run.real_shares is None else sample.with_class_shares(run.real_shares)
    ).kish_size


def chance_shares(chances: Array, weights: Array | None = None) -> Array:
    bins = np.minimum((chances * CHANCE_BINS).astype(int), CHANCE_BINS - 1)
    counts = np.bincount(bins, weights, CHANCE_BINS)
    return counts / counts.sum()


def _chances(evaluation: Evaluation, code: int) -> Chances:
    scores, sample = evaluation.scored.scores(code), evaluation.sample
    mean = sample.mean(scores)
    return Chances(
        mean,
        math.sqrt(sample.mean((scores - mean) ** 2)),
        tuple(chance_shares(scores, sample.weights).tolist()),
        Bands.of(scores, code, evaluation.sample),
    )
