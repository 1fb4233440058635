"""A chart as plain numbers and words, ready to be drawn at any size or handed over as a table."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.class_words import UNNAMED
from engine.common.table import Field, FieldHeading, Table, table_of
from engine.common.wording import Wording
from engine.data.dataset import date_text

GREY = "#8a939e"
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")


@dataclass(frozen=True, eq=False)
class Dependence:
    """A height at each value of a column, with how many rows have such values."""

    title: str
    caption: str
    x_label: str
    y_label: str
    x: Array
    y: Array
    colour: str
    reference: float
    spread: Array  # The share of rows at each name, or between each pair of edges.
    edges: Array
    names: tuple[str, ...] = ()  # Of a category's values, which then take the place of x.
    is_date: bool = False
    is_chance: bool = True
    reading: str = ""
    rows: str = "rows"  # What they are called.

    def table(self) -> Table:
        values = Field(self.x_label, self.x, words.brief)
        if self.names or self.is_date:
            values = Field(self.x_label, self.names or [date_text(round(day)) for day in self.x])
        fields = [
            values,
            Field(self.y_label, self.y, words.percent if self.is_chance else words.brief),
        ]
        if self.names:
            fields.append(Field(f"Share of {self.rows}", self.spread, words.percent))
        return Table(self.title, fields, self.caption)


@dataclass(frozen=True, eq=False)
class Waterfall:
    """From the average chance to one case's, by steps that add up. The largest come first."""

    title: str
    caption: str
    x_label: str
    start: float
    labels: tuple[str, ...]
    steps: Array
    reading: str = ""
    end_label: str = "This case"

    @property
    def end(self) -> float:
        return self.start + float(self.steps.sum())

    def table(self) -> Table:
        rows = [("Average", self.start), *zip(self.labels, self.steps.tolist(), strict=True)]
        headings: list[FieldHeading] = ["Reason", (self.x_label, lambda share: f"{share:.4%}")]
        return table_of(self.title, headings, [*rows, (self.end_label, self.end)], self.caption)


@dataclass(frozen=True)
class Branch:
    question: str  # The column that led here,
    answer: str  # and its values.
    rows: int
    share: float
    children: tuple["Branch", ...] = ()
    goes_on: bool = False  # It has children that are left out.


@dataclass(frozen=True, eq=False)
class Diagram:
    """The top of a decision tree."""

    title: str
    caption: str
    class_name: str
    root: Branch
    reading: str = ""
    wording: Wording = UNNAMED

    def table(self) -> Table:
        def listed(branch: Branch, depth: int) -> list[tuple[int, str, str, int, float]]:
            below = [row for child in branch.children for row in listed(child, depth + 1)]
            return [(depth, branch.question, branch.answer, branch.rows, branch.share), *below]

        headings: list[FieldHeading] = [
            ("Depth", str),
            "Column",
            "Is",
            (words.opening(self.wording.rows), words.tally),
            (f"Share of {self.class_name}", words.percent),
        ]
        return table_of(self.title, headings, listed(self.root, 0), self.caption)


@dataclass(frozen=True, eq=False)
class Series:
    label: str
    x: Array
    y: Array
    colour: str
    role: Literal["plain", "chosen", "reference", "faint", "dots"] = "plain"
    band: tuple[Array, Array] | None = None
    note: str = ""  # Follows the label in the legend, and is never cut short.
    thresholds: Array | None = None
    in_legend: bool = True
    pattern: int | None = None  # Which line style it has in greyscale. None goes by its place.
    interval: str = ""  # Of the score in the note, for a legend that is to show it.
    at_risk: tuple[int, ...] = ()  # The rows at each of the chart's `at_risk_times`.


