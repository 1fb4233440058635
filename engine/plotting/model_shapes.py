"""A chart as plain numbers and words, ready to be drawn at any size or handed over as a table."""

from dataclasses import dataclass

from engine.common import words
from engine.common.arrays import Array
from engine.common.table import Field, FieldHeading, Table, table_of
from engine.data.dataset import date_text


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

    def table(self) -> Table:
        values = Field(self.x_label, self.x, words.brief)
        if self.names or self.is_date:
            values = Field(self.x_label, self.names or [date_text(round(day)) for day in self.x])
        fields = [
            values,
            Field(self.y_label, self.y, words.percent if self.is_chance else words.brief),
        ]
        if self.names:
            fields.append(Field("Share of rows", self.spread, words.percent))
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

    @property
    def end(self) -> float:
        return self.start + float(self.steps.sum())

    def table(self) -> Table:
        rows = [("Average", self.start), *zip(self.labels, self.steps.tolist(), strict=True)]
        headings: list[FieldHeading] = ["Reason", (self.x_label, lambda share: f"{share:.4%}")]
        return table_of(self.title, headings, [*rows, ("This case", self.end)], self.caption)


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

    def table(self) -> Table:
        def listed(branch: Branch, depth: int) -> list[tuple[int, str, str, int, float]]:
            below = [row for child in branch.children for row in listed(child, depth + 1)]
            return [(depth, branch.question, branch.answer, branch.rows, branch.share), *below]

        headings: list[FieldHeading] = [
            ("Depth", str),
            "Column",
            "Is",
            ("Rows", words.tally),
            (f"Share of {self.class_name}", words.percent),
        ]
        return table_of(self.title, headings, listed(self.root, 0), self.caption)
