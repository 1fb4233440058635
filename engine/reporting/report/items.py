"""What a section is written in. Tables and figures get their numbers later."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.common.table import Table
from engine.plotting.figures import FigureSize
from engine.plotting.shapes import Chart
from engine.reporting.charts.catalogue import CHART_SPECS
from engine.reporting.selection import ResultSelection
from engine.reporting.writers.outline import Paragraph


@dataclass(frozen=True)
class Illustration:
    charts: dict[str, Chart]  # By the keys that the export dialog knows them by.
    figure_size: FigureSize | None = None  # None for a size that suits the chart.
    label: str = ""  # Opens the caption.


SectionItem = str | Paragraph | Table | Illustration


def catalogue_items(selection: ResultSelection, *keys: str) -> Iterator[SectionItem]:
    """Yield those of the catalogue's charts and tables that this run has."""
    for key in keys:
        spec = CHART_SPECS[key]
        shown = spec.build(selection) if spec.applies(selection) else None
        if isinstance(shown, Table):
            yield shown
        elif shown is not None:
            yield Illustration({key: shown})