@dataclass(frozen=True, eq=False)
class Lines:
    title: str
    caption: str
    x_label: str
    y_label: str
    series: list[Series]
    legend_title: str = ""
    x_range: tuple[float, float] | None = (0, 1)
    y_range: tuple[float, float] | None = (0, 1)
    square: bool = False
    marker: tuple[float, float, str] | None = None  # Its place and colour.
    x_names: list[str] = field(default_factory=list)  # For points at 0, 1, 2 and so on.
    zones: list[tuple[float, float, str]] = field(default_factory=list)
    points: bool = False
    reading: str = ""
    marker_caption: str = ""  # The part of the caption that goes if the marker does.
    in_caption: tuple[str, ...] = ()  # Curves that the caption names, to be renamed there too.
    at_risk_times: tuple[float, ...] = ()

    def table(self) -> Table:
        def joined(parts: list[Array]) -> Array:
            return np.concatenate(parts) if parts else np.zeros(0)

        x = joined([each.x for each in self.series])
        if self.x_names:
            x_field = Field(self.x_label, [self.x_names[int(at)] for at in x])
        else:
            x_field = Field(self.x_label, x, words.brief)
        fields = [
            Field("Curve", [each.label for each in self.series for _ in each.x]),
            x_field,
            Field(self.y_label, joined([each.y for each in self.series]), words.brief),
        ]
        if any(each.thresholds is not None for each in self.series):
            cuts = [s.x * np.nan if s.thresholds is None else s.thresholds for s in self.series]
            fields.append(Field("Threshold", joined(cuts), words.brief))
        return Table(self.title, fields, self.caption)


@dataclass(frozen=True, eq=False)
class Heatmap:
    """Rows are actual classes, and columns predicted ones. A positive class is shown first."""

    title: str
    caption: str
    classes: tuple[str, ...]  # Their labels. These and the counts go by the classes' codes.
    counts: Array
    positive: int | None
    percentages: bool = False
    reading: str = ""

    @property
    def order(self) -> list[int]:
        """The codes of the classes, from the top and from the left."""
        if self.positive is None:
            return list(range(len(self.classes)))
        return [self.positive, 1 - self.positive]

    @property
    def row_names(self) -> list[str]:
        return [self.classes[code] for code in self.order]

    @property
    def column_names(self) -> list[str]:
        return self.row_names if self.positive is None else ["Flagged", "Not flagged"]

    @property
    def cells(self) -> Array:
        """The counts as they are laid out."""
        return self.counts[np.ix_(self.order, self.order)]

    def cell_at(self, row: int, column: int) -> tuple[int, int]:
        """Return the codes of the actual and the predicted class of a cell as it is drawn."""
        return self.order[row], self.order[column]

    def table(self) -> Table:
        counts = [
            Field(f"Predicted {name}" if self.positive is None else name, column, words.tally)
            for name, column in zip(self.column_names, self.cells.T, strict=True)
        ]
        return Table(self.title, [Field("Actual", self.row_names), *counts], self.caption)


@dataclass(frozen=True)
class Dot:
    label: str
    value: float
    low: float
    high: float
    colour: str


@dataclass(frozen=True, eq=False)
class Whiskers:
    title: str
    caption: str
    x_label: str
    dots: list[Dot]
    reference: float | None = None
    bars: bool = False
    reading: str = ""
    is_ratio: bool = False  # Drawn on a logarithmic scale.
    chosen: int | None = None  # The dot that is selected in the window.

    def table(self) -> Table:
        return table_of(
            self.title,
            ["Name", (self.x_label, words.brief), ("From", words.brief), ("To", words.brief)],
            [(dot.label, dot.value, dot.low, dot.high) for dot in self.dots],
            self.caption,
        )


@dataclass(frozen=True, eq=False)
class Bars:
    """One height for each bin of a Profile, as shares from 0 to 1."""

    label: str
    heights: Array
    colour: str
    bounds: tuple[Array, Array] | None = None


@dataclass(frozen=True, eq=False)
class Panel:
    heading: str
    bars: list[Bars]
    reference: float | None = None


