"""Generated data whose truth is known. A world draws its columns, classes and units."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit, ndtri

from engine.validation.plan import Scheme

DIRECTION = np.sqrt([0.5, 0.3, 0.2, 0, 0])
APART = np.sqrt(2) * ndtri(0.75)  # Standard deviations, for a best possible AUC of 0.75.
GROUPED, IN_TIME = Scheme("grouped", by="unit"), Scheme("time-ordered", 5, by="unit")
ONE_PASS, REPEATED = Scheme("k-fold"), Scheme("k-fold", repeats=5)
FRESH = 20_000


@dataclass(frozen=True)
class Rows:
    """Independent rows, with five normal columns that are shifted between the classes."""

    size: int
    shares: tuple[float, ...]
    scheme: Scheme = REPEATED
    apart: float = APART

    def draw(self, random, signal, fresh=False):
        count = FRESH if fresh else self.size
        y_true = random.choice(len(self.shares), count, p=self.shares)
        return self.columns(random, y_true, signal), y_true, np.arange(count)

    def columns(self, random, y_true, signal):
        if len(self.shares) == 2:
            centres = np.outer([0, self.apart], DIRECTION)
        else:
            centres = 0.6 * np.random.default_rng(0).normal(size=(len(self.shares), 5))
        return random.normal(size=(len(y_true), 5)) + signal * centres[y_true]


def wandering(random, count, n_series):
    """Return series of variance 1, in which each day keeps 98% of the day before."""
    steps = 0.2 * random.normal(size=(count, n_series))
    steps[0] *= 5
    return lfilter([1], [1, -0.98], steps, axis=0)


@dataclass(frozen=True)
class Copies(Rows):
    """A fifth of the rows appear three times. A row and its copies are one group."""

    def draw(self, random, signal, fresh=False):
        drawn = super().draw(random, signal, fresh)
        rows = np.r_[drawn[2], np.repeat(drawn[2][: 0 if fresh else self.size // 5], 2)]
        return tuple(each[rows] for each in drawn)


@dataclass(frozen=True)
class Spells(Rows):
    """The class comes in spells of about ten days, and every column follows the day before."""

    def draw(self, random, signal, fresh=False):
        count = FRESH if fresh else self.size
        y_true = (random.integers(2) + np.cumsum(random.random(count) < 0.1)) % 2
        values = lfilter([0.6], [1, -0.8], random.normal(size=(count, 5)), axis=0)
        return values + signal * self.apart * np.outer(y_true, DIRECTION), y_true, np.arange(count)


@dataclass(frozen=True)
class Drifting(Rows):
    """The share of positives and the last two columns wander with time, each in its own way."""

    def draw(self, random, signal, fresh=False):
        count = FRESH if fresh else self.size
        wander = wandering(random, count, 3)
        y_true = (random.random(count) < expit(0.7 * wander[:, 0])).astype(int)
        values = self.columns(random, y_true, signal)
        values[:, 3:] += wander[:, 1:]
        return values, y_true, np.arange(count)


@dataclass(frozen=True)
class Groups:
    """Most of each column's variance lies between groups. Sizes vary unless `rows` is given."""

    size: int
    is_constant: bool  # One class to a group; else each group has its own share of positives.
    classes: int = 2
    apart: float = APART
    rows: int = 0
    between: float = 0.8
    scheme: Scheme = GROUPED

    def draw(self, random, signal, fresh=False):
        count = FRESH // 4 if fresh else self.size
        sizes = np.full(count, 4) if fresh else np.full(count, self.rows or 0)
        if not sizes.any():
            sizes = 2 + random.geometric(1 / 12, count)
        unit = np.repeat(np.arange(count), sizes)
        if self.is_constant:
            y_true = random.permutation(np.arange(count) % self.classes)[unit]
        else:
            y_true = (random.random(len(unit)) < expit(random.normal(size=count))[unit]).astype(int)
        values = np.sqrt(self.between) * random.normal(size=(count, 5))[unit]
        values += np.sqrt(1 - self.between) * random.normal(size=values.shape)
        centres = np.outer([0, self.apart], DIRECTION)
        if self.classes > 2:
            centres = 0.6 * np.random.default_rng(0).normal(size=(self.classes, 5))
        return values + signal * centres[y_true], y_true, unit


EVEN, RARE = (0.5, 0.5), (0.85, 0.15)
FIVE_FOLDS, HOLD_OUT = Scheme("k-fold", 5, 3), Scheme("holdout", test_share=0.4)
GROUPED_AGAIN = replace(GROUPED, repeats=5)
WORLDS = {
    "100 rows": Rows(100, EVEN),
    "100 rows, 15% positive": Rows(100, RARE),
    "200 rows": Rows(200, EVEN),
    "200 rows, best AUC 0.92": Rows(200, EVEN, apart=2.0),
    "400 rows": Rows(400, EVEN),
    "400 rows, 15% positive": Rows(400, RARE),
    "300 rows, 6 classes": Rows(300, (0.4, 0.25, 0.15, 0.1, 0.06, 0.04)),
    "400 rows, 1 × 10 folds": Rows(400, EVEN, ONE_PASS),
    "5,000 rows, 1 × 10 folds": Rows(5000, EVEN, ONE_PASS),
    "100 rows, 15% positive, 3 × 5 folds": Rows(100, RARE, FIVE_FOLDS),
    "400 rows, 3 × 5 folds": Rows(400, EVEN, FIVE_FOLDS),
    "400 rows, 40% hold-out": Rows(400, EVEN, HOLD_OUT),
    "400 rows, 15% positive, 40% hold-out": Rows(400, RARE, HOLD_OUT),
    "2,100 rows, classes of 92%, 4% and 4%, 40% hold-out": Rows(2100, (0.92, 0.04, 0.04), HOLD_OUT),
    "600 days, drifting": Drifting(600, EVEN, IN_TIME),
    "600 days, drifting, best AUC 0.66": Drifting(600, EVEN, IN_TIME, np.sqrt(2) * ndtri(0.66)),
    "600 days, in spells": Spells(600, EVEN, IN_TIME),
    "200 rows and 80 copies, 5 × 10 folds": Copies(200, EVEN, GROUPED_AGAIN),
    **{f"{count} groups, one class each": Groups(count, True) for count in (12, 40, 200)},
    **{f"{count} groups, classes vary": Groups(count, False) for count in (12, 40, 200)},
    "40 groups, classes vary, 5 × 10 folds": Groups(40, False, scheme=GROUPED_AGAIN),
    "20 groups, classes vary, columns unrelated to the group": Groups(20, False, between=0),
    "60 groups of 8, 1.5 SD apart": Groups(60, True, apart=1.5, rows=8, between=0.95),
    "60 groups, 4 classes": Groups(60, True, 4),
}
