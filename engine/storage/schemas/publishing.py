"""The choices about the report and the figures, as they are stored."""

from typing import Self

from msgspec import Struct

from engine.plotting.figures import LETTERS, FigureSettings, FigureSize, Layout
from engine.reporting.contents import SECTIONS, ReportSettings
from engine.storage.archive import require


class StoredLayout(Struct, frozen=True):
    panels: tuple[str, ...]
    width: float
    height: float
    dpi: int
    greyscale: bool
    footer: bool

    @classmethod
    def of(cls, layout: Layout) -> Self:
        sheet = layout.sheet
        size = sheet.width, sheet.height, sheet.dpi
        return cls(layout.panels, *size, greyscale=sheet.greyscale, footer=sheet.footer)

    def restored(self) -> Layout:
        require(0 < len(self.panels) <= len(LETTERS))
        require(all(0 < each <= 1200 for each in (self.width, self.height, self.dpi)))
        sheet = FigureSize(self.width, self.height, self.dpi, self.greyscale, self.footer)
        return Layout(self.panels, sheet)


class StoredPublishing(Struct, frozen=True):
    title: str
    sections: tuple[str, ...]
    subgroups: tuple[str, ...]
    wording: tuple[tuple[str, str], ...]
    hidden: tuple[tuple[str, str], ...]
    intervals: bool
    layouts: tuple[StoredLayout, ...]

    @classmethod
    def of(cls, chosen: ReportSettings) -> Self:
        return cls(
            title=chosen.title,
            sections=chosen.sections,
            subgroups=chosen.subgroups,
            wording=chosen.figures.wording,
            hidden=chosen.figures.hidden,
            intervals=chosen.figures.intervals,
            layouts=tuple(map(StoredLayout.of, chosen.figures.layouts)),
        )

    def restored(self) -> ReportSettings:
        layouts = tuple(each.restored() for each in self.layouts)
        figures = FigureSettings(self.wording, self.hidden, self.intervals, layouts)
        sections = tuple(key for key in SECTIONS if key in self.sections)
        return ReportSettings(self.title, sections, self.subgroups, figures)