@dataclass(frozen=True, eq=False)
class Profile:
    """Panels of bars, one above another, over the same bins of one column."""

    title: str
    caption: str
    names: tuple[str, ...]
    counts: Array
    panels: list[Panel]
    ticks: tuple[tuple[float, str], ...] = ()  # Of a scale. Without them, each bin is named.
    last_is_apart: bool = False  # The blanks, which have no place on a scale.
    reading: str = ""
    rows: str = "rows"  # What they are called.

    def table(self) -> Table:
        fields = [
            Field("Value", self.names),
            Field(words.opening(self.rows), self.counts, words.tally),
        ]
        for panel in self.panels:
            for bars in panel.bars:
                name = ": ".join(filter(None, (panel.heading, bars.label)))
                fields.append(Field(name, bars.heights, words.percent))
                for end, values in zip(("From", "To"), bars.bounds or (), strict=False):
                    fields.append(Field(end, values, words.percent))
        return Table(self.title, fields, self.caption)


@dataclass(frozen=True, eq=False)
class ScoreCard:
    """Conditions with their points, over the risk at each total."""

    title: str
    caption: str
    lines: tuple[tuple[str, str, int], ...]  # A column, a condition and its points.
    totals: tuple[int, ...]
    risks: tuple[float, ...]
    reading: str = ""

    def table(self) -> Table:
        rows = [(*line, np.nan) for line in self.lines]
        rows += [("Total", "", *pair) for pair in zip(self.totals, self.risks, strict=True)]
        headings: list[FieldHeading] = ["Column", "Condition", ("Points", str)]
        return table_of(self.title, [*headings, ("Risk", words.percent)], rows, self.caption)


@dataclass(frozen=True)
class Scale:
    name: str
    labels: tuple[str, ...]
    points: tuple[float, ...]  # At each label.
    span: float  # The points that the chart's whole width stands for.
    is_numeric: bool = True  # A label may then be left out where there is no room for it.

    @property
    def places(self) -> list[float]:
        return [each / self.span for each in self.points]


@dataclass(frozen=True, eq=False)
class Nomogram:
    """A scale of points, one for each column, one of the total, and one of risk."""

    title: str
    caption: str
    scales: tuple[Scale, ...]
    reading: str = ""

    def table(self) -> Table:
        rows = [
            (scale.name, label, points)
            for scale in (*self.scales[1:-2], self.scales[-1])
            for label, points in zip(scale.labels, scale.points, strict=True)
        ]
        headings: list[FieldHeading] = ["Scale", "Value", ("Points", lambda at: f"{at:.1f}")]
        return table_of(self.title, headings, rows, self.caption)


Chart = (
    Lines | Heatmap | Whiskers | Profile | Dependence | Waterfall | Diagram | ScoreCard | Nomogram
)


def marked_out_of_date(chart: Chart) -> Chart:
    return replace(chart, caption=f"{words.OUT_OF_DATE} {chart.caption}")


@dataclass(frozen=True)
class Style:
    size: float = 9.5  # Of ordinary text, in points.
    ink: str = "#1c2128"
    muted: str = "#5d6672"
    paper: str = "#ffffff"
    grid: str = "#e6e9ed"
    greyscale: bool = False
    captioned: bool = True
    keyed: bool = False  # A table in view gives the colours, so no legend need go under the plot.

    @property
    def is_dark(self) -> bool:
        return self.paper < "#8"  # Its red part is under half.

    def tint(self, colour: str) -> str:
        """Return a classifier's colour, lightened where it would sink into a dark ground."""
        parts = [int(colour[start : start + 2], 16) for start in (1, 3, 5)]
        light = 0.3 * parts[0] + 0.59 * parts[1] + 0.11 * parts[2]
        lift = max(0.0, (120 - light) / (255 - light + 1e-9)) if self.is_dark else 0.0
        return "#" + "".join(f"{round(part + (255 - part) * lift):02x}" for part in parts)
