"""A separate test, month by month."""

import math
from dataclasses import dataclass

import numpy as np

from engine.common import words
from engine.common.table import INTERVALS, FieldHeading, Table, span, table_of
from engine.common.wording import Wording
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.plotting.shapes import COLOURS, GREY, Lines, Series
from engine.prediction.separate_test import SeparateTest
from engine.stats.metrics import ACCURACY, AUC, Metric
from engine.stats.thresholds import Threshold

_MOST_MONTHS = 60  # A longer span goes by years.
_MOST_NAMED = 8


@dataclass(frozen=True)
class Period:
    name: str
    rows: int
    share: float  # Of the positive class.
    value: float
    low: float
    high: float


def date_columns(test: SeparateTest) -> list[str]:
    """Name the dates: first the one that ordered the folds, and then by their latest day."""
    problem = test.run.problem
    dated = [c for c in problem.columns if c.kind == "date" and not c.blank[problem.rows].all()]
    dated.sort(key=lambda c: (c.name != test.plan.scheme.by, -np.nanmax(c.values[problem.rows])))
    return [column.name for column in dated]


@dataclass(frozen=True)
class Months:
    model: str
    column: str
    unit: str
    metric: Metric
    validated: float | None
    positive: str | None
    periods: tuple[Period, ...]
    undated: int
    wording: Wording

    def table(self) -> Table:
        metric = self.metric
        headings: list[FieldHeading] = [
            self.unit.capitalize(),
            (words.opening(self.wording.rows), words.tally),
        ]
        rows: list[list[object]] = [[each.name, each.rows] for each in self.periods]
        if self.positive is not None:
            headings.append(
                (f"Share {words.quoted(self.wording.label(self.positive))}", words.percent)
            )
            for row, each in zip(rows, self.periods, strict=True):
                row.append(each.share)
        headings += [(metric.name, metric.show), INTERVALS]
        for row, each in zip(rows, self.periods, strict=True):
            has_interval = not math.isnan(each.low)
            row.append(each.value)
            row.append(span((each.low, each.high), metric.show) if has_interval else words.DASH)
        return table_of(f"{self.model} by {self.unit}", headings, rows, self._note)

    @property
    def _note(self) -> str:
        note = f"By {words.quoted(self.column)}."
        if self.undated:
            note += f" Not counted: {self.wording.counted(self.undated)} with no date."
        return note

    def chart(self) -> Lines:
        places = np.arange(len(self.periods))
        value, low, high = np.array([(p.value, p.low, p.high) for p in self.periods]).T
        series = [
            Series(f"These {self.wording.rows}", places, value, COLOURS[0], "chosen", (low, high))
        ]
        if self.validated is not None:
            level = np.full(2, self.validated)
            series.append(Series("Validated", places[[0, -1]], level, GREY, "reference"))
        step = math.ceil(len(places) / _MOST_NAMED)
        return Lines(
            f"{self.metric.name} by {self.unit}",
            f"{self.model}. {self._note} The band is a 95% interval.",
            " ",
            self.metric.name,
            series,
            x_range=(-0.4, len(places) - 0.6),
            y_range=None,
            x_names=["" if at % step else each.name for at, each in enumerate(self.periods)],
            points=True,
        )


def by_month(analysis: Analysis, test: SeparateTest, key: str, column: str) -> Months:
    """`analysis` is that of the test's run, and `column` one of its `date_columns`."""
    run, evaluation = analysis.run, analysis.evaluations[key]
    days = run.problem.column(column).values[run.problem.rows[run.folds.rows]]
    dated = np.flatnonzero(~np.isnan(days))
    periods = np.floor(days[dated]).astype("datetime64[D]").astype("datetime64[M]")
    unit = "month"
    if len(np.unique(periods)) > _MOST_MONTHS:
        periods = periods.astype("datetime64[Y]")
        unit = "year"
    metric = ACCURACY if analysis.positive is None else AUC
    threshold = Threshold("fixed", evaluation.cut) if evaluation.threshold else None
    found = []
    for period in np.unique(periods):
        own = Evaluation(evaluation.scored.within(dated[periods == period]), threshold)
        found.append(_period(str(period), own, metric))
    return Months(
        model=analysis.name(evaluation),
        column=run.title(column),
        unit=unit,
        metric=metric,
        validated=test.validated[key].scores.get(metric.key),
        positive=run.plan.positive,
        periods=tuple(found),
        undated=len(days) - len(dated),
        wording=run.wording,
    )


def _period(name: str, own: Evaluation, metric: Metric) -> Period:
    rows, positive = own.sample.n_rows, own.scored.positive
    share = math.nan if positive is None else own.sample.class_shares[positive]
    low, high = own.interval(metric) or (math.nan, math.nan)
    return Period(name, rows, share, own.value(metric), low, high)
