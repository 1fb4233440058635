"""The chosen sections in order, with their tables and figures numbered."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Literal

from engine.common import words
from engine.common.table import Table
from engine.plotting.export import png_of
from engine.plotting.figures import LETTERS, FigureSize, MultiPanel, curves_of, grid_of
from engine.plotting.shapes import Heatmap, Whiskers
from engine.reporting.contents import SECTIONS
from engine.reporting.inputs import ReportInputs
from engine.reporting.report import applying, data, model, results, tripod
from engine.reporting.report.items import Illustration, SectionItem
from engine.reporting.statements import as_published
from engine.reporting.writers.outline import (
    Block,
    Caption,
    FigureImage,
    Heading,
    Paragraph,
    grids_of,
    printable,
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
    "more": results.more,
    "subgroups": results.subgroups,
    "model": model.model,
    "drivers": model.drivers,
    "case": applying.one_case,
    "fit": model.fit,
    "mistakes": results.mistakes,
    "list": applying.ranked_list,
    "acting": applying.acting,
    "changes": applying.changes,
    "test": results.separate_test,
    "limitations": results.limitations,
    "scores": results.scores,
}
_MOST_ROWS = 150
_MOST_MISTAKES = 20
_WIDEST = 165  # Millimetres.
_TALLEST = 190
_DPI = 220


def report_blocks(dossier: ReportInputs) -> list[Block]:
    """A section with nothing to say is left out."""
    draft = _Draft(dossier)
    places: dict[str, str] = {}
    for key, write in _WRITERS.items():
        items = list(write(dossier)) if key in dossier.publishing.sections else []
        items = [each for each in items if not isinstance(each, Table) or len(each)]
        if items:
            number = len(places) + 1
            places[key] = f"§{number} {SECTIONS[key].name}"
            most_rows = _MOST_MISTAKES if key == "mistakes" else _MOST_ROWS
            draft.add(f"{number}. {SECTIONS[key].name}", items, most_rows)
    if "tripod" in dossier.publishing.sections:
        draft.add(SECTIONS["tripod"].name, tripod.appendix(places), _MOST_ROWS)
    return list(map(printable, draft.blocks))


def _sentence(text: str) -> str:
    return text if not text or text.endswith((".", "?", "!")) else f"{text}."


class _Draft:
    def __init__(self, dossier: ReportInputs) -> None:
        self._figures = dossier.publishing.figures
        self._edited = partial(as_published, dossier)
        self._warning = words.OUT_OF_DATE if dossier.focus.out_of_date else ""
        self._counts: Counter[str] = Counter()
        name = dossier.analysis.run.problem.dataset.name
        self.blocks: list[Block] = [
            Heading(dossier.title, 0),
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
                self.blocks.append(self._picture(item))
            else:
                self.blocks.append(Paragraph(item) if isinstance(item, str) else item)

    def _caption(self, kind: Literal["Table", "Figure"], text: str) -> Caption:
        self._counts[kind] += 1
        return Caption(kind, self._counts[kind], text)

    def _table(self, table: Table, most_rows: int) -> Iterator[Block]:
        caption = self._caption("Table", _sentence(table.title))
        for place, grid in enumerate(grids_of(table, most_rows)):
            own = replace(caption, text="Continued.", is_continued=True) if place else caption
            yield replace(grid, caption=own)
        note = table.note
        if len(table) > most_rows:
            note = f"The first {most_rows} of {len(table):,} rows. {note}"
        if note:
            yield Paragraph(note, is_note=True)

    def _picture(self, item: Illustration) -> FigureImage:
        """Its title and footer become the caption, as a journal would have them."""
        edited = self._figures.edited if item.sheet else self._edited
        charts = [edited(key, chart) for key, chart in item.charts.items()]
        titles = [_sentence(chart.title) for chart in charts]
        if len(charts) > 1:
            titles = [f"({a}) {title}" for a, title in zip(LETTERS, titles, strict=False) if title]
        plate = MultiPanel(tuple(replace(chart, title="") for chart in charts), self._warning)
        sheet = replace(item.sheet or _sheet_for(plate), footer=False)
        shrink = min(1.0, _WIDEST / sheet.width, _TALLEST / sheet.height)
        png, undrawn = png_of(plate, replace(sheet, dpi=round(_DPI * shrink)))
        caption = self._caption(
            "Figure", " ".join([*titles, plate.caption, *self._names(item)]).strip()
        )
        return FigureImage(png, shrink * sheet.width, shrink * sheet.height, caption, undrawn)

    def _names(self, item: Illustration) -> Iterator[str]:
        """The tables still use the names that a legend has had changed."""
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


def _sheet_for(plate: MultiPanel) -> FigureSize:
    chart = plate.charts[0]
    if len(plate.charts) > 1:
        rows, _ = grid_of(len(plate.charts), _WIDEST)
        return FigureSize(_WIDEST, 80 * rows)
    if isinstance(chart, Heatmap) and len(chart.classes) > 12:
        return FigureSize(150, 150)
    if isinstance(chart, Whiskers):
        count = len(chart.dots)
        return FigureSize(150, min(24 + 10 * count, max(88, 40 + 4 * count), 120))
    return FigureSize(150, 88)
