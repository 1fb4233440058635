"""Puts the chosen sections in order, and numbers their tables and figures."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Literal

from engine.common import words
from engine.common.table import Table
from engine.plotting.description import description_of
from engine.plotting.export import png_of
from engine.plotting.figures import LETTERS, FigureSize, MultiPanel, curves_of, grid_of
from engine.plotting.shapes import Heatmap, Whiskers
from engine.reporting.contents import SECTIONS
from engine.reporting.inputs import ReportInputs
from engine.reporting.report import data, model, results, tripod
from engine.reporting.report.items import Illustration, SectionItem
from engine.reporting.statements import as_published
from engine.reporting.writers.outline import (
    Block,
    Caption,
    FigureImage,
    Heading,
    Paragraph,
    printable,
    text_tables,
)

_WRITERS: dict[str, Callable[[ReportInputs], Iterator[SectionItem]]] = {
    "summary": results.summary,
    "rows": data.rows,
    "predictors": data.predictors,
    "table-one": data.table_one,
    "columns": data.columns,
    "methods": results.methods,
    "size": results.sample_size,
    "results": results.results,
    "comparisons": results.comparisons,
    "runs": results.earlier_runs,
    "more": results.further_charts,
    "subgroups": results.subgroups,
    "model": model.model,
    "drivers": model.drivers,
    "case": model.one_case,
    "fit": model.over_and_under_fitting,
    "bootstrap": model.bootstrap,
    "mistakes": results.mistakes,
    "list": model.ranked_list,
    "acting": model.acting,
    "changes": model.new_row_changes,
    "test": results.separate_test,
    "limitations": results.limitations,
    "scores": results.score_meanings,
}
_MOST_ROWS = 150
_MOST_MISTAKES = 20
_WIDEST = 165  # Millimetres.
_TALLEST = 190
_DPI = 220
_PANEL_TEXT = 7  # Points.


def report_blocks(inputs: ReportInputs) -> list[Block]:
    """A section with nothing to say is left out."""
    draft = _Draft(inputs)
    places: dict[str, str] = {}
    for key, write in _WRITERS.items():
        items = list(write(inputs)) if key in inputs.report_settings.sections else []
        items = [each for each in items if not _is_empty(each)]
        if items:
            number = len(places) + 1
            places[key] = f"§{number} {SECTIONS[key].name}"
            most_rows = _MOST_MISTAKES if key == "mistakes" else _MOST_ROWS
            draft.add(f"{number}. {SECTIONS[key].name}", items, most_rows)
    if "tripod" in inputs.report_settings.sections:
        draft.add(SECTIONS["tripod"].name, tripod.appendix(places), _MOST_ROWS)
    return list(map(printable, draft.blocks))


def _is_empty(item: SectionItem) -> bool:
    """Whether it is a table with no rows, or with nothing beside the names of its rows."""
    if not isinstance(item, Table):
        return False
    fields = item.fields[1:] or item.fields
    cells = (field.text(row).strip() for field in fields for row in range(len(item)))
    return all(cell in ("", words.DASH) for cell in cells)


def _sentence(text: str) -> str:
    return text if not text or text.endswith((".", "?", "!")) else f"{text}."


class _Draft:
    """The blocks of the report so far."""

    def __init__(self, inputs: ReportInputs) -> None:
        self._figures = inputs.report_settings.figures
        self._edited = partial(as_published, inputs)
        self._warning = words.OUT_OF_DATE if inputs.selection.out_of_date else ""
        self._counts: Counter[str] = Counter()
        name = inputs.analysis.run.problem.dataset.name
        self.blocks: list[Block] = [
            Heading(inputs.title, 0),
            Paragraph(f"A Foldwise report on {name}, {date.today()}", is_note=True),
        ]
        if self._warning:
            self.blocks.append(Paragraph("", self._warning))

    def add(self, heading: str, items: Iterable[SectionItem], most_rows: int) -> None:
        self.blocks.append(Heading(heading))
        for item in items:
            if isinstance(item, Table):
                self.blocks += self._table(item, most_rows)
            elif isinstance(item, Illustration):
                self.blocks.append(self._figure(item))
            else:
                self.blocks.append(Paragraph(item) if isinstance(item, str) else item)

    def _caption(self, kind: Literal["Table", "Figure"], text: str) -> Caption:
        self._counts[kind] += 1
        return Caption(kind, self._counts[kind], text)

    def _table(self, table: Table, most_rows: int) -> Iterator[Block]:
        caption = self._caption("Table", _sentence(table.title))
        for place, grid in enumerate(text_tables(table, most_rows)):
            own = replace(caption, text="Continued.", is_continued=True) if place else caption
            yield replace(grid, caption=own)
        note = table.note
        if len(table) > most_rows:
            note = f"The first {most_rows} of {len(table):,} rows. {note}"
        if note:
            yield Paragraph(note, is_note=True)

    def _figure(self, item: Illustration) -> FigureImage:
        """Draw the figure. Its title and footer become the caption, as in a journal."""
        edited = self._figures.edited if item.figure_size else self._edited
        charts = [edited(key, chart) for key, chart in item.charts.items()]
        titles = [_sentence(chart.title) for chart in charts]
        if len(charts) > 1:
            titles = [f"({a}) {title}" for a, title in zip(LETTERS, titles, strict=False) if title]
        panels = MultiPanel(tuple(replace(chart, title="") for chart in charts), self._warning)
        figure_size = replace(item.figure_size or _figure_size_for(panels), footer=False)
        shrink = min(1.0, _WIDEST / figure_size.width, _TALLEST / figure_size.height)
        text_size = _PANEL_TEXT if len(charts) > 1 and not item.figure_size else 0
        png, undrawn = png_of(panels, replace(figure_size, dpi=round(_DPI * shrink)), text_size)
        caption = self._caption(
            "Figure",
            " ".join(
                [_sentence(item.label), *titles, panels.caption, *self._renamed_curves(item)]
            ).strip(),
        )
        width, height = shrink * figure_size.width, shrink * figure_size.height
        description = " ".join(map(description_of, charts))
        return FigureImage(png, width, height, caption, description, undrawn)

    def _renamed_curves(self, item: Illustration) -> Iterator[str]:
        """Say which curves the user has renamed, since the tables still use the old names."""
        figures = self._figures
        labels = (
            label
            for key, chart in item.charts.items()
            for label in curves_of(chart)
            if (key, label) not in figures.hidden
        )
        for label in dict.fromkeys(labels):
            if figures.worded(label) != label:
                yield f"{words.quoted(figures.worded(label))} is {words.quoted(label)}."


def _figure_size_for(panels: MultiPanel) -> FigureSize:
    chart = panels.charts[0]
    if len(panels.charts) > 1:
        rows, _ = grid_of(len(panels.charts), _WIDEST)
        return FigureSize(_WIDEST, 80 if rows == 1 else 62 * rows)
    if isinstance(chart, Heatmap) and len(chart.classes) > 12:
        return FigureSize(150, 150)
    if isinstance(chart, Whiskers):
        count = len(chart.dots)
        return FigureSize(150, min(24 + 10 * count, max(88, 40 + 4 * count), 120))
    return FigureSize(150, 88)
