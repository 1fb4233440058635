"""What a section is written in. Tables and figures get their numbers later."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.common.table import Table
from engine.plotting.figures import Sheet
from engine.plotting.shapes import Chart
from engine.reporting.charts.catalogue import EXHIBITS
from engine.reporting.selection import Focus
from engine.reporting.writers.outline import Paragraph


@dataclass(frozen=True)
class Illustration:
    charts: dict[str, Chart]  # By the keys that the export dialog knows them by.
    sheet: Sheet | None = None  # None for a size that suits the chart.


Item = str | Paragraph | Table | Illustration


def exhibits(focus: Focus, *keys: str) -> Iterator[Item]:
    """Those of the catalogue's charts and tables that this run has."""
    for key in keys:
        exhibit = EXHIBITS[key]
        shown = exhibit.build(focus) if exhibit.applies(focus) else None
        if isinstance(shown, Table):
            yield shown
        elif shown is not None:
            yield Illustration({key: shown})
